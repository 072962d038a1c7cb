"""A small incident for newcomers to try, recorded from a real fault in the demo system."""

from importlib.resources import files
from typing import Literal

_QUESTIONS = {
    "en": "Customers can't place orders, and the gateway is returning 503s. "
    "Here are the metrics, logs and traces from around that time. What is the cause?",
    "zh": "用户无法下单，网关不断返回 503。附件是那段时间的指标、日志和调用链。根因是什么？",
}


def sample_files() -> list[tuple[str, bytes]]:
    """Each file's name and content."""
    return sorted((file.name, file.read_bytes()) for file in (files(__name__) / "files").iterdir())


def sample_question(language: Literal["en", "zh"]) -> str:
    return _QUESTIONS[language]
