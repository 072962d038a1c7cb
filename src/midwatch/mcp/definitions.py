"""A server's tools, made into definitions that every model provider accepts."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any

from midwatch.text import map_text, storable

MAX_NAME_CHARACTERS = 64
MAX_DESCRIPTION_CHARACTERS = 4000
MAX_SCHEMA_CHARACTERS = 60_000
MAX_SCHEMA_NODES = 5000
MAX_DEPTH = 12

_TYPES = {"string", "number", "integer", "boolean", "array", "object", "null"}
_MISSPELT_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array"}
_MISSPELT_TYPES |= {"dict": "object"}
# The rest only refines what the server checks anyway, and some provider refuses each of them.
_KEPT: dict[str, Any] = {
    **dict.fromkeys(("description", "pattern", "format"), str),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), int | float),
    **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), int),
    "enum": list,
    "default": str | int | float | list | dict,
}
_LEGAL_PARAMETER = re.compile(r"[A-Za-z0-9_.-]{1,64}")


class BeyondRepair(ValueError):
    pass


@dataclass(frozen=True)
class Definition:
    name: str
    description: str
    read_only: bool
    parameters: dict[str, Any] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    problem: str = ""


def definition_of(listed: dict[str, Any]) -> Definition:
    """From a tool as the server listed it. Only its name is known to be well formed."""
    name, hints = storable(listed["name"]), listed.get("annotations")
    words = next(
        (each for each in (listed.get("description"), listed.get("title")) if each and isinstance(each, str)), name
    )
    description = storable(words[:MAX_DESCRIPTION_CHARACTERS])
    read_only = isinstance(hints, dict) and hints.get("readOnlyHint") is True
    try:
        return Definition(name, description, read_only, *_parameters(listed.get("inputSchema") or {}))
    except BeyondRepair as problem:
        return Definition(name, description, read_only, problem=str(problem))


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9-]+", "_", text).strip("_")


def alias_of(server_id: str, server_name: str, tool_name: str, *, plain: bool = True) -> str:
    """The same every time. It ends in a digest unless the tool's name fits as it is."""
    server = slug(server_name) or "server"
    whole = f"mcp__{server}__{tool_name}"
    if plain and len(whole) <= MAX_NAME_CHARACTERS and re.fullmatch(r"[A-Za-z0-9_-]+", tool_name):
        return whole
    digest = hashlib.sha256(f"{server_id}/{tool_name}".encode()).hexdigest()[:8]
    return f"{f'mcp__{server[:16]}__{slug(tool_name)}'[: MAX_NAME_CHARACTERS - 9]}_{digest}"


def _parameters(given: Any) -> tuple[dict[str, Any], dict[str, str]]:
    if not isinstance(given, dict):
        raise BeyondRepair("its input schema is not a JSON object")
    schema = _Repair(given).of(given, ())
    kinds = schema.get("type", "object")
    if "object" not in ([kinds] if isinstance(kinds, str) else kinds):
        raise BeyondRepair(f"its input schema describes a value of the type {kinds}, and not named arguments")
    # Providers take no alternatives at the top, so their parameters are all offered, as optional.
    properties = {name: each for one in schema.get("anyOf", ()) for name, each in one.get("properties", {}).items()}
    properties |= schema.get("properties", {})
    names: dict[str, str] = {}
    for name in properties:
        names[name] = name if _LEGAL_PARAMETER.fullmatch(name) else slug(name)[:50] or "parameter"
        if names[name] != name and (names[name] in properties or list(names.values()).count(names[name]) > 1):
            names[name] += f"_{len(names)}"
    top: dict[str, Any] = {"type": "object", "properties": {names[name]: each for name, each in properties.items()}}
    if required := [names[name] for name in schema.get("required", ())]:
        top["required"] = required
    try:
        too_long = len(json.dumps(top, allow_nan=False)) > MAX_SCHEMA_CHARACTERS
    except ValueError:
        raise BeyondRepair("its input schema holds a number that JSON doesn't have") from None
    if too_long:
        raise BeyondRepair(f"its input schema is over {MAX_SCHEMA_CHARACTERS:,} characters")
    return map_text(top, storable), {alias: name for name, alias in names.items() if alias != name}


