"""One rule says which characters are unsafe, wherever text is checked or shown."""

import json
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import msgspec
import pytest

from moguls.engine import BadFile, parse_board
from moguls.engine.actions import Remark
from moguls.engine.unsafe_text import UNSAFE, escaped, printable
from moguls.protocol.values import require_plain_text
from moguls.server.observe.writing.formats import as_json
from moguls.server.terminal.pasted import unmarked
from tests.engine.support.small_board import small_board

OVERRIDES = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
DIRECTION_MARKS = set("\u061c\u200e\u200f")
# Right-to-left scripts, Persian, emoji and French all need some of these.
NEEDED = "".join(sorted(DIRECTION_MARKS)) + "\u200b\u200c\u200d\u00a0\u202f"
DROPPED_BY_THE_PAGE = """
const { plainLine } = await import(process.argv[1]);
const points = Array.from({ length: 0x110000 }, (_, point) => point);
const changed = points.filter((point) => {
  const text = `a${String.fromCodePoint(point)}b`;
  return plainLine(text) !== text;
});
console.log(JSON.stringify(changed));
"""


@pytest.fixture(scope="module")
def unsafe():
    return set(UNSAFE.findall("".join(map(chr, range(sys.maxunicode + 1)))))


def board_with(name):
    document = json.loads(json.dumps(small_board().document))
    document["squares"][1]["name"] = name
    return parse_board(json.dumps(document).encode())


def test_the_rule_covers_controls_line_breaks_overrides_and_surrogates(unsafe):
    characters = map(chr, range(sys.maxunicode + 1))
    by_category = {each for each in characters if unicodedata.category(each) in ("Cc", "Zl", "Zp", "Cs")}
    assert unsafe == by_category | OVERRIDES


@pytest.mark.parametrize("character", "\0\n\x1b\x7f\x9b\u2028\u202a\u202e\u2069\ud800", ids=ascii)
def test_an_unsafe_character_is_refused_and_never_shown(character):
    text = f"a{character}b"
    with pytest.raises(ValueError, match=f"U\\+{ord(character):04X}"):
        require_plain_text("name", text)
    with pytest.raises(BadFile, match=r"squares\[1\]\.name"):
        board_with(text)
    assert printable(text) == "a\ufffdb"
    for shown in (f'"{escaped(text)}"', as_json(text).decode()):
        assert shown.isascii() and shown.isprintable() and json.loads(shown) == text


def test_what_languages_need_is_taken_and_shown_as_it_is():
    text = f"a{NEEDED}b"
    require_plain_text("name", text)
    assert board_with(text).document["squares"][1]["name"] == text
    assert printable(text) == escaped(text) == as_json(text).decode().strip('"') == text


def test_a_reason_for_declining_may_still_hold_an_override(unsafe):
    for character in unsafe - OVERRIDES:
        if unicodedata.category(character) != "Cs":  # No decoder lets one through.
            with pytest.raises(msgspec.ValidationError):
                msgspec.convert(character, Remark)
    assert {msgspec.convert(character, Remark) for character in OVERRIDES} == OVERRIDES


def test_the_terminal_drops_overrides_and_marks_from_what_is_pasted():
    assert unmarked(f"a{''.join(OVERRIDES | DIRECTION_MARKS)}b") == "ab"


@pytest.mark.skipif(not shutil.which("node"), reason="no Node: install it to test the page")
def test_the_page_drops_the_same_characters_and_besides_only_marks_and_odd_spaces(unsafe):
    module = (Path(__file__).parents[2] / "server/web/ui/words.js").as_uri()
    command = ["node", "--no-warnings", "--input-type=module", "-e", DROPPED_BY_THE_PAGE, module]
    changed = set(map(chr, json.loads(subprocess.check_output(command))))
    spaces = {each for each in changed if unicodedata.category(each) == "Zs"} | {"\ufeff"}
    assert changed - spaces == unsafe | DIRECTION_MARKS
