"""The examples in the docs, for tests that keep them true."""

import re
from pathlib import Path


def page(name):
    return (Path(__file__).parents[3] / "docs" / name).read_text(encoding="utf-8")


def example(name, language):
    """A page's first code block in that language."""
    return re.search(f"```{language}\n(.*?)```", page(name), re.DOTALL)[1]
