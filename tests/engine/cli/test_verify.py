import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from moguls.server.cli import main
from tests.engine.support.edits import edited
from tests.engine.support.played import played
from tests.engine.support.scene import as_file

RECORD = played(1)


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(409 if self.path == "/running" else 200)
        if self.path == "/cut":
            self.send_header("Content-Length", 1000)
        self.end_headers()
        self.wfile.write({"/record": as_file(RECORD), "/running": b"Not over.\n"}.get(self.path, b"{"))
        with suppress(OSError):
            while self.path == "/endless":
                self.wfile.write(b" " * 2**20)
            while self.path == "/drip" and not self.server.closing.wait(0.1):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.closing.set()
        server.shutdown()


def run(*arguments, record=RECORD):
    return CliRunner().invoke(main, ["verify", *arguments], input=as_file(record))


def test_a_sound_file_is_verified_against_what_the_player_saw(tmp_path):
    (file := tmp_path / "game.json").write_bytes(as_file(RECORD))
    result = run(str(file), "--commitment", RECORD["commitment"], "--entropy", "entropy 1")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "Table T1 is verified.")
    assert f"{sum('dice' in move for move in RECORD['actions'])} rolls" in result.stdout


@pytest.mark.parametrize(
    ("flags", "record", "fault"),
    [
        ([], edited(RECORD, "seed.secret", "0" * 64), "seed.secret: its hash is 66687aad"),
        (["--commitment", "0" * 64], RECORD, "commitment: the record has"),
        (["--entropy", "mine"], RECORD, 'seed.entropy: "mine" is not there'),
    ],
)
def test_the_first_fault_is_named_and_the_status_is_1(flags, record, fault):
    result = run("-", *flags, record=record)
    assert (result.exit_code, result.stdout) == (1, "")
    assert fault in result.stderr


def test_a_record_is_fetched_from_a_url(site):
    assert run(f"{site}/record").stdout.startswith("Table T1 is verified.")


@pytest.mark.parametrize(
    ("path", "timeout", "fault"),
    [
        ("/running", "30", "the server answered 409: Not over."),
        ("/endless", "30", "larger than the limit of 32 MB"),
        ("/cut", "30", "the download broke off"),
        ("/drip", "1", "the download did not finish in 1 s"),
        ("/a b", "30", "cannot be downloaded"),
    ],
)
def test_a_download_that_goes_wrong_gets_its_cause(site, path, timeout, fault):
    result = run(site + path, "--timeout", timeout)
    assert result.exit_code == 1 and fault in result.stderr


def test_a_server_that_is_not_listening_gets_its_cause(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "Connection refused" in run(f"http://127.0.0.1:{closed.getsockname()[1]}/").stderr


def test_replay_takes_a_url_too(site):
    result = CliRunner().invoke(main, ["replay", f"{site}/record"])
    assert (result.exit_code, "The game is over" in result.stdout) == (0, True)
