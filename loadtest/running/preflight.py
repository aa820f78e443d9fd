"""What must hold before a run: enough open files and addresses, and a URL that leads to the WebSocket."""

import math
import selectors
import socket
from contextlib import suppress
from importlib import import_module

from moguls.loadtest.net.address import other_loopback, resolve
from moguls.loadtest.plan import CannotRun, Plan
from moguls.loadtest.running.probe import require_answer
from moguls.protocol.client.address import socket_urls

_SPARE_FILES = 64
_PLENTY_OF_FILES = 1 << 20
_SELECT_SOCKETS = 500  # Windows has only `select`, which takes 512.
_SELECT_PROCESSES = 60  # It also waits for at most 63 of them at once.


def count_processes(plan: Plan) -> int:
    """As many generators as the plan asks for and can use, or more if `select` needs them."""
    asked = min(plan.processes, plan.tables)
    if not issubclass(selectors.DefaultSelector, selectors.SelectSelector):
        return asked
    tables_each = _SELECT_SOCKETS // math.ceil(plan.most_connections / plan.tables)
    if not tables_each or plan.tables > tables_each * _SELECT_PROCESSES or asked > _SELECT_PROCESSES:
        raise CannotRun(
            f"This system allows {_SELECT_PROCESSES} generators with {_SELECT_SOCKETS} connections each. "
            "Use fewer --tables, --spectators or --processes."
        )
    return max(asked, math.ceil(plan.tables / tables_each))


def raise_file_limit(plan: Plan, with_server: bool) -> None:
    """Generators and a server started afterwards inherit the limit."""
    try:
        resource = import_module("resource")
    except ImportError:  # Windows has no such limit.
        return
    needed = _SPARE_FILES + math.ceil(plan.most_connections / (1 if with_server else plan.processes))
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return
    for wanted in (_PLENTY_OF_FILES if hard == resource.RLIM_INFINITY else hard, needed):
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
        except (ValueError, OSError):
            continue
        soft = max(soft, wanted)
    if soft < needed:
        raise CannotRun(
            f"{plan.connections:,} connections need {needed:,} open files in one process, and the limit is "
            f"{soft:,}. Raise the hard limit (`ulimit -n {needed}` as root, `nofile` in limits.conf, or "
            f"`--ulimit nofile={needed}` for Docker), or use fewer --tables"
            f"{'' if with_server else ' or more --processes'}."
        )


def find_socket(url: str) -> str:
    """Where the WebSocket is, if `url` may be a proxy's prefix."""
    resolve(url)  # It says what is wrong with a URL.
    guesses = socket_urls(url.strip() if "://" in url else f"ws://{url.strip()}")
    if len(guesses) == 1:
        return url
    for guess in guesses:
        with suppress(CannotRun):
            require_answer((guess,))
            return guess
    return guesses[0]


def require_loopback_addresses() -> None:
    try:
        with socket.socket() as sock:
            sock.bind((other_loopback(), 0))
    except OSError as error:
        raise CannotRun(
            "With --fault greedy, the other players of a server on this machine come from all over "
            f"127.0.0.0/8, and this system has no such addresses: {error.strerror}."
        ) from error
