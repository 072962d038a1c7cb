import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from midwatch.errors import InvalidParameter
from midwatch.skills.manifest import Manifest, parse_manifest


def text_with(lines):
    """Adds a name and a description where the lines have none."""
    defaults = [line for line in ("name: a", "description: b") if f"\n{line.split()[0]}" not in f"\n{lines}"]
    return "\n".join(["---", lines, *defaults, "---", "Body"])


def test_every_field_with_a_bom_crlf_and_unknown_keys():
    text = """\ufeff
---
name: disk-cleanup
description: >
  Frees space
  on a host.
version: 1.10
license: MIT
tags: [disk, 2024, no]
venues: BYOC
argument-hint: [host] [mount]
hooks: {before: [{run: x}]}
metadata:
  author: Ops
  version: "9"
allowed-tools:
- bash
- mcp:Prod Logs (EU)/search
---

# Steps
---
Look.
"""
    assert parse_manifest(text.replace("\n", "\r\n")) == Manifest(
        name="disk-cleanup",
        description="Frees space on a host.",
        version="1.10",
        author="Ops",
        license="MIT",
        tags=("disk", "2024", "no"),
        tools=("bash", "mcp:Prod Logs (EU)/search"),
        venues=("byoc",),
        body="# Steps\n---\nLook.\n",
    )


@pytest.mark.parametrize(
    ("lines", "field", "expected"),
    [
        ("description: Use when: a disk is full", "description", "Use when: a disk is full"),
        ("description: Checks disks.\n  Use when: one is full", "description", "Checks disks. Use when: one is full"),
        ("description:\n  Use when: one is full", "description", "Use when: one is full"),
        ("description: Posts in #incidents", "description", "Posts in #incidents"),
        ("description: Checks disks # for now", "description", "Checks disks"),
        ('description: "Disk full" alerts', "description", '"Disk full" alerts'),
        ("description: [beta] Checks disks", "description", "[beta] Checks disks"),
        ("description: `df` and 😀", "description", "`df` and 😀"),
        ("description: **Always** use it", "description", "**Always** use it"),
        ("description: 'It''s #1: yes'", "description", "It's #1: yes"),
        ('description: "Two\nlines \\0"', "description", "Two lines \ufffd"),
        ("name: 磁盘清理", "name", "磁盘清理"),
        ("name: K8s_v1.2", "name", "K8s_v1.2"),
        ("name: 404", "name", "404"),
        ("metadata:\n\xa0\xa0version:\xa02", "version", "2"),
        ("version: ~", "version", ""),
        ("author: @ops", "author", "@ops"),
        ("author: [Ann, Bo]", "author", "Ann, Bo"),
        ("author: {name: Ann, email: a@example.com}", "author", "Ann"),
        ("metadata: none", "author", ""),
        ("tags: on call, disk，磁盘,", "tags", ("on call", "disk", "磁盘")),
        ("venues: cloud, byoc", "venues", ("cloud", "byoc")),
        ("allowed-tools:", "tools", ()),
        ("allowed_tools: read", "tools", ("read",)),
        ("allowed-tools: [Bash(git:*), Read]", "tools", ("Bash(git:*)", "Read")),
        ("allowed-tools: Bash(git status:*) Bash(a, b) Read", "tools", ("Bash(git status:*)", "Bash(a, b)", "Read")),
        ("allowed-tools: read, mcp:Prod Logs (EU)/search,", "tools", ("read", "mcp:Prod Logs (EU)/search")),
        ("allowed-tools: mcp:Prod Logs (EU)/search read", "tools", ("mcp:Prod Logs (EU)/search", "read")),
        ("allowed-tools: mcp:a Bash(ls /tmp) mcp:b/*", "tools", ("mcp:a", "Bash(ls /tmp)", "mcp:b/*")),
        ("allowed-tools: *", "tools", ("*",)),
    ],
)
def test_fields_as_people_write_them(lines, field, expected):
    assert getattr(parse_manifest(text_with(lines)), field) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Just Markdown", "must begin with"),
        ("---\nname: a\n", "no closing line"),
        ("---\n---\n", "name is missing"),
        ("---\n- a\n---\n", "lines of key: value"),
        ("---\nname: a\n---\n", "description is missing"),
        *((text_with(f"name: {name}"), "can't be a /command") for name in ("a b", "../a", "a/b", "..", "-a", "a.")),
        (text_with(f"name: {'a' * 65}"), "64 characters"),
        (text_with("name: Compact"), "reserved"),
        (text_with("name: [a]"), "name must be text"),
        (text_with(f"description: {'a' * 1025}"), "1,025 characters"),
        (text_with("description: a <b>"), "angle brackets"),
        (text_with("venues: [laptop]"), "not 'laptop'"),
        (text_with("allowed-tools: {bash: yes}"), "allowed-tools must be a list"),
        (text_with("allowed-tools: Bash(git"), "never closed"),
        (text_with("allowed-tools: [read"), "not valid YAML"),
        (text_with("allowed-tools: read\nallowed-tools:"), "given twice"),
        (text_with("x: a: b\n  c\ntags:\n\t- a"), "at line 5"),
        (text_with("x: \x01"), "a character"),
        pytest.param(text_with("x: " + "[" * 500), "nested too deeply", id="deep"),
        pytest.param(text_with("x: " + "a" * 16_000), "16,000 characters", id="long"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(InvalidParameter, match=f"^SKILL.md: .*{cause}"):
        parse_manifest(text)


def test_aliases_are_never_expanded():
    bomb = "k0: &k0 [x]\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(30))
    assert parse_manifest(text_with(f"{bomb}author: *k30\n<<: *k30\nself: &s [*s]\ntags: *k0")).tags == ("x",)
    with pytest.raises(InvalidParameter, match="tags must be a list"):
        parse_manifest(text_with(f"{bomb}tags: *k30"))


PIECES = [
    "\ntags: ",
    "\nallowed-tools: ",
    "\nauthor: ",
    "\ndescription: ",
    "\\UFFFFFFFF",
    *"\n \t:-#&*!|>[]{}(),'\"\\%?a",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=15))
def test_any_frontmatter_is_read_or_refused(pieces):
    try:
        assert parse_manifest(text_with("".join(pieces))).name == "a"
    except InvalidParameter as refusal:
        assert str(refusal).startswith("SKILL.md: ")
