"""Trying first the host that answered last. After a failover, a dead one would delay each new connection."""

from typing import Any

from psycopg import ConnectionInfo

_last_reached: dict[str, dict[str, str]] = {}  # By URL, so that all of a store's pools learn from each other.


def remember_host(url: str, reached: ConnectionInfo) -> None:
    _last_reached[url] = {"host": reached.host, "hostaddr": reached.hostaddr, "port": str(reached.port)}


def last_host_first(url: str, options: dict[str, Any]) -> dict[str, Any]:
    """libpq's options, with their parallel lists of hosts and ports reordered."""
    last = _last_reached.get(url, {})
    lists = {key: options[key].split(",") for key in last if "," in options.get(key, "")}

    def is_another(host: tuple[str, ...]) -> bool:
        return any(value not in ("", last[key]) for key, value in zip(lists, host, strict=True))

    hosts = sorted(zip(*lists.values(), strict=True), key=is_another)
    return options | dict(zip(lists, map(",".join, zip(*hosts, strict=True)), strict=True))
