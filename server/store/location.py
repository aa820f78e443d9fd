"""Reading the value of `--store`, which may hold a password."""

import re

from moguls.server.store.interface import StoreError

_URL = re.compile(r"\s*([a-z][a-z0-9+.-]*)://(.*?)\s*", re.IGNORECASE | re.DOTALL)
# A mistyped URL or libpq's `key=value` form, which must not become the name of a file.
_NEARLY_A_URL = re.compile(r"://|^\s*postgres(ql)?:|\b(password|host|dbname)\s*=", re.IGNORECASE)
_NO_PORT = re.compile(r"^[^/\[]*:(?!\d+([,/]|$))")  # USER:PASSWORD, with the host left out.


def postgres_url(location: str) -> str | None:
    """The location as a URL for libpq, or None if it is no URL at all."""
    url = _URL.fullmatch(location)
    if url is None or url[1].lower() not in ("postgres", "postgresql"):
        if _NEARLY_A_URL.search(location):
            raise StoreError(
                "A store is `memory`, the path of an SQLite file, "
                "or a URL like postgresql://USER:PASSWORD@HOST/DATABASE."
            )
        return None
    if _is_ambiguous(url[2]):
        # libpq would take a piece of the password for the host, and quote it in its errors.
        raise StoreError(
            "The store's URL is ambiguous. In a user name or password, write @ as %40, / as %2F and ? as %3F."
        )
    return f"postgresql://{url[2]}"


def describe(location: str) -> str:
    """The location as it may be shown: no user, password or options."""
    url = _URL.fullmatch(location)
    if url is None:
        return "…" if _NEARLY_A_URL.search(location) else location
    place = "…" if _is_ambiguous(url[2]) else url[2].rpartition("@")[2].partition("?")[0]
    return f"{url[1]}://{'…' if _NO_PORT.search(place) else place}"


def _is_ambiguous(after_scheme: str) -> bool:
    return any(mark in after_scheme.rpartition("@")[0] for mark in "@/?")
