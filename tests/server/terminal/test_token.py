"""`moguls play` with a token, against a real server."""

import socket

import pytest

from moguls.server.terminal.pasted import token_in
from tests.server.terminal.test_play import play, playing, read_until, transcript
from tests.support.process import ServerProcess
from tests.support.tokens import KEY, player_token

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site():
    # The player's variable is set for the server too, which must not take it for a slip.
    with ServerProcess("--jwt-key", KEY, env={"MOGULS_TOKEN": player_token()}) as server:
        yield server


@pytest.mark.parametrize("way", ["flag", "variable", "link"])
def test_a_token_signs_in(site, way):
    token, stale = player_token(way), {"MOGULS_TOKEN": player_token(lasts_s=-60)}
    flags, env = {
        "flag": (["--url", site.http_url, "--token", token], stale),
        "variable": (["--url", site.http_url], {"MOGULS_TOKEN": f"\ufeff{token}\r\n"}),
        "link": (["--url", f"<{site.http_url}/#token={token}>"], stale),
    }[way]
    assert way.title() in transcript("quit\n", *flags, "--bots", "1", **env)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "MOGULS_TOKEN"),
        (["--token", player_token(lasts_s=-60)], "expired"),
        (["--token", " "], "one word"),
        (["--token", "x" * 16_385], "at most 16,384"),
    ],
    ids=["none", "expired", "blank", "long"],
)
def test_a_missing_or_bad_token_is_explained(site, flags, words):
    run = play("", "--url", site.http_url, *flags)
    assert run.returncode != 0
    assert words in run.stderr.decode()


def test_a_token_leads_back_to_its_seat_and_a_wrong_link_does_not_resign_it(site):
    flags = ["--url", site.http_url, "--token", player_token("bo")]
    with playing(*flags, "--bots", "1") as process:
        read_until(process, "[roll] >")
        process.kill()
    table = site.wait_for("player.joined", player="bo")["table"]
    assert f"--table {table}" in play("", *flags, "--table", "other").stderr.decode()
    assert not site.events("player.resigned", table=table)
    output = transcript("quit\n", *flags)
    assert "You are back at your table." in output and "[roll] >" in output


def test_a_link_without_a_token_has_none():
    assert token_in("https://a.test/#table=abc2&token=a.b-.c_).") == "a.b-.c_"
    assert token_in("https://a.test/#table=abc2") is None


def test_a_whole_link_serves_as_the_token_and_names_the_server(site):
    assert "Cy" in transcript(
        "quit\n", "--token", f"{site.http_url}/#token={player_token('cy')}", "--bots", "1"
    )
    assert site.wait_for("player.joined", player="cy")
    run = play("", "--token", f"{site.http_url}/#table=nowhere&token={player_token('cy')}")
    assert b"no such table" in run.stderr
    assert b"give it to --url" in play("", "--token", f"{site.http_url}/#table=abc2").stderr


def test_a_token_with_no_server_starts_no_private_game():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        port = ours.getsockname()[1]
        run = play("", "--port", str(port), "--token", player_token())
    assert (run.returncode, run.stdout) == (1, b"")
    assert f"No Moguls server answers on port {port}" in run.stderr.decode()
