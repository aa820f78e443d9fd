"""What other people's tools make of the published files, by the recipes in docs/generating-types.md."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from moguls.protocol.codec import CLIENT_MESSAGES, CODECS, SERVER_MESSAGES
from tests.protocol import samples
from tests.protocol.traffic import LATER_ERROR, traffic

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/generating-types.md").read_text(encoding="utf-8")
GENERATED = Path("protocol/js/src/generated")

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("npm") and (ROOT / "node_modules/@asyncapi").exists()),
        reason="no generators: install node and npm, and run `npm ci`",
    ),
]

PARSE = """
import { readFileSync } from "node:fs";
import { Parser } from "@asyncapi/parser";
const { document, diagnostics } = await new Parser().parse(readFileSync("docs/schema/asyncapi.json", "utf8"));
const names = (operation) => operation.messages().all().map((message) => message.name());
console.log(JSON.stringify({
  faults: diagnostics.filter((found) => found.severity < 2).map((found) => found.message),
  operations: document?.operations().all().map((each) => [each.action(), names(each)]),
  headers: document?.channels().get("socket").bindings().get("ws").value().headers.properties,
}));
"""

NAMES = """
Action Blocked Board Card Cause Charge ChatLine Deadline Deck Ending ErrorMessage Explanation GameEvent
GameResult Games Legal Level Listing Moves OfferMove OutBecause Party PastCause Person PlainMove Player
PlayerResult Purpose Ref Rent SeatInfo ServerMessage Settings Side Snapshot Square SquareMove State Table
TableStatus Tables Terms Update Welcome ErrorCode Reason ClientMessage
"""
TYPED_USE = """
declare const [snapshot, update, event]: [Snapshot, Update, GameEvent];
const dice: [number, number] | undefined = event.type === "rolled" ? event.dice : snapshot.state.dice;
const cash: number | undefined = event.type === "offered" ? event.give.cash : update.patch.players?.[0]?.cash;
const patch: Record<string, unknown> = update.patch;
const name: string = snapshot.board.squares[0].name;
const flag: true | undefined = update.legal[0]?.roll;
// @ts-expect-error: a seat that cannot act is absent.
update.legal[0].roll;
const card: Card = { id: "h1", effect: name, text: "" };
const later: ErrorMessage["code"] = "moon_is_full";
const moves: [PlainMove, SquareMove, OfferMove] = ["end_turn", "redeem", "withdraw"];
// @ts-expect-error: no such code in this release.
const known: ErrorCode | Reason = "moon_is_full";
// @ts-expect-error: a patch may remove the debt.
const debt: object | undefined = update.patch.debt;
"""


def run(*command, cwd, **options):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.S)[1]


@pytest.fixture(scope="module")
def messages(server):
    return traffic(server)


def test_the_official_parser_accepts_the_asyncapi_document():
    parsed = json.loads(run("node", "--input-type=module", "--eval", PARSE, cwd=ROOT))
    assert parsed["faults"] == []
    assert dict(parsed["operations"]) == {"receive": [*CLIENT_MESSAGES], "send": [*SERVER_MESSAGES]}
    assert parsed["headers"]["Sec-WebSocket-Protocol"]["enum"] == [*CODECS]


def test_the_javascript_clients_types_are_current(tmp_path):
    shutil.copy(ROOT / "package.json", tmp_path)
    shutil.copytree(ROOT / "docs/schema", tmp_path / "docs/schema")
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    run("npm", "run", "types", cwd=tmp_path)
    fresh, kept = (
        {path.name: path.read_text(encoding="utf-8") for path in (root / GENERATED).iterdir()}
        for root in (tmp_path, ROOT)
    )
    assert fresh == kept, "run: npm run types"


def test_typescript_has_the_released_names_and_takes_real_traffic(tmp_path, messages):
    (tmp_path / "use.mts").write_text(
        f'import type {{ {", ".join(NAMES.split())} }} from "{ROOT}/protocol/js/src/index.js";{TYPED_USE}'
        + "".join(
            f"({json.dumps(message)}) satisfies {sender.title()}Message;\n"
            for sender in messages
            for message in messages[sender]
        )
    )
    run(
        ROOT / "node_modules/.bin/tsc",
        "--noEmit",
        "--strict",
        "--module",
        "nodenext",
        "use.mts",
        cwd=tmp_path,
    )


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    """Follows the manual. Gives a function that runs a class on some messages, and returns its lines."""
    if not (shutil.which("javac") and Path("/usr/share/java/jackson-databind.jar").exists()):
        pytest.skip("no Java: install default-jdk-headless and libjackson2-databind-java")
    folder = tmp_path_factory.mktemp("java")
    (folder / "node_modules").symlink_to(ROOT / "node_modules")
    (folder / "generate.mjs").write_text(block("js"))
    (folder / "Narrator.java").write_text(block("java"))
    shutil.copy(ROOT / "docs/schema/asyncapi.json", folder)
    assert run("bash", "-e", "-c", block("sh"), cwd=folder) == "Refused: not_your_turn\n"
    sources = {path.stem: path.read_text() for path in folder.glob("moguls/*.java")}
    assert not [name for name in sources if "Anonymous" in name]
    untyped = re.findall(r"private \S*\bObject\b.* (\w+);", "".join(sources.values()))
    assert set(untyped) == {"ref", "payer", "payee", "scenario"}
    env = os.environ | {"CLASSPATH": re.search(r"CLASSPATH=(\S+)", block("sh"))[1]}
    run("javac", "-d", "classes", Path(__file__).with_name("RoundTrip.java"), cwd=folder, env=env)

    def java(messages, *arguments):
        lines = "".join(json.dumps(message) + "\n" for message in messages)
        return run("java", *arguments, cwd=folder, env=env, input=lines).splitlines()

    return java


def includes(whole, part):
    """Java writes some defaults out, and leaves out a patch's nulls."""
    if isinstance(part, dict):
        return all(includes(whole.get(key), value) for key, value in part.items())
    if isinstance(part, list):
        return all(includes(*pair) for pair in zip(whole, part, strict=True))
    return whole == part


@pytest.mark.parametrize("sender", ["client", "server"])
def test_java_reads_and_writes_every_field_of_real_traffic(java, messages, sender):
    written = java(messages[sender], "RoundTrip", f"moguls.{sender.title()}Message")
    for message, line in zip(messages[sender], written, strict=True):
        assert includes(json.loads(line), message), (message, line)


def test_java_passes_over_what_a_later_release_adds(java):
    events = [{"type": "meteor_fell", "square": 3}, samples.ROLLED | {"spin": {"fast": True}}]
    later = [
        {"type": "weather", "outlook": ["fine"]},
        samples.UPDATE | {"events": events, "cause": "meteor", "mood": 1, "patch": {"weather": "fine"}},
        LATER_ERROR,
    ]
    assert java(later, "Narrator") == ["Seat 0 rolled [1, 2]", "Refused: moon_is_full"]
