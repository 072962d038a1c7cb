"""The `ask_user` tool, and the result that an answer or a skip gives its call."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from midwatch.events.types import ToolResult
from midwatch.events.waiting import Asked, Question
from midwatch.shapes import Text
from midwatch.tools.spec import Tool, ToolContext

SKIPPED = "(skipped)"

SkipReason = Literal["user_skipped", "user_replied_with_message"]


class QuestionArguments(BaseModel):
    question: Annotated[Text, Field(min_length=1, max_length=2000)]
    options: list[Annotated[Text, Field(min_length=1, max_length=500)]] = Field(default=[], max_length=20)
    multi: bool = False
    required: bool = False


class AskArguments(BaseModel):
    questions: list[QuestionArguments] = Field(min_length=1, max_length=10)

    def asked(self, call_id: str) -> Asked:
        questions = (
            Question(**each.model_dump(exclude={"options"}), options=tuple(dict.fromkeys(each.options)))
            for each in self.questions
        )
        return Asked(call_id=call_id, questions=tuple(questions))


async def _ask(arguments: AskArguments, context: ToolContext) -> Asked:
    return arguments.asked(context.call_id)


def answer_result(asked: Asked, answers: Sequence[Sequence[str]], why_skipped: SkipReason) -> ToolResult:
    """With no answers at all, every question is skipped."""
    pairs = list(zip(asked.questions, answers or [()] * len(asked.questions), strict=True))
    lines = (f"Q: {each.question}\nA: {', '.join(given) or f'{SKIPPED} reason={why_skipped}'}" for each, given in pairs)
    entries = [
        {"question": each.question, "answers": list(given), "reason": "" if given else why_skipped}
        for each, given in pairs
    ]
    display = {"answers": entries} if any(answers) else {"answers": entries, "reason": why_skipped}
    return ToolResult(call_id=asked.call_id, name=ASK_USER.name, status="ok", output="\n".join(lines), display=display)


def answer_as_message(answers: Sequence[Sequence[str]]) -> str:
    return "\n".join(", ".join(given) or SKIPPED for given in answers) or SKIPPED


ASK_USER = Tool(
    name="ask_user",
    description="Ask the user what you cannot find out yourself, and wait for the answer. "
    "With no options, the answer is free text.",
    arguments=AskArguments,
    run=_ask,
    read_only=True,
)
