"""The variables that Kubernetes sets for each service. For one named `moguls` they look like settings."""

import os
import re

import click

_SERVICE_LINK = re.compile(
    r"""MOGULS\w*_(
        PORT=(tcp|udp|sctp)://
        | PORT_\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?=
        | SERVICE_(HOST|PORT(_\w+)?)=
    )""",
    re.VERBOSE,
)


class CommandWithoutServiceLinks(click.Command):
    """Takes them out of the environment before any option reads it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for name, value in list(os.environ.items()):
            if _SERVICE_LINK.match(f"{name}={value}"):
                del os.environ[name]
        return super().parse_args(ctx, args)
