"""JSON files that people edit by hand: read generously, and refused with the place and the cause."""

import difflib
import json
import re
from collections.abc import Callable, Collection
from functools import cache, lru_cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from moguls.engine.unsafe_text import SURROGATES, printable

T = TypeVar("T")

_MAX_MESSAGE = 400
_MAX_FIELDS = 200
_BYTES_PER_OBJECT = 32  # An object costs far more memory than its two braces, so their number is limited too.
_shape: Callable[[Any], inspect.Type] = cache(inspect.type_info)


class BadFile(ValueError):
    """A board or record is wrong. `place` is a line and column, or a path such as `squares[3].price`."""

    def __init__(self, place: str, cause: str) -> None:
        super().__init__(place, cause)
        self.place = place
        self.cause = cause

    def __str__(self) -> str:
        text = printable(f"{self.place}: {self.cause}" if self.place else self.cause)
        return text if len(text) <= _MAX_MESSAGE else text[:_MAX_MESSAGE] + "..."

    def within(self, outer: str) -> "BadFile":
        """The same fault, in a document that is the field `outer` of another."""
        return BadFile(_join(outer, self.place), self.cause)


class OutOfRange(BadFile):
    """A whole number stands where one should, but it is too small or too large."""


def read_json(data: bytes, max_bytes: int) -> Any:
    """Parse a file's bytes, or raise `BadFile`."""
    if len(data) > max_bytes:
        raise BadFile("", f"the file is larger than the limit of {max_bytes // 2**20} MB")
    try:
        return json.loads(data, cls=_LimitedDecoder, max_objects=max_bytes // _BYTES_PER_OBJECT)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        raise BadFile(f"line {line}", "this is not UTF-8 or UTF-16 text; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise BadFile("", "the file is empty") from None
        cause = error.msg.removesuffix(" at").removesuffix(" starting")  # The place is given in front.
        raise BadFile(f"line {error.lineno}, column {error.colno}", f"not valid JSON ({cause})") from None
    except RecursionError:
        raise BadFile("", "lists or objects are nested too deeply") from None
    except BadFile:
        raise
    except ValueError:
        raise BadFile("", "a number has too many digits") from None


class _LimitedDecoder(json.JSONDecoder):
    """Counts brackets in the decoded text: in UTF-16, their bytes are also part of other characters."""

    def __init__(self, max_objects: int) -> None:
        super().__init__(object_pairs_hook=_object)
        self._max_objects = max_objects

    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        if max(s.count("{"), s.count("[")) > self._max_objects:
            raise BadFile("", f"the file has more than the limit of {self._max_objects:,} objects or lists")
        return super().raw_decode(s, idx)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(pairs) > _MAX_FIELDS:
        raise BadFile("", f'the object that begins with "{pairs[0][0]}" has more than {_MAX_FIELDS} fields')
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise BadFile("", f'"{key}" is given twice in the object that begins with "{pairs[0][0]}"')
        found[key] = value
    return found


def convert(value: Any, kind: type[T], place: str = "") -> T:
    """Check a JSON value against a type. Names of fields and fixed words may be in any letter case.

    An unknown field is ignored, unless it looks like a slip for a known one that is missing.
    """
    try:
        return msgspec.convert(_tidy(value, _shape(kind), place), kind)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).rpartition(" - at `$")
        if not cause:
            cause, path = path, ""
        fault = OutOfRange if re.match("Expected `int` [<>]", cause) else BadFile
        raise fault(_join(place, path.rstrip("`").lstrip(".")), cause[0].lower() + cause[1:]) from None


def _join(outer: str, inner: str) -> str:
    return f"{outer}.{inner}" if outer and inner and inner[0] != "[" else outer + inner


def _tidy(value: Any, shape: inspect.Type, place: str) -> Any:
    match shape, value:
        case inspect.StructType() as struct, dict():
            return _tidy_struct(value, [struct], place)
        case inspect.UnionType(types=options), dict() if isinstance(options[0], inspect.StructType):
            return _tidy_struct(value, [s for s in options if isinstance(s, inspect.StructType)], place)
        case inspect.UnionType(types=options), _ if value is not None:
            return _tidy(value, options[0], place)
        case inspect.CollectionType(max_length=int(most)), list() if len(value) > most:
            raise BadFile(place, f"there are {len(value)}, and the limit is {most}")
        case inspect.CollectionType(item_type=item), list():
            return [_tidy(each, item, f"{place}[{index}]") for index, each in enumerate(value)]
        case inspect.TupleType(item_types=items), list() if len(items) == len(value):
            return [_tidy(each, items[index], f"{place}[{index}]") for index, each in enumerate(value)]
        case inspect.IntType() | inspect.LiteralType(), float() if value.is_integer():
            return _tidy(int(value), shape, place)
        case inspect.LiteralType(values=words), _:
            return _word(value, words, place)
        case inspect.DictType(value_type=item), dict():
            return {printable(key): _tidy(each, item, _join(place, key)) for key, each in value.items()}
        case inspect.AnyType(), _:
            return value
        case _, str() if re.search(f"[{SURROGATES}]", value):
            raise BadFile(place, "the text has half of a Unicode surrogate pair")
    return value


def _word(given: object, words: Collection[object], place: str) -> str | int:
    if not isinstance(given, str | int):
        shown = "something else"
    elif (word := given.strip().lower() if isinstance(given, str) else given) in words:
        return word
    else:
        shown = json.dumps(given, ensure_ascii=False)[:40]
    choice = "one of " if len(words) > 1 else ""
    raise BadFile(place, f"expected {choice}{', '.join(map(str, words))}; got {shown}")


@lru_cache(maxsize=1024)
def _meant(key: str, missing: tuple[str, ...]) -> str | None:
    return next(iter(difflib.get_close_matches(key, missing, n=1, cutoff=0.8)), None)


def _tidy_struct(value: dict[str, Any], options: list[inspect.StructType], place: str) -> dict[str, Any]:
    given = {printable(key).lower(): each for key, each in value.items()}
    if len(given) < len(value):
        raise BadFile(place, "a field is given twice, in different letter case")
    struct, tidy = options[0], {}
    if (tag := struct.tag_field) is not None:
        if tag not in given:
            raise BadFile(place, f"object missing required field `{tag}`")
        by_tag = {option.tag: option for option in options}
        tidy[tag] = _word(given.pop(tag), by_tag, _join(place, tag))
        struct = by_tag[tidy[tag]]
    missing = []
    for field in struct.fields:
        name = field.encode_name
        if name in given:
            tidy[name] = _tidy(given.pop(name), field.type, _join(place, name))
        else:
            missing.append(name)
    for key in given if missing else ():
        if meant := _meant(key[:40], tuple(missing)):
            raise BadFile(_join(place, key), f"unknown field; did you mean `{meant}`?")
    return tidy
