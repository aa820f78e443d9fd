"""`moguls play` as a process, against a real server."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
import trio
from click.testing import CliRunner

from moguls.engine import Resign
from moguls.protocol import Settings, connect
from moguls.server.cli import main
from tests.support.process import ServerProcess

pytestmark = pytest.mark.slow

PLAY = [sys.executable, "-m", "moguls.server", "play", "--name", "Ada"]
ENV = {name: value for name, value in os.environ.items() if "COLOR" not in name} | {"COLUMNS": "200"}
ENTER = "\n" * 3000


@pytest.fixture(scope="module")
def server():
    with ServerProcess() as server:
        yield server


def play(typed, *flags, **env):
    return subprocess.run(
        [*PLAY, *flags], input=typed.encode(), capture_output=True, env=ENV | env, timeout=120
    )


def transcript(typed, *flags, **env):
    run = play(typed, *flags, **env)
    assert (run.returncode, run.stderr) == (0, b"")
    return run.stdout.decode()


@contextmanager
def playing(*flags, stdin=subprocess.PIPE):
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PLAY, *flags], env=ENV, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


def read_until(process, text):
    output = b""
    while text.encode() not in output:
        chunk = os.read(process.stdout.fileno(), 65536)
        assert chunk, output.decode() + process.stderr.read().decode()
        output += chunk
    return output.decode()


def last_table(server):
    return server.events("table.created")[-1]["table"]


def test_enter_alone_plays_a_whole_game_on_the_local_server(server):
    output = transcript(ENTER, "--port", str(server.port), "--rounds", "25")
    assert "private server" not in output
    assert "Ada buys" in output
    table = last_table(server)
    assert len(server.wait_for("table.started", table=table)["players"]) == 4
    assert "Place" in output or "Ada goes bankrupt" in output
    assert not server.events("player.resigned", table=table)


def test_with_no_server_it_starts_its_own_and_stops_it_again(silent_port):
    with playing("--port", silent_port, "--bots", "hard") as process:
        assert "Starting a private server" in read_until(process, "[roll] >")
        (private,) = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (0, b"")
    assert not private.is_running()


@pytest.mark.parametrize("ending", ["quit", "eof", "ctrl-c"])
def test_every_way_out_resigns_at_once_and_cleanly(server, ending):
    with playing("--url", server.ws_url, "--bots", "1") as process:
        read_until(process, "[roll] >")
        if ending == "ctrl-c":
            process.send_signal(signal.SIGINT)
            process.wait(60)
        output, errors = process.communicate(b"quit\n" if ending == "quit" else b"", timeout=60)
    assert (process.returncode, errors) == (0, b"")
    assert output.endswith(b"You have left the table.\n")
    assert server.wait_for("player.resigned", table=last_table(server))["cause"] == "left"


def test_commands_slips_and_a_trade_work_from_a_windows_file(server):
    typed = "\ufeffHELP\r\nboard\r\nplayers\r\nsay Hello\r\nfly\r\nTrade\r\n$1,200\r\n\r\n\r\n\r\nquit"
    output = transcript(typed, "--url", server.http_url, "--bots", "easy")
    for expected in (
        "At any time",
        "Cloudline Plaza",
        "Ada (you)",
        'Ada says: "Hello"',
        "Your choices are: roll",
    ):
        assert expected in output
    table = server.wait_for("table.finished", table=last_table(server))["table"]
    offers = [each for each in json.loads(server.get(f"/records/{table}")[1])["actions"] if "give" in each]
    assert 1200 in [offer["give"]["cash"] for offer in offers]


def test_two_people_haggle_to_a_deal_and_then_one_has_heard_enough(server):
    def send(process, *lines):
        process.stdin.write("".join(f"{line}\n" for line in lines).encode())
        process.stdin.flush()

    with playing("--url", server.ws_url, "--bots", "0") as host:
        invitation = read_until(host, "[start] >").partition("moguls play ")[2].splitlines()[0].split()
        with playing(*invitation, "--name", "Bo") as guest:
            read_until(guest, "Waiting for the game to start")
            send(host, "start")
            order = read_until(guest, "In turn order: ")
            maker, other = (host, guest) if "order: Ada" in order else (guest, host)
            send(maker, "trade", "", "100", "")
            send(other, "counter", "40", "", "Quit while you are ahead", "")
            heard = read_until(maker, "Type `agree`")
            assert 'but would give $40 for nothing: "Quit while you are ahead"' in heard
            assert "(you get $40, not $100)" in heard
            send(maker, "agree", "trade", "", "5", "")
            send(other, "accept", "refuse")
            heard = read_until(maker, "will take no more offers this turn")
            assert "hands $40 to" in heard
            send(maker, "trade")
            read_until(maker, "Your choices are: roll.")


async def test_other_peoples_text_stays_text_even_on_an_ascii_terminal(server):
    name, line = "[red]:smile:[/red]李", "[link=http://x.test]a[/link] [/]"
    async with connect(server.ws_url, name=name) as host:
        table = await host.create(Settings(max_players=2, round_limit=1))
        await host.add_bot()
        await host.say(line)
        await host.start()
        command = [*PLAY, "--url", server.ws_url, "--table", table]
        env = ENV | {"PYTHONIOENCODING": "ascii"}
        async with trio.open_nursery() as nursery:

            async def watch():
                run = await trio.run_process(command, capture_stdout=True, env=env)
                output = run.stdout.decode()
                assert "You are watching." in output
                assert f'[red]:smile:[/red]? says: "{line}"' in output
                assert "Place" in output

            nursery.start_soon(watch)
            await host.wait_until(lambda: host.table.spectators)
            await host.leave()


def test_friends_meet_at_a_table_and_a_person_can_chat_while_waiting(server):
    keyboard, terminal = pty.openpty()
    with playing("--url", server.ws_url, "--bots", "0") as host:
        invitation = read_until(host, "[start] >").partition("moguls play ")[2].splitlines()[0].split()
        with playing(*invitation, "--name", "Bo", stdin=terminal) as guest:
            read_until(guest, "Waiting for the game to start")
            os.write(keyboard, b"say Here!\n")
            read_until(host, 'Bo says: "Here!"')
            host.stdin.write(b"start\n")
            host.stdin.flush()
            read_until(guest, "In turn order")
            host.send_signal(signal.SIGTERM)
            assert "Bo wins" in read_until(guest, "Place")
            assert (guest.wait(60), guest.stderr.read()) == (0, b"")
    os.close(keyboard)
    os.close(terminal)


def test_a_game_against_bots_asks_for_a_days_grace_and_a_pasted_name_is_cleaned(server):
    with playing("--url", server.ws_url, "--name", "\u202aZoë\u202c\u200e") as process:
        assert "Zoë" in read_until(process, "[roll] >").partition("In turn order:")[2]
        process.kill()
    assert server.wait_for("player.dropped", table=last_table(server))["grace_s"] == 86_400


def test_what_the_server_would_not_take_is_refused_in_plain_words(server):
    typed = f"say {'x' * 301}\nsay \u2066Hi\u2069\nquit\n"
    output = transcript(typed, "--url", server.ws_url)
    assert "Type up to 300 characters" in output
    assert 'Ada says: "Hi"' in output


async def test_a_link_to_a_finished_game_tells_why_it_ended_and_what_became_of_the_rematch(server):
    async def visit():
        return await trio.to_thread.run_sync(
            transcript, "", "--table", f"({server.http_url}/#table={table})."
        )

    async with connect(server.ws_url, name="Bo") as bo, connect(server.ws_url, name="Cy") as cy:
        table = await bo.create()
        await cy.join(table)
        await bo.start()
        await cy.act(Resign())
        await bo.wait_until(lambda: bo.table.status == "finished")
        await bo.rematch()
        output = await visit()
        assert "resigned" in output.partition("Place")[2]
        assert f"A rematch is open: moguls play --url ws://127.0.0.1:{server.port}/" in output
        await bo.leave()
        assert "The rematch was abandoned" in await visit()
        await bo.join(table)
        await bo.rematch(anew=True)
        await bo.add_bot()
        await bo.start()
        assert "The rematch has started" in await visit()


def test_a_closed_output_ends_it_without_a_traceback(server):
    with playing("--url", server.ws_url) as process:
        read_until(process, "[roll] >")
        process.stdout.close()
        process.stdin.write(b"board\n")
        process.stdin.flush()
        assert (process.wait(60), process.stderr.read()) == (1, b"Error: The output was closed.\n")


def test_a_missing_server_or_table_is_one_plain_line(server, silent_port):
    for flags, cause in [
        (["--url", f"127.0.0.1:{silent_port}"], b"nothing is listening there"),
        (["--url", server.ws_url, "--table", "nowhere"], b"There is no such table"),
    ]:
        run = play("", *flags)
        assert (run.returncode, len(run.stderr.splitlines())) == (1, 1)
        assert cause in run.stderr


@pytest.mark.parametrize(
    "flags",
    [
        ["--bots", "12"],
        ["--bots", "clever"],
        ["--name", "\x1b[2J"],
        ["--name", "x" * 41],
        ["--url", "ftp://127.0.0.1"],
        ["--table", "t1", "--bots", "2"],
        ["--table", "x" * 200],
        ["--table", "http://127.0.0.1/"],
    ],
)
def test_a_wrong_flag_is_named(flags, silent_port):
    result = CliRunner().invoke(main, ["play", "--port", silent_port, *flags])
    assert result.exit_code == 2
    assert flags[-2] in result.output
    assert "`" not in result.output
