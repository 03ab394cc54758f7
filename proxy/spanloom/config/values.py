"""Turns YAML nodes into typed options, and says exactly where a mistake is.

A scalar is read as the type that its key wants, so `no`, `0123` and `1e5` stay text where text is wanted.
"""

import difflib
import logging
import os
import re
import types
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from spanloom_processors.options import ByteSize, Duration

_log = logging.getLogger(__name__)
_REFERENCE = re.compile(r"\$\$|\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}|(\$\{)")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULL = "tag:yaml.org,2002:null"
EMPTY = ScalarNode(_NULL, "")

# Likely guesses that spelling alone would lead astray, or nowhere.
_SYNONYMS = {
    "url": "endpoint",
    "threshold": "times",
    "count": "times",
    "max_age": "history_age",
    "max_size": "history_size",
}
_TOKENS = "tokens go under `service.auth.tokens`"
_ELSEWHERE = {
    **dict.fromkeys(("auth", "tokens", "extensions"), _TOKENS),
    **{key: f"it belongs at `service.{key}`" for key in ("admin", "pipelines", "storage")},
    "retention": "it belongs at `service.storage.retention`",
    "batch": "exporters batch by themselves, as their `sending_queue.batch` says",
}


class Mistake(Exception):
    def __init__(self, path: str, node: Node | None, message: str) -> None:
        super().__init__(f"{path}: {message}" if path else message)
        self.line = node.start_mark.line + 1 if node and node.start_mark else None


def nearest(word: str, valid: Iterable[str]) -> str:
    choices = sorted(valid)
    if not choices:
        return "there is none to choose from"
    word, listed = word.lower(), f"Valid: {', '.join(choices)}"
    if word in _ELSEWHERE and word not in choices:
        return f"{_ELSEWHERE[word]}. {listed}"
    meant = _SYNONYMS[word] if _SYNONYMS.get(word) in choices else word
    close = difflib.get_close_matches(meant, choices, 1, 0.5)
    return f"did you mean `{close[0]}`? {listed}" if close else listed


def entries(node: Node, path: str, valid: Iterable[str] | None = None) -> dict[str, tuple[Node, Node]]:
    """A mapping's key and value nodes, by key. An empty value is an empty mapping."""
    if node.tag == _NULL:
        return {}
    if not isinstance(node, MappingNode):
        raise Mistake(path, node, "expected keys and values here")
    own = [key.value for key, _ in node.value if isinstance(key, ScalarNode)]
    for key, _ in node.value:
        if not isinstance(key, ScalarNode):
            raise Mistake(path, key, "a key must be plain text")
        if own.count(key.value) > 1:
            raise Mistake(path, key, f"the key `{key.value}` is there twice")
    merged = MappingNode(node.tag, list(node.value))
    yaml.SafeLoader("").flatten_mapping(merged)  # `<<: *anchor`
    found = {key.value: (key, value) for key, value in merged.value}
    for name, (key, _) in found.items():
        if valid is not None and name not in valid:
            raise Mistake(f"{path}.{name}".lstrip("."), key, f"unknown key; {nearest(name, valid)}")
    return found


def _expand(node: ScalarNode, path: str) -> str:
    def value(match: re.Match[str]) -> str:
        name, default, malformed = match.groups()
        if malformed:
            raise Mistake(path, node, "write ${env:NAME} or ${env:NAME:-default}, and $$ for a dollar sign")
        if name is None:
            return "$"
        if name not in os.environ and default is None:
            _log.warning("%s: the environment variable %s is not set", path, name)
        return os.environ.get(name, default or "")

    return _REFERENCE.sub(value, node.value)


def read(node: Node, kind: Any, path: str) -> Any:
    origin, args = get_origin(kind), get_args(kind)
    if origin is Annotated:
        value = read(node, args[0], path)
        least = next((meta.ge for meta in args[1:] if meta.ge is not None), None)
        if least is not None and value is not None and value < least:
            raise Mistake(path, node, f"must be at least {least}")
        return value
    if origin in (Union, types.UnionType):
        choices = [arg for arg in args if arg is not types.NoneType]
        fitting = [arg for arg in choices if _is_scalar(arg) == isinstance(node, ScalarNode)]
        return read(node, (fitting or choices)[0], path)
    if _is_scalar(kind):
        if not isinstance(node, ScalarNode):
            raise Mistake(path, node, "expected a single value here")
        try:
            return _scalar("" if node.tag == _NULL else _expand(node, path), kind)
        except ValueError as error:
            raise Mistake(path, node, str(error)) from None
    if isinstance(node, ScalarNode) and node.value.startswith("${"):  # a list or map from the environment
        node = yaml.compose(_expand(node, path), yaml.SafeLoader) or EMPTY
    if origin is dict:
        found = entries(node, path, get_args(args[0]) or None)
        return {name: read(value, args[1], f"{path}.{name}") for name, (_, value) in found.items()}
    if origin is None:
        return _options(node, kind, path)
    if node.tag != _NULL and not isinstance(node, SequenceNode):
        raise Mistake(path, node, "expected a list here, like [a, b]")
    items = node.value if isinstance(node, SequenceNode) else ()
    return origin(read(item, args[0], f"{path}[{at}]") for at, item in enumerate(items))


def _is_scalar(kind: Any) -> bool:
    return get_origin(kind) is Literal or kind in (str, int, float, bool, Duration, ByteSize)


def _takes_empty(kind: Any) -> bool:
    """Whether an empty value means something: `grpc:` turns a section on, where `settle:` is just unset."""
    if get_origin(kind) in (Annotated, Union, types.UnionType):
        return _takes_empty(get_args(kind)[0])
    return not _is_scalar(kind)


def _options(node: Node, kind: type[msgspec.Struct], path: str) -> Any:
    fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
    values = {
        fields[name].name: read(value, fields[name].type, f"{path}.{name}")
        for name, (_, value) in entries(node, path, fields).items()
        if value.tag != _NULL or _takes_empty(fields[name].type)
    }
    for name, field in fields.items():
        if field.required and field.name not in values:
            raise Mistake(path, node, f"the key `{name}` is required")
    try:
        return kind(**values)
    except ValueError as error:
        raise Mistake(path, node, str(error)) from None


def _scalar(text: str, kind: Any) -> Any:
    if kind is str:
        return text
    if kind is Duration or kind is ByteSize:
        return kind.parse(text)
    word = text.strip().lower()
    if kind is bool:
        if word not in _BOOLEANS:
            raise ValueError(f"{text!r} is not true or false")
        return _BOOLEANS[word]
    if get_origin(kind) is Literal:
        choices = {str(choice).lower(): choice for choice in get_args(kind)}
        if word not in choices:
            raise ValueError(f"{text!r} is not a choice; {nearest(word, choices)}")
        return choices[word]
    if not re.fullmatch(
        r"[-+]?\d[\d_]*" if kind is int else r"[-+]?(\d[\d_]*\.?\d*|\.\d+)(e[-+]?\d+)?", word
    ):
        raise ValueError(f"{text!r} is not a {'whole ' if kind is int else ''}number")
    return kind(word)
