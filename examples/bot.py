"""A bot that buys all it can. Usage: python bot.py [URL]"""

import sys

import trio

from moguls.engine import Bankrupt, Buy, Decline, EndTurn, Mortgage, Pass, Pay, Roll
from moguls.protocol import Settings, connect

WISHES = {"pay": Pay, "bankrupt": Bankrupt, "buy": Buy, "pass": Pass, "roll": Roll, "end_turn": EndTurn}


def choose(game):
    if "decline" in game.moves:
        return Decline(game.state["offer"]["id"])
    wishes = [action() for name, action in WISHES.items() if name in game.moves]
    return wishes[0] if wishes else Mortgage(game.moves["mortgage"][0])


async def main(url="ws://127.0.0.1:8000/ws"):
    async with connect(url, name="Magpie") as client:
        await client.create(Settings(round_limit=30))
        await client.add_bot("easy")
        await client.start()
        async for game in client.turns():
            await client.act(choose(game))
        print("Won" if client.game.seat in client.game.state["result"]["winners"] else "Lost")


trio.run(main, *sys.argv[1:])
