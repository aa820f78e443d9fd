"""What a backend and an operator leave in a store, and the check that a later release still has it."""

from tests.server.backend.studio import ok
from tests.support.waiting import until


async def set_backend_scenes(server, hello):
    """The server's receiver has to be refusing its webhooks."""
    invited, banned = await hello(name="J"), await hello(name="K")
    match = {"players": [invited.player], "bots": ["easy"], "reference": "kept"}
    ok(server, "POST", f"players/{banned.player}/ban", {"reason": "Insults."})
    ok(server, "POST", "announce", {"text": "Welcome back."})
    return {
        "reserved": ok(server, "POST", "tables", match)["table"],
        "invited": invited.token,
        "banned": banned.token,
        "feed": ok(server, "GET", "results"),
    }


async def check_backend_scenes(server, hello, receiver, scenes):
    assert "Insults." in (await hello(answer="error", token=scenes["banned"])).seen[0]["message"]
    invited = await hello(token=scenes["invited"])
    await invited.expect("notice", text="Welcome back.")
    await invited.ask("join", "snapshot", table=scenes["reserved"])
    await invited.act("resign")
    [result] = ok(server, "GET", f"results?after={scenes['feed']['next']}")["results"]
    assert result["reference"] == "kept"
    tables = {each["table"] for each in (*scenes["feed"]["results"], result)}
    await until(lambda: {body["data"]["table"] for _, body in receiver.taken} == tables)
