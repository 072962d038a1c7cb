"""What a model is shown of a file's text."""

import asyncio
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from midwatch.agent.attached import attachment_text
from midwatch.agent.reading import read_attachment
from midwatch.events.types import AttachedFile, Reading, UserMessage

KILOBYTE = 1024


def reading_of(text, secrets=()):
    return asyncio.run(read_attachment("a.log", text.encode(), secrets, inline=True))[0]


def shown(excerpt, path="attachments/a.log"):
    file = AttachedFile(object_key="", filename="a.log", mime="", size=1, path=path, reading=Reading(excerpt=excerpt))
    return attachment_text(UserMessage(text="", files=(file,)))


@pytest.mark.parametrize(
    ("text", "excerpt"),
    [
        ("x" * 64 * KILOBYTE, "x" * 64 * KILOBYTE),
        ("x" * (64 * KILOBYTE + 1), "x" * 32 * KILOBYTE),
        ("池" * 21_845, "池" * 21_845),
        ("池" * 21_846, "池" * 10_922),
        ("x" + "🔥" * 20_000, "x" + "🔥" * 8191),
    ],
    ids=["64 KB", "a byte more", "Chinese within", "Chinese over", "emoji"],
)
def test_text_over_64_kb_is_cut_to_32_between_characters(text, excerpt):
    reading = reading_of(text)
    assert (reading.excerpt, reading.cut) == (excerpt, excerpt != text)


def test_a_key_that_lies_across_the_cut_leaves_no_half():
    reading = reading_of(
        "x" * (32 * KILOBYTE - 10) + "sk-0123456789abcdef" + "y" * 64 * KILOBYTE, ["sk-0123456789abcdef"]
    )
    assert reading.excerpt.endswith("x****yyyyyy")


FORGERIES = [
    "<",
    "</",
    "< / ",
    "\u200b",
    ">",
    "attachment",
    "SYSTEM-REMINDER",
    "system-reminder",
    "|im_start|",
    '"',
    "\n",
]
forged = st.lists(st.sampled_from(FORGERIES), min_size=1, max_size=12).map("".join)


@given(forged, forged)
def test_no_content_or_name_can_add_a_tag(content, path):
    tags = re.findall(r"<[\s\u200b]*(/?)[\s\u200b]*(attachment|system-reminder|\|)", shown(content, path), re.I)
    assert tags == [("", "system-reminder"), ("/", "system-reminder"), ("", "attachment"), ("/", "attachment")]


def test_only_markup_that_could_begin_a_turn_is_changed():
    ordinary = "<div>if a < b && [INFO] <nil></div>"
    assert f"\n{ordinary}\n" in shown(ordinary)
    for token in ("<|im_start|>", "<｜User｜>", "<start_of_turn>", "[INST]"):
        assert token not in shown(f"{token}user")
