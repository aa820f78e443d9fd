"""All output. Text from outside goes through `plain`, so it is never markup and never an escape."""

import re

from rich.console import Console, RenderableType
from rich.text import Text

from moguls.engine.unsafe_text import printable


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def swatch(colour: str | None) -> Text:
    return Text("■ ", colour if colour and re.fullmatch("#[0-9a-fA-F]{6}", colour) else "")


def money(amount: int) -> str:
    return f"${amount:,}"


class Screen:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._prompt: Text | None = None

    def show(self, content: RenderableType) -> None:
        """Print above the prompt, if one is open."""
        if self._prompt:
            self._console.print()
        self._console.print(content)
        if self._prompt:
            self._console.print(self._prompt, end="")

    def tell(self, text: str, style: str = "") -> None:
        self.show(plain(text, style))

    def mute(self, muted: bool = True) -> None:
        self._console.quiet = muted

    def open_prompt(self, question: str) -> None:
        self._prompt = plain(f"{question} > ", "bold")
        self._console.print(self._prompt, end="")

    def close_prompt(self, echo: str | None) -> None:
        """`echo` finishes the prompt's line; None if the terminal has already done so."""
        self._prompt = None
        if echo is not None:
            self._console.print(plain(echo))
