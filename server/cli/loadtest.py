"""`moguls loadtest`: play many real games against a server, and judge what it says."""

import json
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import jwt
from click.core import ParameterSource

from moguls.engine import BadFile
from moguls.engine.unsafe_text import printable
from moguls.loadtest.plan import Behaviour, CannotRun, Fault, Plan
from moguls.loadtest.report import baseline, html, terminal
from moguls.loadtest.report.verdict import Thresholds
from moguls.loadtest.sign_in import SignIn
from moguls.loadtest.trials import run_search, run_trial
from moguls.protocol.values import MAX_PLAYERS
from moguls.server.cli.files import read_file, report_option
from moguls.server.option_checks import LEAST_HS256_BYTES

_Decorator = Callable[[Callable[..., None]], Callable[..., None]]

_DEFAULT = Plan()
_OWN_SERVER_GRACE_S = 10
_OWN_SERVER_GRACE_PER_CONNECTION_S = 0.005
_COME_BACK_FAULTS = {Fault.RESET, Fault.SILENT, Fault.STORM, Fault.KILL}


class _Amount(click.FloatRange):
    """A finite number from zero up."""

    name = "number"

    def __init__(self, above_zero: bool = False) -> None:
        super().__init__(min=0, min_open=above_zero)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number: float = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value!r} is not a finite number.", param, ctx)
        return number


def _plan_option(flag: str, field: str, kind: Any, text: str) -> _Decorator:
    return click.option(flag, field, type=kind, default=getattr(_DEFAULT, field), help=text)


def _jwt_option(name: str, text: str) -> _Decorator:
    return click.option(f"--jwt-{name}", envvar=f"MOGULS_JWT_{name.upper()}", show_envvar=True, help=text)


def _read_baseline(path: Path, *reports: Path | None) -> baseline.Report:
    try:
        if any(report and report.resolve() == path.resolve() for report in reports):
            raise BadFile("", "this run's report would overwrite it, even if the run failed")
        return baseline.parse(read_file(path, baseline.MAX_BYTES))
    except BadFile as error:
        cause = f"{printable(str(path))}: {error}"
        raise click.BadParameter(cause, param_hint="'--baseline'") from None


@click.command("loadtest")
@click.option(
    "--url", "urls", multiple=True, metavar="URL", help="The server to test. Repeat it for a cluster's nodes."
)
@click.option(
    "--store", metavar="STORE", help="The store of the test's own server.  [default: a temporary file]"
)
@_plan_option("--tables", "tables", click.IntRange(min=1), "Tables in play at once.")
@_plan_option("--players", "players", click.IntRange(2, MAX_PLAYERS), "Players at each table.")
@_plan_option("--spectators", "spectators", click.IntRange(min=0), "Spectators at each table.")
@_plan_option("--duration", "duration_s", _Amount(above_zero=True), "Seconds to measure, after the ramp-up.")
@_plan_option("--think", "think_s", _Amount(), "Mean seconds between a table's moves; 0 for no pause.")
@_plan_option(
    "--ramp", "ramp_s", _Amount(), "Seconds over which the tables open.  [default: 1 per 200 connections]"
)
@_plan_option("--rounds", "rounds", click.IntRange(0, 10_000), "Round limit of each game; 0 for none.")
@_plan_option("--encoding", "encoding", click.Choice(["cbor", "json", "both"], False), "Wire encoding.")
@_plan_option("--processes", "processes", click.IntRange(1, 256), "Processes that generate the load.")
@_plan_option(
    "--audit",
    "audit_every",
    click.IntRange(min=0),
    "Check the state against the server's checksum every this many moves; 0 for only at a game's end.",
)
@click.option(
    "--fault",
    "faults",
    multiple=True,
    type=click.Choice([*(fault.value for fault in Fault), "all"], case_sensitive=False),
    help="A fault to inject; repeat for several. `all` leaves out `greedy`.",
)
@click.option(
    "--greedy",
    multiple=True,
    type=click.Choice([behaviour.value for behaviour in Behaviour], case_sensitive=False),
    help="Add a greedy client with only this behaviour; repeat for several.",
)
@_plan_option("--fault-every", "fault_every_s", _Amount(above_zero=True), "Mean seconds between faults.")
@click.option(
    "--grace", type=_Amount(), help="The server's grace period in seconds.  [default: 60 with --url]"
)
@_plan_option(
    "--heartbeat",
    "heartbeat_s",
    _Amount(above_zero=True),
    "The server's --ping-interval plus --pong-timeout.",
)
@_plan_option(
    "--patience",
    "patience_s",
    _Amount(above_zero=True),
    "Seconds that a table may stall before that is an error.",
)
@click.option(
    "--metrics-token", envvar="MOGULS_METRICS_TOKEN", help="Bearer token for the server's /metrics."
)
@_jwt_option("key", "Sign the players in with this HS256 secret.")
@_jwt_option("audience", "The `aud` claim of the players' tokens.")
@_jwt_option("issuer", "The `iss` claim of the players' tokens.")
@click.option("--max-p99", type=_Amount(), help="Fail if p99 latency is over this many ms.")
@click.option("--max-stall", type=_Amount(), help="Fail if any table waits over this many ms for a move.")
@click.option("--min-rate", type=_Amount(), help="Fail below this many commands a second.")
@click.option(
    "--baseline",
    "baseline_path",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Compare with this earlier --json report.",
)
@click.option(
    "--max-regression", type=_Amount(), help="Fail if more than this many percent worse than --baseline."
)
@click.option(
    "--search", is_flag=True, help="Find the most tables that meet --max-p99, starting at --tables."
)
@report_option("--json", "json_path", "Write the results as JSON.")
@report_option("--html", "html_path", "Write a one-file report with charts.")
def command(
    store: str | None,
    faults: tuple[str, ...],
    greedy: tuple[str, ...],
    grace: float | None,
    max_p99: float | None,
    max_stall: float | None,
    min_rate: float | None,
    baseline_path: Path | None,
    max_regression: float | None,
    jwt_key: str | None,
    jwt_audience: str | None,
    jwt_issuer: str | None,
    search: bool,
    json_path: Path | None,
    html_path: Path | None,
    **fields: Any,
) -> None:
    """Measure a server under load, and check its messages.

    Simulated players play whole games. Without --url, the test starts its own server. It exits with 1 if the
    server fails, sends something incorrect or misses a threshold.
    """
    earlier = _read_baseline(baseline_path, json_path, html_path) if baseline_path else None
    fields["sign_in"] = _sign_in(jwt_key, jwt_audience, jwt_issuer)
    if greedy:
        faults += (Fault.GREEDY,)
        fields["greedy"] = tuple(each for each in Behaviour if each in greedy)
    plan = _complete_plan(fields, faults, grace, store)
    if search and (max_p99 is None or min_rate is not None):
        raise click.UsageError("--search needs --max-p99, and cannot use --min-rate.")
    if max_regression is not None and earlier is None:
        raise click.UsageError("--max-regression needs --baseline.")
    try:
        trial = (run_search if search else run_trial)(plan, Thresholds(max_p99, max_stall, min_rate), store)
    except CannotRun as error:
        raise click.ClickException(printable(str(error))) from error
    if earlier is not None:
        baseline.compare(trial.summary, earlier, max_regression)
    terminal.show(trial.summary, trial.replay_command)
    try:
        if json_path is not None:
            json_path.write_text(json.dumps(trial.summary, indent=2) + "\n", encoding="utf-8")
        if html_path is not None:
            html_path.write_text(html.render(trial.results, trial.summary, earlier), encoding="utf-8")
    except OSError as error:
        raise click.ClickException(f"Cannot write the report: {error}") from error
    if not trial.summary["passed"]:
        raise SystemExit(1)


