"""Who has a seat, and who hosts. Every check comes before the first change."""

from collections.abc import Callable

from moguls.engine import seat_order
from moguls.protocol.errors import ErrorCode
from moguls.protocol.values import Level
from moguls.server.refusal import Refusal
from moguls.server.table.saved.formats import Head, Member

_MAX_BANNED = 100
_BOT_NAMES = "Abacus Bullion Coupon Dividend Escrow Farthing Guinea Hedge Ingot Jumbo Kitty Ledger"


class Seats:
    """Keeps the `members`, `host` and `banned` of a table's head."""

    def __init__(self, head: Head, new_id: Callable[[], str]) -> None:
        self._head = head
        self._new_id = new_id

    def humans(self) -> list[Member]:
        return [member for member in self._head.members if member.bot is None and not member.released]

    def human(self, player: str) -> Member | None:
        return next((member for member in self.humans() if member.player == player), None)

    def add_human(self, player: str, name: str) -> None:
        head = self._head
        if player in head.banned:
            raise Refusal(ErrorCode.REMOVED)
        if head.status != "lobby":
            raise Refusal(ErrorCode.ALREADY_STARTED)
        if head.full:
            raise Refusal(ErrorCode.TABLE_FULL)
        head.members.append(Member(player, name))
        if head.host is None and not head.quick:
            head.host = player

    def add_bot(self, level: Level) -> Member:
        if self._head.full:
            raise Refusal(ErrorCode.TABLE_FULL)
        taken = {member.name for member in self._head.members}
        bot = Member(self._new_id(), next(name for name in _BOT_NAMES.split() if name not in taken), level)
        self._head.members.append(bot)
        return bot

    def shuffle(self) -> None:
        """Number the seats for the start. A quick match first gets bots for its empty ones."""
        head = self._head
        while head.quick and not head.full:
            self.add_bot("normal")
        for seat, index in enumerate(seat_order(head.seed, len(head.members))):
            head.members[index].seat = seat

    def ban(self, player: str) -> Member:
        """Keep a member who is about to be removed from joining again."""
        head = self._head
        member = next((each for each in head.members if each.player == player and not each.released), None)
        if member is None:
            raise Refusal(ErrorCode.NO_SUCH_PLAYER)
        if member.bot is None:
            head.banned = [*head.banned, player][-_MAX_BANNED:]
        return member

    def release(self, member: Member) -> None:
        """Take a seat for good. The host's role passes to the player who joined next."""
        if self._head.status == "lobby":
            self._head.members.remove(member)
        else:
            member.released = True
        if self._head.host == member.player:
            self._head.host = next((human.player for human in self.humans()), None)
