"""One behaviour's figures, judged against the targets."""

from collections import Counter
from typing import NamedTuple

from moguls.loadtest.bench.greedy.measuring import Cost
from moguls.loadtest.greedy.context import ADDRESS_RATE
from moguls.loadtest.plan import Behaviour
from moguls.loadtest.results import Results

HEADINGS = ("Behaviour", "Cores", "Yardstick", "CPU ratio", "Memory", "Others' p99", "p99 ratio", "Result")

_MOST_CPU_RATIO, _MOST_MEMORY_MB, _MOST_P99_RATIO = 1, 100, 2
_LEAST_SHARE_OF_CPU = 0.25
_LEAST_YARDSTICK_RATE = 0.9 * ADDRESS_RATE


class Row(NamedTuple):
    """`others` is the other tables' run, if there was one."""

    name: str
    cost: Cost
    yardstick: Cost
    others: Results | None

    @property
    def cpu_ratio(self) -> float:
        return self.cost.cores / self.yardstick.cores

    @property
    def yardstick_rate(self) -> float:
        return self.yardstick.client.steady_moves_per_s

    @property
    def p99_ms(self) -> float:
        return self.others.latency.percentile_ms(99) if self.others else 0

    def misses(self, quiet_p99_ms: float) -> list[str]:
        missed = {
            # The yardstick against itself shows only how exact the method is.
            "CPU": self.cpu_ratio > _MOST_CPU_RATIO and self.name != Behaviour.PLAY,
            "memory": self.cost.memory_mb >= _MOST_MEMORY_MB,
            # On a busy machine both servers get what is left, and any two would seem alike.
            "the yardstick's rate": self.yardstick_rate < _LEAST_YARDSTICK_RATE,
        }
        if others := self.others:
            client_cpu_s = others.greedy.cpu_s if others.greedy else 0
            missed |= {
                "p99": not 0 < self.p99_ms <= _MOST_P99_RATIO * quiet_p99_ms,
                "errors at other tables": bool(others.problems),
                # A client that got no CPU did no harm, so its p99 would prove nothing.
                "a quiet machine": client_cpu_s < _LEAST_SHARE_OF_CPU * self.cost.client.cpu_s,
            }
        return [what for what, is_missed in missed.items() if is_missed]

    def cells(self, quiet_p99_ms: float) -> list[str]:
        misses = self.misses(quiet_p99_ms)
        return [
            self.name,
            f"{self.cost.cores:.2f}",
            f"{self.yardstick.cores:.2f}",
            f"{self.cpu_ratio:.2f}",
            f"{self.cost.memory_mb:+.0f} MB",
            *([f"{self.p99_ms:,.1f} ms", f"{self.p99_ms / quiet_p99_ms:.2f}"] if self.others else ["", ""]),
            f"**missed** {', '.join(misses)}" if misses else "met",
        ]

    def account(self) -> str:
        """What the clients got done, which shows that a low cost is not that of an idle client."""
        client = self.cost.client
        lines = [
            f"{self.name}: CPU ratio {self.cpu_ratio:.2f}, memory {self.cost.memory_mb:+.0f} MB",
            f"did: {_listed(client.done)}, with {client.cpu_s / client.seconds:.0%} of a core",
            f"met: {_listed(client.refusals)}",
            f"the yardstick settled at {self.yardstick_rate:,.0f} moves a second",
        ]
        if others := self.others:
            lag_ms = others.lag.percentile_ms(99)
            lines.append(f"others: p99 {self.p99_ms:,.1f} ms, sent up to {lag_ms:,.1f} ms late")
            lines += [f"{problem.kind}: {problem.message}" for problem in others.problems[:1]]
        return "\n  ".join(lines)


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{what} {count:,}" for what, count in counts.most_common()) or "nothing"
