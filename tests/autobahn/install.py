"""The suite needs Python 2.7, so it gets an environment of its own from conda-forge."""

import shutil
import subprocess

import click

SUITE = "autobahntestsuite==25.10.1"
_INSTALLERS = ("micromamba", "mamba", "conda")


def install_suite(home):
    """The path of `wstest`, installed under `home` unless it is there."""
    wstest = home / "bin" / "wstest"
    if wstest.exists():
        return wstest
    installer = next(filter(None, map(shutil.which, _INSTALLERS)), None)
    if installer is None:
        raise click.ClickException(
            "The Autobahn suite needs Python 2.7, which is installed from conda-forge. "
            "Put micromamba, mamba or conda on the PATH, and try again."
        )
    click.echo(f"Installing {SUITE} in {home}")
    shutil.rmtree(home, ignore_errors=True)
    _run(
        installer,
        "create",
        "-y",
        "-q",
        "-p",
        home,
        "--override-channels",
        "-c",
        "conda-forge",
        "python=2.7",
        "pip",
    )
    _run(home / "bin" / "python", "-m", "pip", "install", "--quiet", SUITE)
    return wstest


def _run(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise click.ClickException(f"`{' '.join(map(str, command))}` failed:\n{done.stdout[-2000:]}")
