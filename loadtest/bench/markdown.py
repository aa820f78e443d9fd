"""Tables, and the marked place in a document where the results go."""

from collections.abc import Iterable, Sequence

from moguls.loadtest.plan import CannotRun

_BEGIN, _END = "<!-- bench:begin -->", "<!-- bench:end -->"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def with_results(document: str, results: str) -> str:
    before, _, rest = document.partition(_BEGIN)
    _, ended, after = rest.partition(_END)
    if not ended:
        raise CannotRun(f"The document needs the lines {_BEGIN} and {_END}, for the results to go between.")
    return f"{before}{_BEGIN}\n{results}\n{_END}{after}"
