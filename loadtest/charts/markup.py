"""Builds HTML and SVG elements in which text stays text."""

from html import escape


class Markup(str):
    """A string that is already HTML or SVG."""


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """An element. In an attribute's name `_` stands for `-`, and is dropped at the end (`class_`)."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(_attribute(value))}"'
        for key, value in attributes.items()
    )
    inner = "".join(child if isinstance(child, Markup) else escape(str(child)) for child in children)
    return Markup(f"<{name}{written}>{inner}</{name}>")


def _attribute(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else str(value)
