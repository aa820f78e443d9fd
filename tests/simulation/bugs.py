"""Bugs to plant in the server, each with the invariant that has to catch it. `patch` is a MonkeyPatch."""

import hashlib
from math import inf

import msgspec
import trio

from moguls.protocol.client_messages import Leave
from moguls.protocol.server_messages import Update
from moguls.server import clock
from moguls.server.actors.handle import Seat
from moguls.server.actors.registry import Registry
from moguls.server.connection import Connection
from moguls.server.gateway.router import Router
from moguls.server.limits import Quota
from moguls.server.net.heartbeat import Heartbeat
from moguls.server.net.transport import Transport
from moguls.server.net.websocket import Ending
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import SaveTable
from moguls.server.store.memory import MemoryStore
from moguls.server.store.writer import StoreWriter
from moguls.server.table.lifetime import Lifetime
from moguls.server.table.match import Match
from moguls.server.table.messages import NO_TIMER, Command
from moguls.server.table.presence import Presence
from moguls.server.table.saved.history import History
from moguls.server.table.state import TableState

BUGS = {}


def caught_by(invariant):
    def register(plant):
        BUGS[plant.__name__] = plant, invariant
        return plant

    return register


@caught_by("unstored")
def moves_are_shown_before_they_are_stored(patch):
    commit = StoreWriter.commit

    async def without_waiting(writer, writes):
        with trio.move_on_after(inf if any(isinstance(write, SaveTable) for write in writes) else 0):
            await commit(writer, writes)

    patch.setattr(StoreWriter, "commit", without_waiting)


@caught_by("lost")
def a_restart_loses_the_last_move(patch):
    claim = MemoryStore.claim

    def all_but_the_last(store):
        return [msgspec.structs.replace(table, entries=table.entries[:-1]) for table in claim(store)]

    patch.setattr(MemoryStore, "claim", all_but_the_last)


@caught_by("doubled")
def a_resent_move_is_applied_again(patch):
    apply = Match.apply

    def forgetful(match, seat, action, now, move_id, cause):
        match._last_ids[seat] *= move_id is None
        return apply(match, seat, action, now, move_id, cause)

    patch.setattr(Match, "apply", forgetful)


@caught_by("doubled")
def a_restart_forgets_the_used_ids(patch):
    position = History.position

    def forgetful(history):
        found = position(history)
        return msgspec.structs.replace(found, last_ids=[0] * len(found.last_ids))

    patch.setattr(History, "position", forgetful)


@caught_by("diverged")
def a_patch_leaves_out_the_deeds(patch):
    broadcast = TableState.broadcast

    def without_deeds(table, message):
        if isinstance(message, Update):
            message.patch.pop("squares", None)
        broadcast(table, message)

    patch.setattr(TableState, "broadcast", without_deeds)


@caught_by("order")
def an_update_is_not_sent(patch):
    broadcast = TableState.broadcast

    def all_but_the_third(table, message):
        if not (isinstance(message, Update) and message.seq == 3):
            broadcast(table, message)

    patch.setattr(TableState, "broadcast", all_but_the_third)


@caught_by("departure")
def the_grace_never_runs_out(patch):
    patch.setattr(Presence, "begin_grace", lambda *_: None)


@caught_by("departure")
def a_deliberate_close_gets_a_grace(patch):
    patch.setattr(Ending, "deliberate", False)


@caught_by("resigned")
def a_reload_resigns_at_once(patch):
    patch.setattr(Ending, "deliberate", property(lambda ending: ending.cause == "closed"))


@caught_by("resigned")
def coming_back_does_not_end_the_grace(patch):
    add = Presence.add

    def keeping_the_grace(presence, attendee, seated):
        running = presence._grace_ends
        add(presence, attendee, seated)
        presence._set_grace(running)

    patch.setattr(Presence, "add", keeping_the_grace)


@caught_by("resigned")
def the_grace_runs_on_during_an_outage(patch):
    patch.setattr(clock.PlayClock, "stop", lambda clock, at=None: None)
    patch.setattr(clock.PlayClock, "resume", lambda clock: None)
    patch.setattr(clock.PlayClock, "set_back", lambda clock, to: None)


@caught_by("resigned")
def the_grace_runs_on_while_reads_fail(patch):
    patch.setattr(AsyncStore, "_probe", lambda store: store.writer.commit([]))


@caught_by("resigned")
def the_grace_runs_on_while_the_process_is_frozen(patch):
    patch.setattr(clock, "STALL_S", inf)


@caught_by("clock")
def the_turn_clock_runs_on_while_the_process_is_frozen(patch):
    patch.setattr(clock, "STALL_S", inf)


@caught_by("unchanged")
def the_old_table_is_left_before_the_new_one_says_yes(patch):
    move_to = Seat.move_to

    async def leaving_first(seat, *args):
        if seat.table is not None:
            await seat.table.ask(Command(seat.connection.conn, Leave()))
        await move_to(seat, *args)

    patch.setattr(Seat, "move_to", leaving_first)


@caught_by("unchanged")
def a_refused_hello_closes_the_earlier_connection(patch):
    greet = Router.greet

    async def replacing_first(router, seat, hello):
        guest = router.store.sync.guest(hashlib.sha256((hello.token or "").encode()).digest())
        if guest and (earlier := router._connections.players.get(guest.player)):
            earlier.connection.websocket.close(4000, "replaced")
        await greet(router, seat, hello)

    patch.setattr(Router, "greet", replacing_first)


@caught_by("seat")
def the_old_seat_is_kept_after_a_change_of_table(patch):
    admitted = Seat.admitted

    def without_a_farewell(seat, table):
        seat._origin = None
        admitted(seat, table)

    patch.setattr(Seat, "admitted", without_a_farewell)


@caught_by("answered")
def a_refused_request_gets_an_ok_too(patch):
    answer = Connection.answer

    def and_ok(connection, request, refusal=None, **context):
        answer(connection, request, refusal)
        if refusal is not None:
            answer(connection, request)

    patch.setattr(Connection, "answer", and_ok)


@caught_by("log")
def a_resignation_is_logged_twice(patch):
    log = TableState.log
    patch.setattr(TableState, "log", lambda *args, **fields: [log(*args, **fields), log(*args, **fields)])


@caught_by("finish")
def bots_never_move(patch):
    schedule = Match._schedule

    def but_not_for_bots(match, now, after_bot):
        schedule(match, now, after_bot)
        match.timer = NO_TIMER if match.timer.kind == "bot" else match.timer

    patch.setattr(Match, "_schedule", but_not_for_bots)


@caught_by("leak")
def tables_never_expire(patch):
    patch.setattr(Lifetime, "timer", lambda lifetime: NO_TIMER)


@caught_by("leak")
def a_tables_task_outlives_it(patch):
    run = Registry._run

    async def lingering(*args):
        await run(*args)
        await trio.sleep_forever()

    patch.setattr(Registry, "_run", lingering)


@caught_by("leak")
def what_is_counted_is_never_given_back(patch):
    patch.setattr(Quota, "remove", lambda quota, address: None)


@caught_by("leak")
def a_socket_waits_for_ever_to_be_closed(patch):
    finish = Transport.finish
    patch.setattr(Transport, "finish", lambda transport, timeout_s: finish(transport, inf))


@caught_by("leak")
def a_dead_connection_is_never_noticed(patch):
    async def never_beats(heartbeat):
        await trio.sleep_forever()

    patch.setattr(Heartbeat, "run", never_beats)
