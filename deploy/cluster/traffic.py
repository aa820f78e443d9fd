"""`moguls loadtest` in the background, for as long as something is being done to a cluster."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_LONGEST_RUN_S = 600
_WIND_DOWN_S = 120


@contextmanager
def load_test(urls: Iterable[str], *flags: str) -> Iterator[dict[str, Any]]:
    """Gives a dictionary that has the tester's JSON results once the block has ended."""
    results: dict[str, Any] = {}
    with tempfile.TemporaryDirectory(prefix="moguls-traffic-") as folder:
        report = Path(folder, "report.json")
        command = [sys.executable, "-m", "moguls.server", "loadtest", *(f"--url={url}" for url in urls)]
        command += [*flags, f"--duration={_LONGEST_RUN_S}", f"--json={report}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as tester:
            try:
                yield results
                tester.terminate()
                output, _ = tester.communicate(timeout=_WIND_DOWN_S)
            finally:
                tester.kill()
        if not report.exists():
            raise RuntimeError(f"The load tester gave no results: {output}")
        results |= json.loads(report.read_bytes())
