import json
import re

import pytest

from moguls.engine import BadFile, parse_board
from moguls.engine.records import verify_record
from tests.engine.support.played import played
from tests.engine.support.small_board import small_board

SAVED_AS = {
    "UTF-8 with a BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16 and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE with a BOM": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "UTF-16 LE without one": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "whole numbers with a point": lambda text: re.sub(r'(": \d+),', r"\1.0,", text).encode(),
    "padded words": lambda text: text.replace('"roll"', '" roll "').replace('"jam"', '"jam "').encode(),
    "capitals": lambda text: re.sub(r'"\w+":|"roll"|"street"', lambda m: m[0].upper(), text).encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(save):
    board, record = small_board(), played(1, names=["Zoë", "李"])
    assert parse_board(save(json.dumps(board.document, indent=1))).document == board.document
    assert verify_record(save(json.dumps(record, indent=1, ensure_ascii=False))).file.joined == ("Zoë", "李")


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        pytest.param(b" \n", "the file is empty", id="empty"),
        pytest.param(b'{\r\n"toll": 5\r\n"payday": 1}', "line 3, column 1: not valid JSON", id="no comma"),
        pytest.param('{\n"name": "Café"}'.encode("cp1252"), "line 2: this is not UTF-8", id="cp1252"),
        pytest.param('{\n"上": 1}'.encode("utf-16")[:-1], "line 2: this is not UTF-8", id="cut UTF-16"),
        pytest.param(b'{"a": "b', "line 1, column 7: not valid JSON (Unterminated string)", id="cut"),
        pytest.param(b'{"toll": 1, "toll": 2}', '"toll" is given twice', id="repeat"),
        pytest.param(b'{"toll": 1, "Toll": 2}', "a field is given twice", id="repeat in capitals"),
        pytest.param(b"// Mine\n{}", "line 1, column 1: not valid JSON (Expecting value)", id="comment"),
        pytest.param(b"[]", "expected `object`, got `array`", id="a list"),
        pytest.param(b"[" * 30_000, "lists or objects are nested too deeply", id="deep"),
        pytest.param(b"[" + b"{}," * 40_000, "the file has more than the limit of 32,768 objects", id="many"),
        pytest.param(
            json.dumps(dict.fromkeys(range(201))).encode(), 'the object that begins with "0"', id="wide"
        ),
        pytest.param(b"9" * 5000, "a number has too many digits", id="long number"),
        pytest.param(b" " * (2**20 + 1), "the file is larger than the limit of 1 MB", id="large"),
    ],
)
def test_a_file_that_cannot_be_read_gets_the_cause(data, fault):
    with pytest.raises(BadFile) as caught:
        parse_board(data)
    assert str(caught.value).startswith(fault)


def test_a_trailing_comma_gets_its_place():
    with pytest.raises(BadFile, match=r"line 1, column 1\d: not valid JSON"):
        parse_board(b'{"toll": 1, }')


def test_characters_that_share_a_byte_with_a_bracket_do_not_count_as_lists():
    document, note = small_board().document, "家" * 40_000
    assert b"[" in note.encode("utf-16")
    saved = json.dumps(document | {"note": note}, ensure_ascii=False).encode("utf-16")
    assert parse_board(saved).document == document
