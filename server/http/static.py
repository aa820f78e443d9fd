"""The files of the web client and of the admin page."""

import hashlib
import os
import re
import stat
from pathlib import Path

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from moguls.server.http.responses import text_response

PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; manifest-src 'self'; "
        "img-src 'self' data:; connect-src 'self' ws: wss:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}

# Only these are served. Python's own table of types varies with the machine.
_CONTENT_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".webmanifest": "application/manifest+json",
    ".txt": "text/plain",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".woff2": "font/woff2",
}
# Windows fails on a name with `?` or `*`, and gives `:` a meaning. Every system fails on a long one.
_NAME = re.compile(r"[\w./-]{1,100}", re.ASCII)


class _Files(StaticFiles):
    """A file's ETag is the hash of its content. Its date and size may be the same after an upgrade."""

    def __init__(self, package: str, folder: str) -> None:
        super().__init__(packages=[(package, folder)], follow_symlink=True)  # Some installers link files.

    def get_path(self, scope: Scope) -> str:
        path = super().get_path(scope).replace(os.sep, "/")
        spelt_plainly = scope["path"] == f"{scope['root_path']}/{path}" and not path.startswith("..")
        if not (spelt_plainly and _NAME.fullmatch(path)) or Path(path).suffix not in _CONTENT_TYPES:
            raise HTTPException(404)
        return path

    async def get_response(self, path: str, scope: Scope) -> Response:
        """Starlette would look the file up in a thread, which costs more than the rest of the request."""
        return self._response(path, scope)

    def _response(self, path: str, scope: Scope) -> Response:
        found, status = self.lookup_path(path)
        if scope["method"] not in ("GET", "HEAD") or status is None or not stat.S_ISREG(status.st_mode):
            raise HTTPException(404)
        file = Path(found)
        body = file.read_bytes()
        headers = {**PAGE_HEADERS, "ETag": f'"{hashlib.sha256(body).hexdigest()[:20]}"'}
        if self.is_not_modified(Headers(headers), Headers(scope=scope)):
            # With all the headers, so that a browser's copy takes on a new release's policy too.
            return Response(None, 304, headers | {"Vary": "Accept-Encoding"})
        return Response(body, 200, headers, _CONTENT_TYPES[file.suffix])

    async def index(self, request: Request) -> Response:
        return await self.get_response("index.html", request.scope)


def web_client() -> list[BaseRoute]:
    page, kit = _Files("moguls.server", "web"), _Files("moguls.protocol", "js/src")
    # The page imports the kit by its path in the source tree, so that the type checker can follow.
    # Its modules are served at their depth in that tree, or the import would climb out of a proxy's prefix.
    tree = {"/static/server/web": page, "/static/protocol/js/src": kit}
    folders = tree | {"/static": page, "/client": kit, "/protocol/js/src": kit}
    return [Route("/", page.index), *(Mount(*each) for each in folders.items())]


def admin_page() -> list[BaseRoute]:
    """The page holds no data, so it asks for no token."""
    page = _Files("moguls.server.http.admin", "page")
    return [
        Route("/admin", page.index),
        Route("/admin/", _to_admin_page),
        Mount("/admin/page", page),
    ]


async def _to_admin_page(request: Request) -> Response:
    """The page's links are relative, so its address must not end in a slash."""
    return text_response(308, "The page is at /admin.", {"Location": "../admin"})
