"""How the admin API says no."""

import structlog

from moguls.server.net.http import HttpRequest

_log = structlog.get_logger()


class Failure(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code, self.message = status, str(code), message

    def log(self, request: HttpRequest, address: str) -> None:
        """Only an act is worth a line: the page repeats its questions every few seconds."""
        if request.method == "POST":
            _log.warning("admin.failed", path=request.path, code=self.code, address=address)
