"""The characters that could steer a terminal, forge a line or make text pose as something else.

Names, chat and boards may not hold them. Other text that is not ours is shown without them.
Stored names and boards have passed this rule, so it cannot grow.
"""

import re

# Each is the inside of a character class, spelled so that JSON Schema can use it too.
CONTROLS_AND_LINE_BREAKS = r"\x00-\x1f\x7f-\x9f\u2028\u2029"
DIRECTION_OVERRIDES = r"\u202a-\u202e\u2066-\u2069"
SURROGATES = r"\ud800-\udfff"

UNSAFE = re.compile(f"[{CONTROLS_AND_LINE_BREAKS}{DIRECTION_OVERRIDES}{SURROGATES}]")


def printable(text: str) -> str:
    """`text` for a player to read, with the replacement character for each unsafe one."""
    return UNSAFE.sub("\ufffd", text)


def escaped(text: str) -> str:
    """`text` for a log or a report, with each unsafe character written as JSON's escape for it."""
    return UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
