"""The web client's files, read once from the package. A request can name only what is in this table."""

import hashlib
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable

from moguls.server.net.http import HttpRequest, Response

PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; manifest-src 'self'; "
        "img-src 'self' data:; connect-src 'self' ws: wss:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}

_CONTENT_TYPES = {
    "html": "text/html; charset=utf-8",
    "css": "text/css; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "json": "application/json",
    "webmanifest": "application/manifest+json",
    "txt": "text/plain; charset=utf-8",
    "svg": "image/svg+xml",
    "png": "image/png",
    "woff2": "font/woff2",
}


def _walk(folder: Traversable, prefix: str) -> Iterator[tuple[str, Response]]:
    for item in folder.iterdir() if folder.is_dir() else ():
        if item.is_dir():
            yield from _walk(item, f"{prefix}{item.name}/")
        elif content_type := _CONTENT_TYPES.get(item.name.rpartition(".")[2]):
            body = item.read_bytes()
            headers = {**PAGE_HEADERS, "ETag": f'"{hashlib.sha256(body).hexdigest()[:20]}"'}
            yield prefix + item.name, Response(200, body, content_type, headers)


class StaticFiles:
    """Serves each folder under its prefix, and each of `pages` as another name for a file."""

    def __init__(self, folders: dict[str, Traversable], pages: dict[str, str]) -> None:
        self._files = {
            path: file for prefix, folder in folders.items() for path, file in _walk(folder, prefix)
        }
        self._files |= {page: self._files[path] for page, path in pages.items() if path in self._files}

    def answer(self, request: HttpRequest) -> Response | None:
        file = self._files.get(request.path)
        if file is not None and file.headers["ETag"] in request.headers.get("if-none-match", ""):
            return Response(304, b"", file.content_type, file.headers)
        return file


def web_client() -> StaticFiles:
    page, kit = files("moguls.server") / "web", files("moguls.protocol") / "js" / "src"
    # The page imports the kit by its path in the source tree, so that the type checker can follow.
    # Its modules are served at their depth in that tree, or the import would climb out of a proxy's prefix.
    tree = {"/static/server/web/": page, "/static/protocol/js/src/": kit}
    folders = tree | {"/static/": page, "/client/": kit, "/protocol/js/src/": kit}
    return StaticFiles(folders, pages={"/": "/static/index.html"})


def admin_page() -> StaticFiles:
    folder = files("moguls.server.http.admin") / "page"
    return StaticFiles({"/admin/page/": folder}, pages={"/admin": "/admin/page/index.html"})
