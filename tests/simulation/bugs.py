"""Bugs to plant in the server, each with the invariant that has to catch it. `patch` is a MonkeyPatch."""

from math import inf

import msgspec
import trio

from moguls.protocol.server_messages import Update
from moguls.server.connection import broadcast
from moguls.server.limits import Quota
from moguls.server.net.transport import Transport
from moguls.server.net.websocket import Ending, WebSocket
from moguls.server.playtime import PlayTime
from moguls.server.store.interface import SaveTable
from moguls.server.store.keeper import Keeper
from moguls.server.store.memory import MemoryStore
from moguls.server.table.saved.history import History
from moguls.server.tables import presence
from moguls.server.tables.directory import Directory
from moguls.server.tables.play import Play
from moguls.server.tables.room import Room
from moguls.server.tables.table import Table

BUGS = {}


def caught_by(invariant):
    def register(plant):
        BUGS[plant.__name__] = plant, invariant
        return plant

    return register


@caught_by("unstored")
def moves_are_shown_before_they_are_stored(patch):
    commit = Keeper.commit

    async def without_waiting(keeper, writes):
        with trio.move_on_after(inf if any(isinstance(write, SaveTable) for write in writes) else 0):
            await commit(keeper, writes)

    patch.setattr(Keeper, "commit", without_waiting)


@caught_by("lost")
def a_restart_loses_the_last_move(patch):
    claim = MemoryStore.claim

    def all_but_the_last(store):
        return [msgspec.structs.replace(table, entries=table.entries[:-1]) for table in claim(store)]

    patch.setattr(MemoryStore, "claim", all_but_the_last)


@caught_by("doubled")
def a_resent_move_is_applied_again(patch):
    patch.setattr(Play, "act", lambda play, seat, act: play._move(seat, act.action, act.id, None))


@caught_by("doubled")
def a_restart_forgets_the_used_ids(patch):
    position = History.position

    def forgetful(history):
        found = position(history)
        return msgspec.structs.replace(found, last_ids=[0] * len(found.last_ids))

    patch.setattr(History, "position", forgetful)


@caught_by("diverged")
def a_patch_leaves_out_the_deeds(patch):
    def without_deeds(room, message):
        if isinstance(message, Update):
            message.patch.pop("squares", None)
        broadcast(message, room.visits)

    patch.setattr(Room, "broadcast", without_deeds)


@caught_by("order")
def an_update_is_not_sent(patch):
    def all_but_the_third(room, message):
        broadcast(message, () if isinstance(message, Update) and message.seq == 3 else room.visits)

    patch.setattr(Room, "broadcast", all_but_the_third)


@caught_by("departure")
def the_grace_never_runs_out(patch):
    patch.setattr(presence, "first_grace_end", lambda room: inf)


@caught_by("departure")
def a_deliberate_close_gets_a_grace(patch):
    patch.setattr(Ending, "deliberate", False)


@caught_by("resigned")
def a_reload_resigns_at_once(patch):
    patch.setattr(Ending, "deliberate", property(lambda ending: ending.cause == "closed"))


@caught_by("resigned")
def coming_back_does_not_end_the_grace(patch):
    arrive = presence.arrive

    async def keeping_the_grace(room, play, arrival):
        running = dict(room.grace_ends)
        await arrive(room, play, arrival)
        room.grace_ends.update(running)

    patch.setattr(presence, "arrive", keeping_the_grace)


@caught_by("resigned")
def the_grace_runs_on_during_an_outage(patch):
    patch.setattr(PlayTime, "stop", lambda playtime, ago_s=0: None)


@caught_by("log")
def a_resignation_is_logged_twice(patch):
    note = Play._note_resignation
    patch.setattr(Play, "_note_resignation", lambda *args: [note(*args), note(*args)])


@caught_by("finish")
def bots_never_move(patch):
    schedule = Play._schedule

    def but_not_for_bots(play, after_bot):
        schedule(play, after_bot)
        play.due = inf if play.game.awaited in play._bots else play.due

    patch.setattr(Play, "_schedule", but_not_for_bots)


@caught_by("leak")
def tables_never_expire(patch):
    patch.setattr(Table, "_ends_at", lambda table: inf)


@caught_by("leak")
def a_tables_task_outlives_it(patch):
    run = Directory._run

    async def lingering(*args):
        await run(*args)
        await trio.sleep_forever()

    patch.setattr(Directory, "_run", lingering)


@caught_by("leak")
def what_is_counted_is_never_given_back(patch):
    patch.setattr(Quota, "remove", lambda quota, address: None)


@caught_by("leak")
def a_socket_waits_for_ever_to_be_closed(patch):
    finish = Transport.finish
    patch.setattr(Transport, "finish", lambda wire, timeout_s: finish(wire, inf))


@caught_by("leak")
def a_dead_link_is_never_noticed(patch):
    patch.setattr(WebSocket, "_listen", lambda link: link._transport.pump(link._take))
