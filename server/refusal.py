"""How any part of the server says no to a client."""

from moguls.protocol.errors import ErrorCode


class Refusal(Exception):
    """Becomes an `error` to the sender alone. Whoever raises it has changed nothing."""

    def __init__(self, code: ErrorCode, message: str | None = None) -> None:
        super().__init__(code)
        self.code: str = code.value
        self.message = message or code.sentence
