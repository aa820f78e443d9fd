"""Installs what the contenders run on, under `.tools/bench`, unless it is there already."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import click

from moguls.loadtest.plan import CannotRun

ROOT = Path(__file__).resolve().parents[2]
PEERS = Path(__file__).resolve().parent / "peers"
RELEASED = "73bb5d3"

_TOOLS = ROOT / ".tools" / "bench"
_CURRENT_PYTHON, _CURRENT_NODE = "3.15", "26"
_OLDEST_NODE = 22  # For Colyseus.


class Python(NamedTuple):
    """An interpreter with Moguls installed: the working tree, or else `commit`."""

    executable: Path
    version: str
    from_conda: bool = False
    commit: str | None = None

    @property
    def name(self) -> str:
        return f"Python {self.version}{' from conda-forge' if self.from_conda else ''}"


def own_python() -> Python:
    return Python(Path(sys.executable), sys.version.split()[0])


def current_python() -> Python:
    """conda-forge builds it with profile-guided optimisation."""
    if not has_micromamba():
        raise CannotRun("Fetching a current Python needs micromamba. Install it, or use --python own.")
    base = _from_conda("python", _CURRENT_PYTHON) / "python"
    version = _run(base, "--version").split()[1]
    folder = _TOOLS / f"working-tree-{version}"
    if not _is_installed(folder, recipe := _digest(ROOT / "pyproject.toml")):
        with _installing(folder, recipe, f"Moguls on Python {version}"):
            _pip_install(base, folder, "--editable", ROOT)
    return Python(folder / "bin" / "python", version, from_conda=True)


def find_commit(revision: str) -> str:
    try:
        return _run("git", "rev-parse", "--short", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except CannotRun as error:
        raise CannotRun(
            f"Git cannot find the commit {revision!r} in {ROOT}. If this clone is shallow, run "
            "`git fetch --unshallow`. You can also choose another commit with --against."
        ) from error


def with_commit(python: Python, commit: str) -> Python:
    folder = _TOOLS / f"{commit}-{python.version}{'-conda' if python.from_conda else ''}"
    if not _is_installed(folder, commit):
        what = f"commit {commit} on Python {python.version}"
        with _installing(folder, commit, what), tempfile.TemporaryDirectory() as scratch:
            _run("git", "archive", "--output", source := Path(scratch, "moguls.tar"), commit)
            _pip_install(python.executable, folder, source)
    return python._replace(executable=folder / "bin" / "python", commit=commit)


def node_with_peers() -> Path:
    """A current Node.js if there is micromamba to fetch it, and otherwise the machine's own."""
    if has_micromamba():
        node = _from_conda("nodejs", _CURRENT_NODE) / "node"
    elif (found := shutil.which("node")) and int(node_version(Path(found)).split(".")[0]) >= _OLDEST_NODE:
        node = Path(found)
    else:
        raise CannotRun(
            f"The peers need Node.js {_OLDEST_NODE} or later. Install it, or micromamba to fetch it."
        )
    if not _is_installed(folder := PEERS / "node_modules", recipe := _digest(PEERS / "package-lock.json")):
        with _installing(folder, recipe, "the peers"):
            _run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=PEERS, first=node.parent)
    return node


def node_version(node: Path) -> str:
    return _run(node, "--version").removeprefix("v")


def workerd(node: Path) -> str:
    """The program itself. The package's command is a script that would start it as a child."""
    return _run(node, "--print", "require('workerd').default", cwd=PEERS)


def has_micromamba() -> bool:
    return shutil.which("micromamba") is not None


def _from_conda(package: str, version: str) -> Path:
    """The folder of its programs."""
    folder, spec = _TOOLS / f"{package}-{version}", f"{package}={version}"
    if not _is_installed(folder, spec):
        with _installing(folder, spec, f"{package} {version} from conda-forge"):
            _run("micromamba", "create", "--yes", "--prefix", folder, "--channel", "conda-forge", spec)
    return folder / "bin"


def _pip_install(base: Path, folder: Path, *what: str | Path) -> None:
    _run(base, "-m", "venv", folder)
    _run(folder / "bin" / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *what)


def _is_installed(folder: Path, recipe: str) -> bool:
    stamp = folder / ".installed"
    return stamp.exists() and stamp.read_text() == recipe


@contextmanager
def _installing(folder: Path, recipe: str, what: str) -> Iterator[None]:
    """The stamp is written last, so an interrupted install is done again."""
    click.echo(f"Installing {what} in {folder}.", err=True)
    shutil.rmtree(folder, ignore_errors=True)
    yield
    (folder / ".installed").write_text(recipe)


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _run(*command: str | Path, cwd: Path = ROOT, first: Path | None = None) -> str:
    """`first` goes before the other folders of the PATH."""
    variables = {**os.environ, "PATH": f"{first}{os.pathsep}{os.environ.get('PATH', '')}"} if first else None
    try:
        done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)
    except OSError as error:
        raise CannotRun(f"Cannot run {command[0]}: {error.strerror}.") from error
    if done.returncode:
        raise CannotRun(f"`{' '.join(map(str, command))}` failed: {done.stderr.strip()}")
    return done.stdout.strip()
