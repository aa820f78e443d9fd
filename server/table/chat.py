"""A table's chat. Its latest lines are stored in the table's head, and are never logged."""

from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import Chat, ChatLine
from moguls.server.limits import Buckets
from moguls.server.refusal import Refusal
from moguls.server.table.saved.formats import Head, Member

RECENT_LINES = 100
RECENT_CHARS = 10_000  # Of text in all, since the whole head is written again with each line.
LINES_PER_S = 0.5
LINES_AT_ONCE = 5


class ChatLog:
    __slots__ = ("_head", "_pace")

    def __init__(self, head: Head) -> None:
        self._head = head
        self._pace = Buckets(LINES_PER_S, burst=LINES_AT_ONCE)

    def say(self, member: Member, text: str, now: float) -> Chat:
        if not self._pace.take(member.player, now):
            raise Refusal(ErrorCode.CHAT_TOO_FAST)
        line = ChatLine(member.player, member.name, text)
        lines = [*self._head.chat, line][-RECENT_LINES:]
        chars = sum(len(each.text) for each in lines)
        while chars > RECENT_CHARS:
            chars -= len(lines.pop(0).text)
        self._head.chat = lines
        return Chat([line])

    def recent(self) -> Chat | None:
        return Chat(self._head.chat, past=True) if self._head.chat else None