def _sign_in(key: str | None, audience: str | None, issuer: str | None) -> SignIn | None:
    if key is None:
        source = click.get_current_context().get_parameter_source
        if ParameterSource.COMMANDLINE in (source("jwt_audience"), source("jwt_issuer")):
            raise click.UsageError("--jwt-audience and --jwt-issuer need --jwt-key.")
        return None
    if os.path.isfile(key):  # noqa: PTH113  Path.is_file raises if the key is too long for a file's name.
        raise click.UsageError('--jwt-key takes the secret itself, not its file: --jwt-key "$(cat FILE)".')
    sign_in = SignIn(key, audience, issuer)
    try:
        if len(key.encode()) < LEAST_HS256_BYTES:
            raise click.UsageError(f"That JWT key is too short. It needs at least {LEAST_HS256_BYTES} bytes.")
        sign_in.token("anyone")
    except (jwt.InvalidKeyError, UnicodeError):
        raise click.UsageError(
            "That JWT key is no HS256 secret, and the load tester signs with no other kind."
        ) from None
    return sign_in


def _complete_plan(
    fields: dict[str, Any], names: tuple[str, ...], grace_s: float | None, store: str | None
) -> Plan:
    plan = Plan(**fields)
    can_kill = not plan.urls and store != "memory"
    only_by_name = {Fault.GREEDY} if can_kill else {Fault.GREEDY, Fault.KILL}
    faults = [each for each in Fault if each in names or ("all" in names and each not in only_by_name)]
    if grace_s is None and not plan.urls:
        # Short enough to see it run out, and long enough for everyone to come back at once.
        grace_s = max(_OWN_SERVER_GRACE_S, plan.connections * _OWN_SERVER_GRACE_PER_CONNECTION_S)
    grace_s = plan.grace_s if grace_s is None else grace_s
    if plan.urls and store is not None:
        raise click.UsageError("--store is for the server that the test starts, so it cannot go with --url.")
    if Fault.KILL in faults and not can_kill:
        raise click.UsageError("--fault kill needs the test's own server (no --url) and a store on disk.")
    if grace_s < 1 and (unfit := _COME_BACK_FAULTS.intersection(faults)):
        raise click.UsageError(f"--fault {min(unfit)} needs a --grace of 1 s or more to come back in.")
    return Plan(**fields, faults=tuple(faults), grace_s=grace_s)
