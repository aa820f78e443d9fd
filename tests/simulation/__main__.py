"""Run many seeds on all cores, or tell the story of one."""

import multiprocessing
import os
import sys
import time
from collections import Counter

import click

from tests.simulation.run import simulate


@click.command()
@click.option("--seeds", default=200, type=click.IntRange(1), help="How many seeds to run.")
@click.option("--first", default=0, help="The first of them.")
@click.option("--seed", type=int, help="Run this seed alone, and print all that happens.")
@click.option("--jobs", default=os.cpu_count() or 1, type=click.IntRange(1), help="Processes to use.")
def main(seeds, first, seed, jobs):
    """Simulate the server under faults. Exits with 1 if an invariant is broken."""
    if seed is not None:
        outcome = simulate(seed, tell=print)
        report(outcome)
        print(f"digest {outcome.digest}")
        sys.exit(bool(outcome.violations))
    counts, failed, began_at = Counter(), 0, time.monotonic()
    with multiprocessing.Pool(jobs) as pool:
        for done, outcome in enumerate(pool.imap(simulate, range(first, first + seeds), 10), 1):
            counts += outcome.counts
            failed += bool(outcome.violations)
            report(outcome)
            if done % 500 == 0:
                print(f"{done} seeds, {failed} failed", flush=True)
    for what, count in sorted(counts.items()):
        print(f"{count:>10,}  {what}")
    print(f"{seeds} seeds from {first} in {time.monotonic() - began_at:.0f} s: {failed} failed")
    sys.exit(bool(failed))


def report(outcome):
    for invariant, sentence in outcome.violations[:1]:
        print(f"--seed {outcome.seed} breaks '{invariant}' {sentence}", flush=True)


if __name__ == "__main__":
    main()
