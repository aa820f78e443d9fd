"""JSON Merge Patch (RFC 7396), for documents whose root is a map."""

from collections.abc import Mapping
from typing import Any

Patch = dict[str, Any]


def merge(target: Any, patch: Mapping[str, Any]) -> None:
    """Apply `patch` to the dict `target` in place. No dict of the patch ends up in the target.

    Lists are shared: a merge patch replaces them whole, so they are never changed in place.
    """
    for key, value in patch.items():
        if value is None:
            target.pop(key, None)
        elif isinstance(value, dict):
            inner = target.get(key)
            if not isinstance(inner, dict):
                inner = target[key] = {}
            merge(inner, value)
        else:
            target[key] = value
