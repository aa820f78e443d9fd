"""Carrying out the requests of a lobby, and starting its game."""

import msgspec

from moguls.protocol import client_messages as sent
from moguls.protocol.values import Settings
from moguls.server.table import departures, lobby, messages, moves, scenario
from moguls.server.table.match import Match
from moguls.server.table.messages import NO_TIMER, Attendee
from moguls.server.table.state import TableState


def lobby_command(table: TableState, attendee: Attendee, request: messages.TableRequest) -> None:
    member = table.member(attendee)
    lobby.check_request(table.head, member, request, table.draining)
    match request:
        case sent.Start():
            return start(table)
        case sent.Remove(player):
            return departures.remove(table, player, "host")
        case sent.Configure(settings) if settings == table.head.settings:
            return _repeat(table, attendee)
        case sent.AddEntropy(entropy) if entropy == member.entropy:
            return _repeat(table, attendee)
        case sent.Configure(settings):
            _change_settings(table, settings)
        case sent.AddEntropy(entropy):
            member.entropy = entropy
        case sent.AddBot(level):
            bot = table.seats.add_bot(level)
            table.count_down()
            table.log("bot.added", **attendee.log_fields(), bot=bot.player, strength=level)
    table.save()
    return table.announce_change(attendee)


def _repeat(table: TableState, attendee: Attendee) -> None:
    """A request that changes nothing is answered only to its sender. It still keeps the lobby open."""
    table.lifetime.used_at = table.now
    if table.lifetime.warned:
        table.announce()
    else:
        table.send(attendee, table.info())


def _change_settings(table: TableState, settings: Settings) -> None:
    table.head.settings = settings = scenario.reconfigured(table.head, settings)
    table.presence.lengthen_grace(table.config.grace_at(settings))


def start(table: TableState) -> None:
    head, people = table.head, table.seats.humans()
    if len(people) == 1 and (grace_s := people[0].grace_alone_s) is not None:
        _change_settings(table, msgspec.structs.replace(head.settings, grace_seconds=grace_s))
    table.seats.assign()
    table.match = match = Match(head, table.board, table.config.bot_delay_s, table.now)
    head.status, head.opening, table.start_timer = "running", match.checkpoint(), NO_TIMER
    table.save()
    table.log("table.started", players=list(match.seats))
    for seat, action in scenario.begin(head, match):
        moves.make_move(table, match, seat, action)
        table.outcome.deliveries.clear()  # The first snapshot shows these moves.
    table.announce()
    table.send_snapshots()
