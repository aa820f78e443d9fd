import json
from collections import Counter
from hashlib import sha256
from itertools import count

import pytest

from moguls.engine import Game, Rolled, Rules, Seed, commitment, default_board, seat_order
from moguls.engine.chance import Stream
from tests.engine.random_play import random_play
from tests.engine.support.manual import example

VECTORS = json.loads(example("fairness.md", "json"))


def by_the_book(secret, entropy, players, rolls):
    """docs/fairness.md, followed line by line with none of the engine's code."""
    material = b"moguls-stream/1" + bytes.fromhex(secret)
    for text in sorted(text.encode("utf-8") for text in entropy):
        material += len(text).to_bytes(4, "big") + text
    key = sha256(material).digest()
    stream = (byte for i in count() for byte in sha256(key + i.to_bytes(8, "big")).digest())
    taken = []

    def below(n):
        taken.append(next(stream))
        return below(n) if taken[-1] >= 256 - 256 % n else taken[-1] % n

    def shuffle(items):
        for i in reversed(range(1, len(items))):
            j = below(i + 1)
            items[i], items[j] = items[j], items[i]
        return items

    return {
        "secret": secret,
        "entropy": entropy,
        "commitment": sha256(bytes.fromhex(secret)).hexdigest(),
        "key": key.hex(),
        "block_0": sha256(key + bytes(8)).hexdigest(),
        "seats": shuffle(list(range(players))),
        "headline": " ".join(shuffle([f"h{n}" for n in range(1, 17)])),
        "block_party": " ".join(shuffle([f"b{n}" for n in range(1, 17)])),
        "bytes_before_dice": len(taken),
        "dice": [[below(6) + 1, below(6) + 1] for _ in range(rolls)],
    }


@pytest.mark.parametrize("vector", VECTORS)
def test_the_published_vectors_follow_from_the_published_method(vector):
    assert by_the_book(vector["secret"], vector["entropy"], len(vector["seats"]), 8) == vector


@pytest.mark.parametrize("vector", VECTORS)
def test_a_whole_game_draws_its_chance_by_the_published_method(vector):
    seed, players = Seed(bytes.fromhex(vector["secret"]), tuple(vector["entropy"])), len(vector["seats"])
    game = Game.start(default_board(), Rules(round_limit=60), players, seed)
    assert (commitment(seed.secret), seat_order(seed, players)) == (vector["commitment"], vector["seats"])
    for deck in ("headline", "block_party"):
        assert game.hidden()[deck] == vector[deck].split()
    dice = [list(each.dice) for *_, events in random_play(game, 1) for each in events if type(each) is Rolled]
    assert len(dice) > 50
    assert dice == by_the_book(vector["secret"], vector["entropy"], players, len(dice))["dice"]


class EveryByteOnce(Stream):
    def byte(self):
        self.used += 1
        return 256 - self.used  # From 255 down, so the bytes to throw away come first.


@pytest.mark.parametrize("bound", range(2, 65))
def test_every_answer_comes_from_equally_many_bytes(bound):
    stream, answers = EveryByteOnce(Seed(bytes(32))), Counter()
    while stream.used < 256:
        answers[stream.below(bound)] += 1
    assert answers == dict.fromkeys(range(bound), 256 // bound)


def test_each_text_counts_but_their_order_does_not():
    def opening(*entropy):
        stream = Stream(Seed(bytes(32), entropy))
        return tuple(stream.byte() for _ in range(16))

    assert opening("a", "b") == opening("b", "a")
    assert len({opening(), opening("a"), opening("a", "a"), opening("a", "b"), opening("ab")}) == 5


@pytest.mark.parametrize(("secret", "text"), [(bytes(31), "a"), (bytes(32), ""), (bytes(32), "a" * 65)])
def test_a_seed_of_the_wrong_size_is_refused(secret, text):
    with pytest.raises(ValueError, match=r"32 bytes|1 to 64"):
        Seed(secret, (text,))
