"""Store the scenes with today's server: python -m tests.server.store.make_fixture NAME

Add a fixture whenever what is stored changes. Never replace one: every later release must open them all.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

import trio

from tests.server.store.scenes import peers_of, set_scenes
from tests.support.process import ServerProcess

FIXTURES = Path(__file__).with_name("fixtures")


async def main(name, store):
    with ServerProcess("--store", store) as server:
        async with peers_of(server) as hello:
            scenes = await set_scenes(hello)
            server.stop()
    with (FIXTURES / f"{name}.db.gz").open("xb") as fixture:
        fixture.write(gzip.compress(store.read_bytes(), mtime=0))
    (FIXTURES / f"{name}.json").write_text(json.dumps(scenes, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        trio.run(main, sys.argv[1], Path(folder, "moguls.db"))
