"""JSON by json's own scanner and encoder. Importing `json` loads `re` and `enum`, which slow every start."""

from __future__ import annotations

from _json import encode_basestring_ascii, make_encoder, make_scanner

from guardsh.system.hints import Any


class _Decoder:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_int, parse_float, parse_constant = int, float, float


def loads(text: str) -> Any:
    text = text.strip(" \t\r\n")
    try:
        value, end = make_scanner(_Decoder)(text, 0)  # type: ignore[arg-type]
    except (StopIteration, SystemError):  # the scanner cannot raise its own error until `json` is imported
        end = -1
    if end != len(text):
        raise ValueError("it is not valid JSON")
    return value


def _unknown(value: object) -> None:
    raise TypeError(f"JSON has no {type(value).__name__}")


_encode = make_encoder(None, _unknown, encode_basestring_ascii, None, ": ", ", ", False, False, True)


def dumps(value: object) -> str:
    return "".join(_encode(value, 0))
