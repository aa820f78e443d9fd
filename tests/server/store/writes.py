"""Short ways to say what a test stores."""

from moguls.server.store.interface import AFTER_ALL, AppendMove, SaveTable


def table(name, *members, head=b"head", live=True, at=100.0, status="running", out=()):
    return SaveTable(name, status if live else "finished", live, head, members, None, at, out)


def finished(name, *played, at=100.0, live=False):
    return SaveTable(name, "finished", live, name.encode(), (), None, at, (), played)


def games_of(store, player, before=AFTER_ALL, most=100):
    found = store.finished(player, before, most)
    assert all(head == place.table.encode() for place, head in found)
    return [place for place, _ in found]


def moves(name, first, last):
    """Moves `first` to `last`, with a checkpoint at every 64th."""
    return [
        AppendMove(name, seq, entry, b"after %d" % seq if seq % 64 == 0 else None)
        for seq, entry in entries(name, first, last)
    ]


def entries(name, first, last):
    return [(seq, f"\0{name} moves {seq}".encode()) for seq in range(first, last + 1)]


def claim_all(store):
    claimed = []
    while some := store.claim():
        claimed += some
    by_name = {stored.table: stored for stored in claimed}
    assert len(by_name) == len(claimed), "a table was claimed twice"
    return by_name


def sweep(store, tables_before, guests_before=0):
    """Returns the number of steps that it took."""
    steps = 0
    while store.sweep(tables_before, guests_before):
        steps += 1
    return steps


def guest_count(store):
    total, after = 0, b""
    while counted := store.guests.count(after):
        total, after = total + counted[0], counted[1]
    return total


def pack_all(store):
    while (name := store.upkeep.next_to_pack()) is not None:
        store.upkeep.pack(name)
