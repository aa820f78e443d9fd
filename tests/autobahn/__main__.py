"""Serve an echo on loopback through each way of reading sockets, run the suite, and give its verdict."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click
import trio

from moguls.server.net.listener import bind, listen
from moguls.server.net.poller import HAS_EPOLL
from tests.autobahn.install import install_suite
from tests.support.echo import echo

TOOLS = Path(__file__).parents[2] / ".tools"
REPORT = TOOLS / "autobahn-report"
MAX_BYTES = 16 * 1024 * 1024  # The suite's longest message. With the game's limit, most cases would be out.
READERS = {"epoll": True, "portable": False} if HAS_EPOLL else {"portable": False}
LEFT_OUT = {
    "compression is never negotiated": ["12.*", "13.*"],
    "more than 1,000 fragments at once are a flood": [
        f"9.{kind}.{n}" for kind in (3, 4) for n in (1, 2, 3, 4)
    ],
}
PASSING = ("OK", "NON-STRICT", "INFORMATIONAL")


@click.command()
@click.argument("cases", nargs=-1)
def main(cases):
    """Run the Autobahn suite, or only CASES such as '6.4.*'. Exits with 1 if any fails."""
    wstest = install_suite(TOOLS / "autobahn")
    shutil.rmtree(REPORT, ignore_errors=True)
    REPORT.mkdir(parents=True)
    trio.run(run_suite, wstest, cases or ["*"])
    index = REPORT / "index.json"
    results = json.loads(index.read_text()) if index.exists() else {}
    if results.keys() != READERS.keys():
        raise click.ClickException(f"The suite did not run to its end: see {REPORT / 'wstest.log'}")
    failures = sum(judge(reader, verdicts) for reader, verdicts in results.items())
    for reason, patterns in LEFT_OUT.items():
        print(f"Left out, since {reason}: {', '.join(patterns)}")
    print(f"{failures} failed. The report is {REPORT / 'index.html'}")
    sys.exit(bool(failures))


async def run_suite(wstest, cases):
    with ExitStack() as stack:
        listeners = {reader: stack.enter_context(bind("127.0.0.1", 0)) for reader in READERS}
        spec = {
            "outdir": str(REPORT),
            "servers": [
                {"agent": reader, "url": f"ws://127.0.0.1:{listener.getsockname()[1]}"}
                for reader, listener in listeners.items()
            ],
            "cases": cases,
            "exclude-cases": [pattern for patterns in LEFT_OUT.values() for pattern in patterns],
        }
        (REPORT / "spec.json").write_text(json.dumps(spec))
        log = stack.enter_context((REPORT / "wstest.log").open("w"))
        async with trio.open_nursery() as nursery:
            handler = partial(echo, max_bytes=MAX_BYTES)
            for reader, listener in listeners.items():
                nursery.start_soon(partial(listen, listener, handler, use_epoll=READERS[reader]))
            command = [wstest, "-m", "fuzzingclient", "-s", REPORT / "spec.json"]
            await trio.run_process(command, stdout=log, stderr=subprocess.STDOUT, check=False)
            nursery.cancel_scope.cancel()


def judge(reader, verdicts):
    """Print how the cases went, and return how many failed."""
    tally = Counter(verdict["behavior"] for verdict in verdicts.values())
    print(f"{reader}: {len(verdicts)} cases,", ", ".join(f"{n} {word}" for word, n in tally.most_common()))
    failures = 0
    for case, verdict in verdicts.items():
        words = verdict["behavior"], verdict["behaviorClose"]
        failures += any(word not in PASSING for word in words)
        if words != ("OK", "OK"):
            print(f"  {case}: {words[0]}, and its close {words[1]}")
    return failures


if __name__ == "__main__":
    main()
