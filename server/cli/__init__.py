"""The `moguls` command. Each subcommand is the `command` of the module with its name."""

import importlib

import click

COMMANDS = ("serve", "play", "replay", "verify", "inspect", "logs", "store", "loadtest", "simulate", "schema")


class _LazyGroup(click.Group):
    """Imports only the subcommand that runs, so that `replay` does not pay for the server."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="moguls")
def main() -> None:
    """Moguls: a multiplayer server for a property-trading board game."""
