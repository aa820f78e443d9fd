"""A table's chat. It lives in memory only, and is never logged."""

from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Chat, ChatLine
from moguls.server.limits import Buckets
from moguls.server.refusal import Refusal
from moguls.server.table.saved.formats import Member

RECENT_LINES = 30
LINES_PER_S = 0.5
LINES_AT_ONCE = 5


class ChatLog:
    __slots__ = ("_lines", "_pace")

    def __init__(self) -> None:
        self._lines: list[ChatLine] = []
        self._pace = Buckets(LINES_PER_S, burst=LINES_AT_ONCE)

    def say(self, member: Member, text: str, now: float) -> Chat:
        if not self._pace.take(member.player, now):
            raise Refusal(ErrorCode.CHAT_TOO_FAST)
        line = ChatLine(member.player, member.name, text)
        self._lines = [*self._lines, line][-RECENT_LINES:]
        return Chat([line])

    def recent(self) -> Chat | None:
        return Chat(self._lines, past=True) if self._lines else None
