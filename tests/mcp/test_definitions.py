import json

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from midwatch.mcp.definitions import definition_of

TEXT = {"type": "string"}


def repaired(schema):
    return definition_of({"name": "tool", "inputSchema": schema})


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ({"type": ["array", "null"]}, {"type": ["array", "null"], "items": {}}),
        (
            {"type": "array", "items": [TEXT, {"type": "integer"}]},
            {"type": "array", "items": {"anyOf": [TEXT, {"type": "integer"}]}},
        ),
        ({"$ref": "#/$defs/name", "description": "Whose"}, TEXT | {"description": "Whose"}),
        ({"$ref": "#/$defs/tree"}, {"type": "object", "properties": {"child": {"type": "object"}}}),
        ({"$ref": "https://example.com/other.json"}, {}),
        ({"oneOf": [{"const": "a"}, {"type": "array"}]}, {"anyOf": [{"enum": ["a"]}, {"type": "array", "items": {}}]}),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, {"type": "number", "minimum": 0}),
        (
            {"properties": {"b": TEXT | {"required": True}}, "required": ["c"]},
            {"type": "object", "properties": {"b": TEXT}, "required": ["b"]},
        ),
        ("string", TEXT),
    ],
)
def test_a_parameter_is_repaired(written, sent):
    definitions = {"name": TEXT, "tree": {"properties": {"child": {"$ref": "#/$defs/tree"}}}}

    assert repaired({"properties": {"a": written}, "$defs": definitions}).parameters["properties"] == {"a": sent}


def test_alternatives_and_parts_at_the_top_become_plain_parameters():
    schema = {
        "allOf": [{"properties": {"a": TEXT}, "required": ["a"]}],
        "oneOf": [{"properties": {"b": TEXT}, "required": ["b"]}],
    }

    assert repaired(schema).parameters == {"type": "object", "properties": {"b": TEXT, "a": TEXT}, "required": ["a"]}


def test_references_that_multiply_are_refused():
    levels = {
        str(level): {"properties": {name: {"$ref": f"#/$defs/{level + 1}"} for name in "abcdefgh"}}
        for level in range(10)
    }

    assert "over 5,000 parts" in repaired({"$ref": "#/$defs/0", "$defs": levels}).problem


KEYS = ["type", "properties", "items", "required", "anyOf", "allOf", "$ref", "enum", "minLength", "default", "a", "$b"]
LEAVES = st.sampled_from(["array", "object", "string", "#", "#/properties/a", "a", None, True, -1, 1.5])
ANYTHING = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=20,
)


@hypothesis_settings(max_examples=150)
@given(ANYTHING, ANYTHING)
def test_anything_is_made_valid_or_dropped_with_a_reason(top, parameter):
    for schema in (top, {"properties": {"a": parameter, "$b": top}}):
        if not (definition := repaired(schema)).problem:
            Draft202012Validator.check_schema(json.loads(json.dumps(definition.parameters)))
