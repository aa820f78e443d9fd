"""`moguls serve`."""

import dataclasses
import difflib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
import structlog
from click.core import ParameterSource

from moguls.server.cli import values
from moguls.server.cli.files import board_option, load_board
from moguls.server.cli.service_links import CommandWithoutServiceLinks
from moguls.server.cli.sign_in import sign_in
from moguls.server.cli.webhook import webhook
from moguls.server.config import Config
from moguls.server.observe.logs import logging_to_stdout
from moguls.server.serve import CannotStart, serve

F = TypeVar("F", bound=Callable[..., Any])

_DEFAULTS = {field.name: field.default for field in dataclasses.fields(Config)}
_MISSPELT_LIKENESS = 0.88


def _option(flag: str, field: str, about: str, kind: Any = str, **more: Any) -> Callable[[F], F]:
    """A flag that is a `MOGULS_…` variable too, and has the default of its field in `Config`."""
    if not more.get("multiple"):
        more.setdefault("default", _DEFAULTS.get(field))
    variable = "MOGULS_" + flag.replace("-", "_").upper()
    return click.option(f"--{flag}", field, type=kind, help=about, envvar=variable, show_envvar=True, **more)


def _refuse_misspelt_variables() -> None:
    """A slip in `MOGULS_JWT_KEY` would let everyone in. Other names may be another program's."""
    known = [str(option.envvar) for option in command.params]
    guessable = [name for name in known if name != "MOGULS_DEV"]  # It is too like MOGULS_ENV.
    for name in os.environ:
        if name.upper().startswith("MOGULS") and name not in known:
            cutoff = 0 if "JWT" in name.upper() or "JWK" in name.upper() else _MISSPELT_LIKENESS
            for meant in difflib.get_close_matches(name.upper(), guessable, n=1, cutoff=cutoff):
                raise click.UsageError(f"The variable {name!r} is no setting. Did you mean {meant}?")


def _refuse_empty_variables() -> None:
    """Click takes an empty variable for an absent one, so a secret that failed to load would go unseen."""
    for option in command.params:
        variable = str(option.envvar)
        source = click.get_current_context().get_parameter_source(str(option.name))
        if source is not ParameterSource.COMMANDLINE and not os.environ.get(variable, "unset").strip():
            raise click.UsageError(f"The variable {variable} is empty. Give it a value, or unset it.")


@click.command("serve", cls=CommandWithoutServiceLinks)
@_option("host", "host", "The address to listen on.")
@_option("port", "port", "The port; 0 picks a free one.", click.IntRange(0, 65535))
@_option("store", "store", "An SQLite file, `memory`, or a postgresql:// URL.")
@_option("advertise", "advertise", "The ws:// or wss:// URL at which clients reach this node.", values.WS_URL)
@board_option
@_option("dev", "dev", "Let clients stage any situation, with a scenario in `create`.", bool, is_flag=True)
@_option("grace", "grace_s", "How long a lost player's seat is kept.", values.SECONDS)
@_option(
    "max-grace",
    "max_grace_s",
    "The longest that a table may ask for; a day, or 0 with --grace 0.",
    values.SECONDS,
)
@_option("bot-delay", "bot_delay_s", "The pause before each move of a bot.", values.SECONDS)
@_option("ping-interval", "ping_interval_s", "Ping a client that is silent this long.", values.SOME_SECONDS)
@_option("pong-timeout", "pong_timeout_s", "Drop it after this much more.", values.SOME_SECONDS)
@_option("keep-days", "keep_days", "How long finished games stay in the store.", values.NUMBER)
@_option(
    "min-free-mb",
    "min_free_mb",
    "Refuse new tables with less free on an SQLite store's disk; 250, or a tenth of a small disk.",
    values.NUMBER,
)
@_option("max-store-mb", "max_store_mb", "Refuse new tables at this size; 0 for no limit.", values.NUMBER)
@_option("rate", "rate", "Messages a second for a connection; 0 for no limit.", values.NUMBER)
@_option(
    "per-address", "per_address", "Connections for an address; 0 lifts every limit by address.", values.COUNT
)
@_option("max-connections", "max_connections", "WebSockets in all.", values.LIMIT)
@_option("max-tables", "max_tables", "Tables in all.", values.LIMIT)
@_option("max-guests", "max_guests", "Guests in the store; unused ones make room.", values.LIMIT)
@_option("max-spectators", "max_spectators", "Spectators at one table.", values.COUNT)
@_option("max-lag", "max_lag_s", "Refuse new tables while running this late; 0 never does.", values.SECONDS)
@_option("origin", "origins", "Let only pages from here, and our own, connect.", values.ORIGIN, multiple=True)
@_option("trusted-proxy", "trusted_proxies", "Believe its X-Forwarded-For.", values.NETWORK, multiple=True)
@_option("jwt-key", "jwt_key", "Require a JWT, checked with this secret or PEM public key.", metavar="KEY")
@_option(
    "jwt-key-file",
    "jwt_key_file",
    "The same, from a file; repeat it for more.",
    values.KEY_FILE,
    multiple=True,
)
@_option("jwks-url", "jwks_url", "Require a JWT, checked with the keys published here.", values.JWKS_URL)
@_option(
    "jwt-algorithm",
    "jwt_algorithm",
    "The one accepted; HS256 if not given, or any with --jwks-url.",
    values.ALGORITHM,
)
@_option("jwt-audience", "jwt_audience", "The `aud` that a JWT must have.")
@_option("jwt-issuer", "jwt_issuer", "The `iss` that a JWT must have.")
@_option("webhook-url", "webhook_url", "Post each finished game's result here.", metavar="URL")
@_option("webhook-secret", "webhook_secret", "The whsec_… secret that signs those.", metavar="SECRET")
@_option("admin-token", "admin_token", "Turn /admin on, for those who have this.", values.TOKEN)
@_option("metrics-token", "metrics_token", "The bearer token for /metrics.", values.TOKEN)
@_option("log-level", "log_level", "The least that is logged.", values.LOG_LEVEL, default="info")
@_option(
    "log-format", "log_format", "`auto` is JSON, unless on a terminal.", values.LOG_FORMAT, default="auto"
)
def command(
    board: Path | None,
    log_level: str,
    log_format: str,
    origins: tuple[str, ...],
    jwt_key: str | None,
    jwt_key_file: tuple[values.KeyFile, ...],
    jwks_url: str | None,
    jwt_algorithm: str | None,
    jwt_audience: str | None,
    jwt_issuer: str | None,
    webhook_url: str | None,
    webhook_secret: str | None,
    **fields: Any,
) -> None:
    """Run the server: the game at /ws, and the web client at /."""
    _refuse_misspelt_variables()
    _refuse_empty_variables()
    signing = sign_in(jwt_key, jwt_algorithm, jwt_audience, jwt_issuer, jwt_key_file, jwks_url)
    fields["webhook"] = webhook(webhook_url, webhook_secret)
    config = Config(board=load_board(board), origins=frozenset(origins), sign_in=signing, **fields)
    if config.longest_grace_s < config.grace_s:
        raise click.UsageError(f"--max-grace cannot be below --grace, which is {config.grace_s:g}.")
    with logging_to_stdout(log_level, log_format):
        try:
            serve(config)
        except CannotStart as error:
            raise click.ClickException(str(error)) from error
        except Exception:
            structlog.get_logger().exception("server.crashed")
            raise SystemExit(1) from None
