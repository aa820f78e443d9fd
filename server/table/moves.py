"""Making a move at a table, whoever or whatever makes it."""

from moguls.engine import Action, Refused, Resign
from moguls.protocol.values import Cause, OutBecause
from moguls.server import costs
from moguls.server.store.interface import QueueWebhook
from moguls.server.table.match import Match
from moguls.server.table.saved.formats import Member, out_because
from moguls.server.table.state import TableState


def make_move(
    table: TableState,
    match: Match,
    seat: int,
    action: Action,
    cause: Cause | None = None,
    move_id: int | None = None,
) -> None:
    """The one path of every move, whether a player, a bot, the turn clock or a disconnect makes it."""
    write, update = match.apply(seat, action, table.now, move_id, cause)
    table.outcome.writes.append(write)
    table.broadcast(update)
    if reason := out_because(action, cause):
        _note_out(table, match.members[seat], reason)
    if match.game.over:
        table.head.status, game = "finished", match.game
        result = game.state()["result"]
        table.head.result = result if match.knows_why_out() else None
        table.log("table.finished", winners=result["winners"], reason=result["reason"], round=game.round)
        for player in table.presence.away_since:  # With nothing left to lose, they get the usual grace.
            table.begin_grace(player, table.config.grace_s)
        if table.config.webhook and not table.head.scenario:
            table.outcome.writes.append(QueueWebhook(table.head.table, table.config.wall_time()))
        table.save()
        table.announce()


def _note_out(table: TableState, member: Member, reason: OutBecause) -> None:
    member.out_because = reason
    if reason != "bankrupt" and member.bot is None:
        table.log("player.resigned", **table.who(member), seat=member.seat, cause=reason)
    table.presence.end_grace(member.player)
    if member.player == table.head.host and member.player not in table.presence.players:
        table.seats.lend_host_role(table.presence.players)
    table.save()
    table.announce_within(0)


def move_bot(table: TableState, match: Match, seat: int) -> None:
    table.outcome.cost += min(costs.BOT_MOVE, costs.BOT_SECOND * table.config.bot_delay_s)
    try:
        make_move(table, match, seat, match.bot_action(seat), "bot")
    except Refused as refusal:
        table.log("bot.refused", "error", seat=seat, code=refusal.code)
        make_move(table, match, seat, match.game.fallback(), "bot")


def time_out(table: TableState, match: Match, seat: int) -> None:
    game = match.game
    if match.is_final(seat):
        make_move(table, match, seat, Resign(), "idle")
        return
    match.clock.note_timeout(game, seat)
    step, answering = game.step, game.offer_open
    player, turn_s = match.members[seat].player, table.head.settings.turn_seconds
    table.log("player.timed_out", player=player, offer=answering, turn_s=turn_s)
    make_move(table, match, seat, game.fallback(), "clock")
    while game.step == step and game.awaited == seat and not answering:  # A debt may take several moves.
        make_move(table, match, seat, game.fallback(), "clock")
