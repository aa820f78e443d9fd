"""A table's chat is stored with it."""

import pytest
import trio

from tests.support.games import begin, gather
from tests.support.world import ShakyStore, open_world


def past_chat(peer):
    [chat] = [message for message in peer.seen if message["type"] == "chat"]
    assert chat["past"]
    return chat["lines"]


@pytest.mark.parametrize("status", ["lobby", "running", "finished"])
async def test_chat_survives_a_crash_and_is_never_logged(status):
    store = ShakyStore()
    async with open_world(store) as world:
        peers = ann, bob = await world.players(2)
        await (gather(peers) if status == "lobby" else begin(peers))
        if status == "finished":
            await bob.act("resign")
        said = (await ann.ask("chat", "chat", text="<b>Zoë</b> 🎲"))["lines"]
    async with open_world(store, seed=2) as restarted:
        back = await restarted.come_back(bob)
        assert (back.table["status"], past_chat(back)) == (status, said)
    assert "Zoë" not in str(world.logs + restarted.logs)


async def test_nobody_sees_a_line_until_it_is_stored(autojump_clock):
    store = ShakyStore()
    async with open_world(store) as world:
        ann, bob = await begin(await world.players(2))
        store.down = True
        await ann.send("chat", text="Hello")
        assert "chat" not in [message["type"] for message in await bob.idle(5)]
        store.down = False
        await bob.expect("chat")


async def test_long_lines_are_kept_only_up_to_the_total_size(autojump_clock):
    async with open_world() as world:
        ann = await world.player()
        await gather([ann])
        texts = [str(number).ljust(250, "x") for number in range(45)]
        for text in texts:
            await trio.sleep(2.1)
            await ann.ask("chat", "chat", text=text)
        assert [line["text"] for line in past_chat(await world.come_back(ann))] == texts[-40:]
