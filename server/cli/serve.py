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
@_option("port", "port", "The port to listen on; 0 picks a free one.", click.IntRange(0, 65535))
@_option("store", "store", "An SQLite file, `memory`, or a postgresql:// URL.")
@_option("advertise", "advertise", "The ws:// or wss:// URL at which clients reach this node.", values.WS_URL)
@board_option
@_option("dev", "dev", "Let any client start a game from a scenario. For development.", bool, is_flag=True)
@_option("grace", "grace_s", "How long a disconnected player has to reconnect.", values.SECONDS)
@_option(
    "max-grace",
    "max_grace_s",
    "The longest grace period that a table may choose. By default a day, or 0 with --grace 0.",
    values.SECONDS,
)
@_option("bot-delay", "bot_delay_s", "The pause before each move of a bot.", values.SECONDS)
@_option("ping-interval", "ping_interval_s", "Ping a client that is silent this long.", values.SOME_SECONDS)
@_option("pong-timeout", "pong_timeout_s", "How long to wait for a reply to a ping.", values.SOME_SECONDS)
@_option("keep-days", "keep_days", "Days for which finished games are kept.", values.NUMBER)
@_option(
    "min-free-mb",
    "min_free_mb",
    "Refuse new tables and guests when an SQLite store's disk has less free space than this. "
    "By default 250, or a tenth of a disk under 2.5 GB.",
    values.NUMBER,
)
@_option(
    "max-store-mb",
    "max_store_mb",
    "Refuse new tables and guests when the store reaches this size; 0 for no limit.",
    values.NUMBER,
)
@_option("rate", "rate", "Messages a second from one connection; 0 for no limit.", values.NUMBER)
@_option(
    "per-address",
    "per_address",
    "The most WebSockets from one IP address. Its other limits scale with this, and 0 removes them all.",
    values.COUNT,
)
@_option("max-connections", "max_connections", "The most WebSockets on this node.", values.LIMIT)
@_option("max-tables", "max_tables", "The most tables on this node.", values.LIMIT)
@_option("max-guests", "max_guests", "The most guests stored; new ones replace unused ones.", values.LIMIT)
@_option("max-spectators", "max_spectators", "The most spectators at one table.", values.COUNT)
@_option(
    "max-lag",
    "max_lag_s",
    "Refuse new tables while the event loop lags by more than this; 0 for no limit.",
    values.SECONDS,
)
@_option(
    "origin",
    "origins",
    "Allow only web pages from this origin, and the server's own. Can be repeated.",
    values.ORIGIN,
    multiple=True,
)
@_option(
    "trusted-proxy",
    "trusted_proxies",
    "Trust the X-Forwarded-For header from this address or network. Can be repeated.",
    values.NETWORK,
    multiple=True,
)
@_option("jwt-key", "jwt_key", "Require JWTs, verified with this secret or PEM public key.", metavar="KEY")
@_option(
    "jwt-key-file",
    "jwt_key_file",
    "Like --jwt-key, but read the keys from a file. Can be repeated.",
    values.KEY_FILE,
    multiple=True,
)
@_option("jwks-url", "jwks_url", "Require JWTs, verified with the keys at this URL.", values.JWKS_URL)
@_option(
    "jwt-algorithm",
    "jwt_algorithm",
    "The only JWT algorithm to accept. By default HS256, or each key's own with --jwks-url.",
    values.ALGORITHM,
)
@_option("jwt-audience", "jwt_audience", "The `aud` claim that a JWT must have.")
@_option("jwt-issuer", "jwt_issuer", "The `iss` claim that a JWT must have.")
@_option("webhook-url", "webhook_url", "Post each finished game's result to this URL.", metavar="URL")
@_option("webhook-secret", "webhook_secret", "The whsec_… secret that signs webhooks.", metavar="SECRET")
@_option("admin-token", "admin_token", "Enable /admin, and require this token for it.", values.TOKEN)
@_option("metrics-token", "metrics_token", "The bearer token for /metrics.", values.TOKEN)
@_option("log-level", "log_level", "The lowest level that is logged.", values.LOG_LEVEL, default="info")
@_option(
    "log-format",
    "log_format",
    "`auto` picks console on a terminal, and json elsewhere.",
    values.LOG_FORMAT,
    default="auto",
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
