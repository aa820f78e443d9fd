"""The JavaScript client: its unit tests, and the package as an author installs it."""

import json
import re
import shutil
import subprocess

import pytest

from moguls.engine.records import verify_record
from tests.support.process import ServerProcess
from tests.support.tokens import KEY, player_token
from tests.web.tab import ROOT

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and shutil.which("npm")),
    reason="no Node: install node and npm to test the JavaScript client",
)

TYPED_USE = """
import { Client, type State } from "moguls-client";
const client = new Client({ url: "ws://127.0.0.1/ws", name: "Ada" });
const state: State = (await client.next("snapshot")).state;
await client.act({ type: "build", square: state.players[0].at });
// @ts-expect-error: building needs a square.
await client.act({ type: "build" });
"""

THREE_BOTS_FOR_TWO_SEATS = """
import { Client } from "moguls-client";
import { WebSocket as Plain } from "ws";
class WithoutRefs extends Plain {
  send(frame) {
    super.send(JSON.stringify({ ...JSON.parse(frame), ref: undefined }));
  }
}
const WebSocket = process.argv[3] === "without_refs" ? WithoutRefs : undefined;
const clients = ["A", "B", "C"].map((name) => new Client({ url: process.argv[2], name, WebSocket }));
for (const client of clients) await client.connect();
const { table } = await clients[0].create({ max_players: 5 });
for (const client of clients.slice(1)) await client.join(table);
const addBot = async (client) => {
  const result = await client.addBot().then(() => "added", (error) => error.code);
  await client.say("Ready");
  return result;
};
console.log(...(await Promise.all(clients.map(addBot))).sort());
for (const client of clients) client.close();
"""

RESUME_AND_REMATCH = """
import { Client } from "moguls-client";
const [url, good, expired] = process.argv.slice(2);
let token = good;
const client = new Client({ url, token: async () => token });
await client.connect();
await client.create({ turn_seconds: 0 });
await client.addBot();
await client.start();
token = expired;
await client.connect();
console.log(client.needsSignIn, client.me.token === expired);
await client.act({ type: "resign" });
while (client.table.status !== "finished") await client.next("change");
console.log(await client.rematch().catch((error) => error.code));
token = good;
console.log((await client.rematch()).status, client.needsSignIn);
client.close();
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """An empty project that has installed the packed client. `ws` is packed too, to need no network."""
    if not (ROOT / "node_modules/ws").exists():
        pytest.skip("no node_modules: run `npm ci` to test the packed client")
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text("{}")
    flags = ["--offline", "--ignore-scripts", "--no-audit", "--cache", folder / "cache"]
    packed = run("npm", "pack", *flags, ROOT / "protocol/js", ROOT / "node_modules/ws", cwd=folder)
    run("npm", "install", *flags, *(f"./{name}" for name in packed.split()), cwd=folder)
    return folder


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/web/unit/*.test.js")), ids=lambda path: path.name)
def test_the_unit_tests_pass(path):
    assert re.search(r"^# pass [1-9]", run("node", "--test", "--test-reporter=tap", path, cwd=ROOT), re.M)


@pytest.mark.slow
def test_the_manuals_bot_finishes_a_game_on_the_packed_client(project, server):
    manual = (ROOT / "docs/javascript.md").read_text()
    (project / "bot.mjs").write_text(re.search(r"```js\n(.*?)```", manual, re.S)[1])
    outcome, _, table = run("node", "bot.mjs", server.ws_url, cwd=project).split()

    _, data = server.get(f"/records/{table}")
    verify_record(data)
    record = json.loads(data)
    seat = record["players"].index("Magpie")
    assert outcome == ("Won" if seat in record["result"]["winners"] else "Lost")
    moves = {action["type"] for action in record["actions"] if action["seat"] == seat}
    assert "roll" in moves and "resign" not in moves
    assert record["seed"]["entropy"]


@pytest.mark.parametrize("refs", ["with_refs", "without_refs"])
def test_of_three_players_who_add_a_bot_for_two_seats_one_is_refused(project, server, refs):
    (project / "race.mjs").write_text(THREE_BOTS_FOR_TWO_SEATS)
    results = run("node", "race.mjs", server.ws_url, refs, cwd=project).split()
    assert results == ["added", "added", "table_full"]


def test_the_packed_client_has_its_types(project):
    (project / "use.mts").write_text(TYPED_USE)
    run(
        ROOT / "node_modules/.bin/tsc", "--noEmit", "--strict", "--module", "nodenext", "use.mts", cwd=project
    )


def test_the_packed_client_resumes_a_game_and_then_signs_in_again_for_the_rematch(project):
    (project / "resume.mjs").write_text(RESUME_AND_REMATCH)
    good = player_token(groups="x" * 12_000)
    with ServerProcess("--jwt-key", KEY) as site:
        output = run("node", "resume.mjs", site.ws_url, good, player_token(lasts_s=-60), cwd=project)
    assert output.split() == ["true", "true", "sign_in_required", "lobby", "false"]
