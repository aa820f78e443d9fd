import json
from datetime import UTC, datetime, timedelta

from click.testing import CliRunner

from moguls.server.cli import main


def moguls(*arguments, piped=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=piped, catch_exceptions=False)


def line(second, event, level="info", **fields):
    at = datetime(2030, 1, 1, 12, tzinfo=UTC) + timedelta(seconds=second)
    return json.dumps({"timestamp": f"{at:%Y-%m-%dT%H:%M:%S.%f}Z", "level": level, "event": event, **fields})


def as_written(*captured):
    """What the default level keeps of some worlds' logs, with a second between the lines."""
    lines = [dict(each) for logs in captured for each in logs if each["log_level"] != "debug"]
    return "\n".join(line(second, level=each.pop("log_level"), **each) for second, each in enumerate(lines))
