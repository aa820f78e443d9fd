import hashlib
from pathlib import Path

import pytest

from tests.protocol import stranger


@pytest.mark.parametrize("encoding", ["cbor", "json"])
def test_a_client_on_another_library_finishes_a_game(server, encoding):
    client = stranger.Stranger(server.ws_url, encoding)
    client.play_a_game(bots=3, rounds=40)
    finished = server.wait_for("table.finished", table=client.table["table"])
    assert client.state["result"]["winners"] == finished["winners"]
    assert hashlib.sha256(bytes.fromhex(client.table["secret"])).hexdigest() == client.table["commitment"]


def test_that_client_imports_nothing_of_ours():
    imports = [line for line in Path(stranger.__file__).read_text().splitlines() if "import " in line]
    assert {line.split()[1] for line in imports} == {
        "json",
        "secrets",
        "zlib",
        "cbor2",
        "websockets.sync.client",
    }
