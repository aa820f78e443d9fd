"""Changing one place in a JSON document."""

import json
import re

REMOVE = object()


def edited(document, place, value):
    """A copy with `value` at a place such as `squares[3].rent`. A function is given the old value."""
    copy = parent = json.loads(json.dumps(document))
    *steps, last = [int(index) if index else key for index, key in re.findall(r"\[(-?\d+)\]|([^.[]+)", place)]
    for step in steps:
        parent = parent[step]
    if value is REMOVE:
        del parent[last]
    else:
        parent[last] = value(parent[last]) if callable(value) else value
    return copy


def places(value, place=""):
    """Every place in a document, with what is there."""
    if isinstance(value, dict):
        inner = {f"{place}.{key}".lstrip("."): each for key, each in value.items()}
    else:
        inner = {f"{place}[{i}]": each for i, each in enumerate(value)} if isinstance(value, list) else {}
    for path, each in inner.items():
        yield path, each
        yield from places(each, path)
