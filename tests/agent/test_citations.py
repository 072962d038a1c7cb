import pytest
from hypothesis import given
from hypothesis import strategies as st

from midwatch.agent.citations import with_citations, with_footnotes
from midwatch.events.types import ModelMessage, Prose, ToolResult
from tests.support.api import of_kind, text_of
from tests.support.script import Hold, bash, say
from tests.support.server import run_midwatch

OUTPUT = "🔥 09:26 ERROR  pool exhausted\r\n(50/50) took 940.5 ms in db[0] 连接池耗尽了 unreachable"


def cited(text, output=OUTPUT):
    result = ToolResult(call_id="call_1", name="bash", status="ok", output=output)
    return with_citations(ModelMessage(parts=(Prose(text=text),)), [result])


@pytest.mark.parametrize(
    ("marker", "found"),
    [
        ("[[1: pool exhausted]]", "pool exhausted"),
        ("[[1:ERROR pool exhausted (50/50)]]", "ERROR  pool exhausted\r\n(50/50)"),
        ('[[1: "940.5 ms"]]', "940.5 ms"),
        ("[[1: `in db[0]`]]", "in db[0]"),
        ("[[1: in db[0]]]", "in db[0]"),
        ("[[1：池耗尽]]", "池耗尽"),
        ("[[1: pool was exhausted]]", None),
        ("[[1: error pool]]", None),
        ("[[1: 40.5 ms]]", None),
        ("[[1: 5 ms]]", None),
        ("[[1: took 940]]", None),
        ("[[1: reachable]]", None),
        ("[[1: .*]]", None),
        ("[[1: ]]", None),
        ("[[2: pool exhausted]]", None),
        ("[[0: pool exhausted]]", None),
    ],
)
def test_a_quote_is_verified_only_if_the_output_holds_it(marker, found):
    text = f"🙂 See {marker}."

    (citation,) = cited(text).citations

    assert text[citation.text_start : citation.text_end] == marker
    assert (citation.verified, OUTPUT[citation.output_start : citation.output_end]) == (bool(found), found or "")


@pytest.mark.parametrize(
    ("quote", "output", "verified"),
    [
        ("200 ms", "p99 1,200 ms", False),
        ("errors 12", "errors 12,345", False),
        ("5 pct", "change -5 pct", False),
        ("5 pct", "-5 pct", False),
        ("ready", "not_ready", False),
        ("доступен", "недоступен", False),
        ("97", "ledger,12,97,5", True),
        ("07 failed", "pg-07 failed", True),
        ("at 09:26:01", "at 09:26:01,123", True),
        ("took 940", "took 940ms", True),
        ("storm \\| checkout", "storm | checkout", True),
        ("one\n> two", "one\ntwo", True),
        ("one\ntwo", "one two", True),
        ("long " * 200, "long " * 201, True),
    ],
)
def test_a_quote_begins_and_ends_where_a_word_or_a_number_does(quote, output, verified):
    (citation,) = cited(f"[[1: {quote}]]", output).citations

    assert citation.verified == verified


def test_a_stopped_reply_has_its_citations_checked(api, model):
    model.script(bash("echo disk full"), say("[[1: disk full]] [[1: dns]] and more", holds={6: Hold()}))
    session_id = api.new_session()
    api.send(session_id, "Why?")
    with api.stream(session_id) as stream:
        stream.until_tokens("dns]] and")

    api.call("session/interrupt", session_id=session_id)

    stopped = of_kind(api.settle(session_id), "model_message")[-1]
    assert [citation["verified"] for citation in stopped["detail"]["citations"]] == [True, False]


def test_code_holds_no_citations():
    text = "`[[1: pool]]` and\n```sh\n[[1: pool]]\n[[ -f x ]]\n```\nthen [[1: pool]] [[1: unclosed [[1: nothing]]"

    assert with_footnotes(cited(text)).endswith("```\nthen [1] [[1: unclosed [2, unverified]")


@given(st.text("ab1 .[]:`\n", max_size=60), st.text("ab1 .[]\n", max_size=30))
def test_whatever_the_text_a_verified_quote_is_in_the_output(text, output):
    message = cited(f"[[1:{text}]]", output)

    for citation in message.citations:
        shown = output[citation.output_start : citation.output_end].split()
        assert not citation.verified or (shown and " ".join(shown) in " ".join(citation.quote.split()))


def test_a_model_cites_by_the_number_that_it_is_shown_also_after_a_compaction(api, model):
    model.script(bash("echo first thing"), say("One."), bash("echo second thing"), say("Two."))
    session_id = api.new_session()
    for query in ("Q1", "Q2", "/compact"):
        api.ask(query, session_id=session_id)
    model.script(bash("echo third thing"), say("[[1: first thing]] [[3: third thing]] [[2: third thing]]"))

    citations = api.ask("Q3", session_id=session_id)[-1]["detail"]["citations"]

    assert model.requests[-1].last.text.endswith("third thing\n\n[source 3]")
    assert "[source 1]" in model.summary_requests[0].last.text
    assert [citation["verified"] for citation in citations] == [True, True, False]
    opened = api.call("session/output", session_id=session_id, call_id=citations[0]["call_id"])
    assert opened["call"]["args"] == {"command": "echo first thing"}
    assert opened["output"][citations[0]["output_start"] : citations[0]["output_end"]] == "first thing"
    assert api.error("session/output", session_id=session_id, call_id="other")[0] == "ResourceNotFound"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_built_in_analysis_cites_in_the_same_way(server, language):
    api = server.member()
    events = api.settle(api.call("session/sample", language=language)["session_id"])

    citations = events[-1]["detail"]["citations"]
    call_id = of_kind(events, "tool_result")[0]["content"]["parts"][0]["function_response"]["id"]
    assert len(citations) == text_of(events[-1]).count("[[") >= 3
    assert len({citation["output_start"] for citation in citations}) == len(citations)
    assert {(citation["verified"], citation["call_id"]) for citation in citations} == {(True, call_id)}


def test_the_terminal_lists_the_quotes_and_which_were_not_found(tmp_path, model):
    model.script(bash("echo disk full"), say("The disk [[1: disk full]], not DNS [[1: dns fine]]."))

    printed = run_midwatch("ask", "Why?", MIDWATCH_DATA_DIR=tmp_path, **model.environment).stdout

    assert printed.startswith("The disk [1], not DNS [2, unverified].")
    assert "[2] dns fine\n    NOT FOUND in bash" in printed
