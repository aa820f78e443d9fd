"""What the server knows of a player's seat, whatever the page says."""

import json
import time

from tests.support.process import TIMEOUT_S

ADMIN_TOKEN = "the-browser-tests-look-at-tables-with-this"
_LOSSES = ("player.left", "player.resigned", "table.closed")


class Seat:
    """The seat of the player called `name`. The server has to have `ADMIN_TOKEN`."""

    def __init__(self, server, table, name="Ada"):
        self.server = server
        self.table = table
        self.name = name

    def losses(self):
        """Each time that anyone has lost a seat at this table."""
        lines = self.server.logs[:]
        return [line for line in lines if line["event"] in _LOSSES and line["table"] == self.table]

    def is_attended(self):
        """Whether the player has the seat and is connected, so that no grace is running out."""
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
        status, body = self.server.get(f"/admin/api/tables/{self.table}", headers)
        assert status in (200, 404), body
        seats = json.loads(body)["table"]["seats"] if status == 200 else []
        return any(seat["name"] == self.name and seat.get("present") for seat in seats)

    def wait_until_attended(self, tab):
        """Fails as soon as a seat is lost. It waits in `tab`, so that Playwright's handlers run meanwhile."""
        deadline = time.monotonic() + TIMEOUT_S
        while not (self.losses() or self.is_attended()):
            assert time.monotonic() < deadline, f"no tab has come back to {self.name}'s seat"
            tab.page.wait_for_timeout(50)
        lost = [f"{loss['event']} ({loss.get('cause') or loss['reason']})" for loss in self.losses()]
        assert not lost, f"a seat was lost: {', '.join(lost)}"

    def wait_until_given_up(self):
        self.server.wait_for("player.left", table=self.table, cause="left")
