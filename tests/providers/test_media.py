"""Images and PDFs on their way to each provider, which refuses what the real one refuses."""

import pytest

from tests.providers.test_wire_formats import MODELS
from tests.support.api import answers, of_kind
from tests.support.documents import image, noise, pdf
from tests.support.media import MEGABYTE, PDF, Medium
from tests.support.script import call, fail, say

pytestmark = pytest.mark.servers


@pytest.fixture
def member_with(server, model):
    def member(provider, context_window=1_000_000):
        owner = server.member()
        owner.add_model(model, provider, model_name=MODELS[provider], context_window=context_window)
        return owner

    return member


@pytest.mark.parametrize("provider", MODELS)
def test_an_image_goes_natively_and_so_does_a_pdf_where_it_is_taken(member_with, model, provider):
    model.script(call("glob", pattern="*"))

    member_with(provider).ask("Why?", {"graph.png": image(), "runbook.pdf": pdf("Drain the pool")})

    first, second = (request.messages[0] for request in model.requests)
    takes_pdf = provider in ("openai", "anthropic", "gemini")
    assert first.media == [Medium("image/png", image())] + [Medium(PDF, pdf("Drain the pool"))] * takes_pdf
    assert ("Drain the pool" in first.text) != takes_pdf
    assert (first.text.endswith("Why?"), first == second) == (True, True)


def test_a_pdf_goes_as_text_past_3_mb_or_100_pages_or_with_a_key_in_it(member_with, model):
    files = {
        "fits.pdf": pdf("Just fits", size=3 * MEGABYTE),
        "heavy.pdf": pdf("One byte over", size=3 * MEGABYTE + 1),
        "long.pdf": pdf(*["With the first, 101 pages"] * 100),
        "leak.pdf": pdf(f"key={model.api_key}"),
    }

    member_with("anthropic").ask("Why?", files)

    (request,) = model.requests
    assert request.media == [Medium(PDF, files["fits.pdf"])]
    assert all(text in request.question for text in ("One byte over", "101 pages", "key=****"))


def test_a_pdf_whose_pages_would_fill_a_small_context_goes_as_text(member_with, model):
    member_with("gemini", context_window=32_000).ask("Why?", {"long.pdf": pdf(*["A page"] * 7)})

    assert (model.requests[0].media, "A page" in model.requests[0].question) == ([], True)


def test_an_image_over_the_providers_limits_is_scaled_down_and_later_text_is_answered(member_with, model):
    api = member_with("anthropic")
    session_id = api.ask("Why?", {"wide.png": image((9000, 900)), "heavy.png": noise(1400)})[0]["session_id"]

    assert answers(api.ask("And now?", session_id=session_id)) == ["Done.", "Done."]
    assert [medium.pixels for medium in model.requests[-1].media] == [(2000, 200), (1120, 1120)]
    assert "9000 by 900" in model.requests[-1].messages[0].text


@pytest.mark.parametrize(("content", "kept"), [(image(), [2, 9, 9]), (noise(640), [0, 1, 9])], ids=["many", "heavy"])
def test_a_conversation_keeps_the_newest_images_that_fit(member_with, model, content, kept):
    api = member_with("gemini")
    session_id = api.new_session()
    uploads = [api.upload(session_id, f"{number}.png", content) for number in range(27)]
    for start in range(0, 27, 9):
        api.call("session/message", session_id=session_id, parts=uploads[start : start + 9])
        api.settle(session_id)

    said = [message for message in model.requests[-1].messages if message.role == "user"]
    assert [len(message.media) for message in said] == kept
    assert ["You can't see" in message.text for message in said] == [True, kept[1] < 9, False]


@pytest.mark.parametrize(
    "refusal",
    [
        fail(400, "unknown variant `image_url`, expected `text`"),
        fail(413, "Request Entity Too Large"),
        fail(500, "image input is not supported"),
        fail(404, "No endpoints found that support image input"),
    ],
    ids=lambda refusal: refusal.status,
)
def test_a_model_that_refuses_images_is_told_of_them_instead_and_not_sent_them_again(api, model, refusal):
    model.otherwise = lambda request: refusal if request.media else say("Done.")
    session_id = api.ask("Why?", {"graph.png": image()})[0]["session_id"]

    events = api.ask("And now?", session_id=session_id)

    assert (answers(events), of_kind(events, "error") + of_kind(events, "model_retry")) == (["Done.", "Done."], [])
    assert [len(request.media) for request in model.requests] == [1, 0, 0]
    assert """You can't see "attachments/graph.png\"""" in model.requests[-1].body["messages"][1]["content"]


def test_one_refused_image_costs_no_other_and_an_outage_costs_none(api, model):
    good, bad = image(), image(colour="blue")
    model.script(fail(500))
    model.otherwise = lambda request: fail(400) if Medium("image/png", bad) in request.media else say("Done.")
    session_id = api.new_session()
    for content in (good, bad, good):
        events = api.ask("Look", {"graph.png": content}, session_id)

    assert answers(events) == ["Done."] * 3
    assert [medium.content for medium in model.requests[-1].media] == [good, good]


def test_an_image_that_the_file_store_has_lost_is_replaced_by_a_note(api, server, model):
    session_id = api.ask("Why?", {"graph.png": image()})[0]["session_id"]
    for path in (server.data_dir / "files" / "sessions" / session_id).iterdir():
        path.unlink()

    assert answers(api.ask("And now?", session_id=session_id)) == ["Done.", "Done."]
    assert "You can't see" in model.requests[-1].messages[0].text
