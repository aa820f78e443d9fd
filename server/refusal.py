"""How any part of the server says no to a client."""

from moguls.protocol.errors import ErrorCode


class Refusal(Exception):
    """Becomes an `error` to the sender alone. Whoever raises it has changed nothing."""

    def __init__(self, code: str, message: str | None = None) -> None:
        super().__init__(code)
        self.code = str(code)
        self.message = message or ErrorCode(code).sentence