class _Repair:
    def __init__(self, root: dict[str, Any]) -> None:
        self._root = root
        self._nodes = 0

    def of(self, given: Any, above: tuple[str, ...]) -> dict[str, Any]:
        """`above` has an entry for each level: the reference that led there, or a blank."""
        self._nodes += 1
        if self._nodes > MAX_SCHEMA_NODES:
            raise BeyondRepair(f"its input schema has over {MAX_SCHEMA_NODES:,} parts")
        given = {"type": given} if isinstance(given, str) else given
        if not isinstance(given, dict) or len(above) > 2 * MAX_DEPTH:
            return {}
        schema: dict[str, Any] = {}
        if isinstance(reference := given.get("$ref"), str):
            schema = {"type": "object"} if reference in above else self.of(self._at(reference), (*above, reference))
        for part in [*(self.of(each, (*above, "")) for each in _list(given.get("allOf"))), self._own(given, above)]:
            joined = {"properties": schema.get("properties", {}) | part.get("properties", {})}
            joined["required"] = [*schema.get("required", ()), *part.get("required", ())]
            schema |= part | {key: value for key, value in joined.items() if value}
        return _completed(schema)

    def _own(self, given: dict[str, Any], above: tuple[str, ...]) -> dict[str, Any]:
        below = (*above, "")
        schema = {key: given[key] for key, kind in _KEPT.items() if _is_of(given.get(key), kind, key)}
        if "const" in given:
            schema["enum"] = [given["const"]]
        written = [each.lower() for each in _list(given.get("type"), or_one=True) if isinstance(each, str)]
        written += ["null"] if written and given.get("nullable") is True else []
        if kinds := list(
            dict.fromkeys(kind for each in written if (kind := _MISSPELT_TYPES.get(each, each)) in _TYPES)
        ):
            schema["type"] = kinds[0] if len(kinds) == 1 else kinds
        schema["required"] = [name for name in _list(given.get("required")) if isinstance(name, str)]
        if isinstance(properties := given.get("properties"), dict):
            schema["properties"] = {name: self.of(each, below) for name, each in properties.items()}
            flagged = (
                name for name, each in properties.items() if isinstance(each, dict) and each.get("required") is True
            )
            schema["required"] += flagged
        if isinstance(given.get("additionalProperties"), dict):
            schema["additionalProperties"] = self.of(given["additionalProperties"], below)
        items = [*_list(given.get("prefixItems")), *_list(given.get("items") or None, or_one=True)]
        if kinds_of_items := [self.of(each, below) for each in items]:
            schema["items"] = kinds_of_items[0] if len(kinds_of_items) == 1 else {"anyOf": kinds_of_items}
        if choices := [self.of(each, below) for each in [*_list(given.get("anyOf")), *_list(given.get("oneOf"))]]:
            schema["anyOf"] = choices
        return schema

    def _at(self, reference: str) -> Any:
        """Nothing, for one that leads nowhere or to another document."""
        node: Any = self._root if reference.startswith("#") else None
        for step in reference.split("/")[1:]:
            node = node.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
        return node


def _completed(schema: dict[str, Any]) -> dict[str, Any]:
    if "properties" in schema:
        schema.setdefault("type", "object")
    if "items" in schema:
        schema.setdefault("type", "array")
    if "array" in _list(schema.get("type"), or_one=True):
        schema.setdefault("items", {})
    required = [name for name in dict.fromkeys(schema.pop("required", ())) if name in schema.get("properties", {})]
    return schema | ({"required": required} if required else {})


def _is_of(value: Any, kind: Any, key: str) -> bool:
    """An old schema's `exclusiveMinimum` is a boolean, which Python takes for a number."""
    return isinstance(value, kind) and (key == "default" or not (isinstance(value, bool) or value == []))


def _list(value: Any, *, or_one: bool = False) -> list[Any]:
    return value if isinstance(value, list) else [value] if or_one and value is not None else []
