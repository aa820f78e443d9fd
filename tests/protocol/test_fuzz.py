"""Whatever arrives, a decoder gives a message or `BadMessage`. MOGULS_FUZZ_SEEDS runs more seeds."""

import copy
import json
import os
import random

import cbor2
import pytest

from moguls.protocol.codec import CBOR, JSON, BadMessage
from tests.protocol import samples

SEEDS = range(int(os.environ.get("MOGULS_FUZZ_SEEDS", "2")))
FRAMES_PER_SEED = 5000

SPLINTERS = [b"\xff", b"\xc2", b"\xd8\x1c", b"\x9f", b"\xbf", b"\xf7", b"\xf9\x7e\x00", b"\x1b" + b"\xff" * 8]
SPLINTERS += [b'"', b"\\ud800", b"\\u0000", b"1e999", b"9" * 400, b"[" * 1500, b"\x81" * 100, b"null", b"-0"]
ODD_VALUES = [None, True, 0, -1, 2**63, 2**64 - 1, -(2**64), 0.5, 1e308, float("nan"), "", "\x00", "é" * 900]
ODD_VALUES += [[], [[]], [None], {}, {"type": "roll"}, {"type": {}}, {"type": []}, "roll", "ping", "bank"]
ODD_IN_CBOR = [b"x", cbor2.undefined, cbor2.CBORSimpleValue(5), {b"type": "roll"}, {1: 1}, {1, 2}, 10**30]


def damage_bytes(chance, data):
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data) + 1)
        patch = chance.choice([b"", chance.randbytes(1), chance.choice(SPLINTERS), data[at // 2 : at]])
        data[at : at + chance.choice([0, 1, 1, 4])] = patch
    return bytes(data)


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def damage_shape(chance, document, codec):
    document = copy.deepcopy(document)
    parent, key = chance.choice(list(places(document)))
    odd = chance.choice(ODD_VALUES if codec.text else ODD_VALUES + ODD_IN_CBOR)
    match chance.randrange(5):
        case 0:
            del parent[key]
        case 1 if isinstance(parent, dict):
            parent[chance.choice(["id", "settings", "events", "x" if codec.text else b"x"])] = odd
        case _:
            parent[key] = odd
    return document


def damaged_frame(chance, documents, codec):
    dump = (lambda document: json.dumps(document).encode()) if codec.text else cbor2.dumps
    document = chance.choice(documents)
    if chance.random() < 0.5:
        return dump(damage_shape(chance, document, codec))
    return damage_bytes(chance, dump(document))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("codec", [CBOR, JSON], ids=["cbor", "json"])
@pytest.mark.parametrize("sender", ["client", "server"])
def test_damaged_frames_are_refused_cleanly_or_make_sound_messages(sender, codec, seed):
    chance = random.Random(seed)
    documents = samples.FROM_CLIENT if sender == "client" else samples.FROM_SERVER
    decode = getattr(codec, f"decode_from_{sender}")
    refused = 0
    for _ in range(FRAMES_PER_SEED):
        data = damaged_frame(chance, documents, codec)
        try:
            message = decode(data)
        except BadMessage as refusal:
            refused += 1
            assert JSON.encode(str(refusal)), data  # It has to fit in an `error`.
        except Exception as error:
            error.add_note(f"The frame: {data!r}")
            raise
        else:
            # The server passes on what it accepts, in either encoding.
            for other in (CBOR, JSON) if sender == "client" else ():
                assert other.decode_from_client(other.encode(message)) == message, data
    assert 0.5 * FRAMES_PER_SEED < refused < 0.99 * FRAMES_PER_SEED
