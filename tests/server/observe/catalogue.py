"""The log's events as docs/logs.md has them, and as the source has them: `{event: (levels, fields)}`."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[3]
LEVELS = {"debug": "debug", "info": "info", "warning": "warning", "error": "error", "exception": "error"}
# What each `**` in a call to the log stands for.
SPREADS = {
    r".*log_fields\(\).*|who|table\.who\(member\)": {"conn", "player"},
    r"times": {"seconds", "queue_s", "commit_s"},
    r"self\.who\(\)": {"conn", "player", "table"},
    r"addressees": {"conn", "player", "table", "receivers", "conns", "players"},
    r"content": {"type", "body"},
    r"mark": {"scenario"},
    r"ending": {"code", "cause"},
    r"context|self\._position\(\)": {"table", "seq"},
}


def documented():
    rows = re.findall(r"(?m)^\| `([a-z]+\.[a-z_]+)` \|(.*?)\|(.*?)\|", (ROOT / "docs/logs.md").read_text())
    return {
        event: (set(re.findall(r"\w+", levels)), set(re.findall(r"`(\w+)`", fields)))
        for event, levels, fields in rows
    }


def in_the_source():
    found = {}
    for path in (ROOT / "server").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text())):
            if isinstance(call, ast.Call) and call.args and (levels := _levels(call)):
                assert isinstance(call.args[0], ast.Constant), (
                    f"{path}:{call.lineno}: the event is no literal"
                )
                known_levels, known_fields = found.setdefault(call.args[0].value, (set(), set()))
                known_levels |= levels
                known_fields |= _fields(call)
    return found


def _levels(call):
    """None for a call that logs nothing."""
    called = ast.unparse(call.func)
    if called in ("table.log", "self.log"):
        return {call.args[1].value if len(call.args) > 1 else "info"}
    if called == "log":  # The level is chosen as it runs.
        return {"warning", "error"}
    logger, _, method = called.rpartition(".")
    return {LEVELS[method]} if method in LEVELS and "log" in logger else None


def _fields(call):
    called = ast.unparse(call.func)
    fields = {"table", "seq"} if called in ("table.log", "self.log") else set()
    for keyword in call.keywords:
        if keyword.arg is None:
            spread = ast.unparse(keyword.value)
            known = [names for pattern, names in SPREADS.items() if re.fullmatch(pattern, spread)]
            assert known, f"say in SPREADS which fields **{spread} has"
            fields |= known[0]
        else:
            fields.add("exception" if keyword.arg == "exc_info" else keyword.arg)
    return fields | ({"exception"} if called.endswith(".exception") else set())
