"""A record's bytes, from a file or from a server."""

import http.client
import queue
import threading
import urllib.error
import urllib.request

from moguls.engine import BadFile
from moguls.engine.records import MAX_RECORD_BYTES
from moguls.server.cli.files import read_file

DOWNLOAD_TIMEOUT_S = 30
_MAX_ERROR_BYTES = 200


def read_record(source: str, timeout_s: int = DOWNLOAD_TIMEOUT_S) -> bytes:
    is_url = source.lower().startswith(("http://", "https://"))
    return _download(source, timeout_s) if is_url else read_file(source, MAX_RECORD_BYTES)


def _download(url: str, timeout_s: int) -> bytes:
    """A socket's timeout starts again with every byte, so the whole download is timed from outside."""
    outcome: queue.SimpleQueue[bytes | BadFile] = queue.SimpleQueue()
    threading.Thread(target=lambda: outcome.put(_fetch(url, timeout_s + 1)), daemon=True).start()
    try:
        fetched = outcome.get(timeout=timeout_s)
    except queue.Empty:
        raise BadFile("", f"the download did not finish in {timeout_s} s") from None
    if isinstance(fetched, BadFile):
        raise fetched
    return fetched


def _fetch(url: str, timeout_s: int) -> bytes | BadFile:
    try:
        try:
            with urllib.request.urlopen(url, timeout=timeout_s) as response:
                data: bytes = response.read(MAX_RECORD_BYTES + 1)
                cut_short = response.length and len(data) <= MAX_RECORD_BYTES
            return BadFile("", "the download broke off") if cut_short else data
        except urllib.error.HTTPError as refusal:
            with refusal:
                said = " ".join(refusal.read(_MAX_ERROR_BYTES).decode(errors="replace").split())
            return BadFile("", f"the server answered {refusal.code}: {said or refusal.reason}")
    except (OSError, ValueError, http.client.HTTPException) as error:
        return BadFile("", f"cannot be downloaded: {getattr(error, 'reason', error)}")
