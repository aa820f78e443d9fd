"""CPU that a store's `commit` spends on a move: python -m tests.server.store.bench_commit [POSTGRES_URL]

Moves of 150 bytes, with a checkpoint of 1.5 KB at every 64th, go to tables picked at random from 5,000.
"""

import random
import sys
import tempfile
import time
from contextlib import closing

from moguls.server.store.interface import AppendMove
from moguls.server.store.opening import open_store
from tests.server.store.writes import table

TABLES = 5000
COMMITS = 2000


def main(location):
    chance = random.Random(1)
    seqs = {chance.randbytes(8).hex(): 0 for _ in range(TABLES)}
    names = list(seqs)

    def move(name):
        seqs[name] += 1
        checkpoint = None if seqs[name] % 64 else chance.randbytes(1500)
        return AppendMove(name, seqs[name], chance.randbytes(75).hex().encode(), checkpoint)

    with closing(open_store(location)) as store:
        store.commit([table(name) for name in names])
        for size in (200, 50, 10, 1):  # The large ones first, to fill the journal.
            cpu_s = wall_s = 0
            for _ in range(COMMITS):
                batch = [move(name) for name in chance.choices(names, k=size)]
                cpu_before, wall_before = time.process_time(), time.perf_counter()
                store.commit(batch)
                cpu_s += time.process_time() - cpu_before
                wall_s += time.perf_counter() - wall_before
            print(
                f"{size:3} moves a commit: {cpu_s / COMMITS / size * 1e6:5.1f} µs of CPU a move, "
                f"{wall_s / COMMITS * 1e3:4.1f} ms a commit"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if sys.argv[1:] else f"{folder}/bench.db")
