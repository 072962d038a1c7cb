import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from midwatch.errors import InvalidParameter
from midwatch.statuspage.markdown import render
from midwatch.statuspage.rules import rendered_message

TAGS = {"p", "br", "hr", "strong", "em", "a", "ul", "ol", "li", "div", "table", "thead", "tbody", "tr", "th", "td"}
PIECES = [
    *"*_`[]()<>\"'|!#\\&\n 中",
    *("**", "~~", "```", "\n\n", "- ", "1. ", "word", "\n|:-|-:|\n", "&lt;", "<b>", '" title="', "](", "![", "[x]: "),
    *("javascript:1", "data:text/html,", "https://example.com/", "mailto:a@example.com", "//example.com"),
]


def shown(message):
    return html.fragment_fromstring(render(message).html, create_parent="div")


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("**Bold** and *slanted*", "<p><strong>Bold</strong> and <em>slanted</em></p>"),
        ("- a\n- b", "<ul><li>a</li><li>b</li></ul>"),
        ("3. a", '<ol start="3"><li>a</li></ol>'),
        ("a\r\nb\n\n---", "<p>a<br>b</p><hr>"),
        ("|a|\n|-:|\n|1|", '<tbody><tr><td style="text-align:right">1</td></tr></tbody>'),
        ("**注意：**请重试，**“退款”**不受影响", "<strong>注意：</strong>请重试，<strong>“退款”</strong>不受影响"),
        ("2 * 3 in order_id_v2, #1 <b>", "<p>2 * 3 in order_id_v2, #1 &lt;b&gt;</p>"),
    ],
)
def test_what_is_kept(message, kept):
    assert kept in render(message).html
    assert render(message).dropped == []


@pytest.mark.parametrize(
    ("message", "dropped"),
    [
        ("# word", "heading"),
        ("word\n---", "heading"),
        ("```sh\nword\n```", "code_block"),
        ("    word", "code_block"),
        ("> word", "blockquote"),
        ("![word](https://example.com/a.png)", "image"),
        ("~~word~~", "strikethrough"),
        ("`word`", "inline_code"),
    ],
)
def test_dropped_formatting_is_named_and_its_words_stay(message, dropped):
    assert (render(message).dropped, render(message).html) == ([dropped], "<p>word</p>")


def test_marks_inside_code_or_after_a_backslash_are_not_reported():
    assert render("```\n# a\n> b ~~c~~\n```\n\\# d \\`e\\`").dropped == ["code_block"]


def test_only_web_and_mail_addresses_become_links():
    message = "[a](https://example.com/?a=1&b=2) [b](javascript:1) [c](/settings) 见https://example.com/x。 <a@b.io>"

    assert shown(message).xpath("//a/@href") == [
        "https://example.com/?a=1&b=2",
        "https://example.com/x",
        "mailto:a@b.io",
    ]
    assert shown(message).text_content() == "a b c 见https://example.com/x。 a@b.io"


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_no_message_makes_another_tag_attribute_or_kind_of_link(message):
    for element in shown(message).iter():
        assert element.tag in TAGS
        assert set(element.attrib) <= {"href", "target", "rel", "start", "class", "style"}
        assert element.get("href", "https://").startswith(("https://", "mailto:"))


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (" \n ", "no words"),
        ("---", "no words"),
        ("*" * 2000 + "a" + "*" * 2000, "nested too deeply"),
        ("![" + "*" * 2000 + "a" + "*" * 2000 + "](x)", "nested too deeply"),
        (">" * 30 + " lost", "nested too deeply"),
        ("|a" * 1000 + "\n" + "|-" * 1000 + "\n" + "a\n" * 2500, "10,000 cells"),
        ("[a]: https://example.com/" + "y" * 4000 + "\n\n" + "[a] " * 100, "too large"),
    ],
    ids=lambda value: value[:12],
)
def test_a_message_that_cannot_be_shown_is_refused(message, cause):
    with pytest.raises(InvalidParameter, match=cause):
        rendered_message(message)
