"""Asking the player things. A few commands work at every prompt."""

from collections.abc import Callable, Mapping

from rich.text import Text

from moguls.protocol import Client, Refusal
from moguls.server.terminal.keyboard import Keyboard, Quit
from moguls.server.terminal.narrator import Narrator
from moguls.server.terminal.scene import Scene
from moguls.server.terminal.screen import Screen
from moguls.server.terminal.words import explain

HELP = """\
Answer with a choice's number or its word. Enter takes the one in [brackets].
At any time:
  board      every square, with its owner and buildings
  players    everyone's cash and worth
  say TEXT   chat
  back       drop a half-made choice
  quit       leave, which resigns a running game"""


class Back(Exception):
    """The player has dropped a half-made choice."""


class Dialogue:
    def __init__(self, client: Client, screen: Screen, keyboard: Keyboard, narrator: Narrator) -> None:
        self.client = client
        self.screen = screen
        self.keyboard = keyboard
        self._narrator = narrator

    @property
    def scene(self) -> Scene | None:
        game, table, board = self.client.game, self.client.table, self._narrator.board
        counter = self._narrator.counters.standing
        return Scene(game, table.seats, board, counter) if game and table and board else None

    async def ask(self, question: str | None) -> str:
        """The next line that is no command, in lower case. Without a question no prompt is shown."""
        while True:
            line = await self._read(question)
            word, _, rest = line.partition(" ")
            if not await self._run_command(word.lower(), rest):
                return line.lower()

    async def text(self, question: str) -> str:
        """Words as typed. Only a lone word is a command, so that "quit stalling" resigns nobody."""
        while True:
            line = await self._read(question)
            if not await self._run_command(line.lower(), ""):
                return line

    async def pick(self, question: str, options: Mapping[int, Text]) -> int:
        """One of the numbered options; Enter takes the first."""
        self.list_options(options)
        [number] = await self.numbers(
            question,
            [next(iter(options))],
            lambda given: len(given) == 1 and given[0] in options,
            "Type one of the numbers above, or `back`.",
        )
        return number

    def list_options(self, options: Mapping[int, Text]) -> None:
        for number, label in options.items():
            self.screen.show(Text.assemble((f"{number:>4} ", "bold"), label))

    async def numbers(
        self, question: str, default: list[int], suits: Callable[[list[int]], bool], hint: str
    ) -> list[int]:
        """Enter takes `default`, and the word `none` is no number at all."""
        shown = " ".join(map(str, default)) or "none"
        while True:
            line = await self.ask(f"{question} [{shown}]") or shown
            words = [] if line == "none" else line.split()
            given = [number for word in words for number in _numbers_in(word)]
            if all(map(_numbers_in, words)) and suits(given):
                return given
            self.screen.tell(hint, "red")

    async def _read(self, question: str | None) -> str:
        if question is None:
            return await self.keyboard.line()
        self.screen.open_prompt(question)
        echo: str | None = ""
        try:
            line = await self.keyboard.line()
            echo = None if self.keyboard.is_live else line
            return line
        finally:
            self.screen.close_prompt(echo)

    async def _run_command(self, word: str, rest: str) -> bool:
        match word:
            case "quit" | "exit" | "resign":
                raise Quit
            case "back":
                raise Back
            case "help" | "?":
                self.screen.show(Text(HELP))
            case "board" | "players":
                if scene := self.scene:
                    self.screen.show(scene.board_table() if word == "board" else scene.players_table())
                else:
                    self.screen.tell("The game has not started yet.", "red")
            case "say":
                try:
                    await self.client.say(rest)
                except Refusal as refusal:
                    self.screen.tell(explain(refusal, "Type up to 300 characters after `say`."), "red")
            case _:
                return False
        return True


def _numbers_in(word: str) -> list[int]:
    """Reads "$1,200" as one sum and "1,3" as two squares; empty if the word is neither."""
    parts = word.removeprefix("$").strip(",").split(",")
    if not all(part.isdecimal() and len(part) <= 10 for part in parts):
        return []
    if all(len(part) == 3 for part in parts[1:]):
        return [int("".join(parts[:4]))]
    return [int(part) for part in parts]
