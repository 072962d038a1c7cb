"""Requests to one data source, bounded in size and time."""

import asyncio
import json
from collections.abc import Awaitable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2

from midwatch.environments.bodies import limit_body
from midwatch.environments.http import network_problem
from midwatch.errors import MidwatchError
from midwatch.masking import mask
from midwatch.text import shorten, storable

MAX_BYTES = 48 * 1024**2
REQUEST_SECONDS = 30
AT_ONCE = 6

Parameters = Mapping[str, Any]
Result = TypeVar("Result")


class SourceFault(MidwatchError):
    """The message names the cause, and holds none of the source's secrets."""


class TooLarge(SourceFault):
    """A narrower request may work."""


class Rejected(SourceFault):
    """The source was reached, and answered with an error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@contextmanager
def reading_answer() -> Iterator[None]:
    """Around code that takes an answer apart. As a decorator, for plain functions only."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise SourceFault("Its answer is not in the form that this type has. Check the type and the URL.") from None


class Client:
    """It follows no redirect, so credentials go to the registered origin alone."""

    def __init__(self, http: httpx2.AsyncClient, url: str, secrets: Sequence[str]) -> None:
        self._http = http
        self._url = url.rstrip("/")
        self._slots = asyncio.Semaphore(AT_ONCE)
        self.secrets = secrets

    async def get(self, path: str, parameters: Parameters | None = None, *, max_bytes: int = MAX_BYTES) -> Any:
        return await self._json("GET", path, max_bytes, params=_given(parameters))

    async def post_form(self, path: str, form: Parameters, *, max_bytes: int = MAX_BYTES) -> Any:
        return await self._json("POST", path, max_bytes, data=_given(form))

    async def post_json(self, path: str, body: Any, *, max_bytes: int = MAX_BYTES) -> Any:
        return await self._json("POST", path, max_bytes, json=body)

    def clean(self, text: str, length: int = 600) -> str:
        return shorten(mask(storable(text[:100_000]), self.secrets), length)

    async def _json(self, method: str, path: str, max_bytes: int, **request: Any) -> Any:
        try:
            async with (
                self._slots,
                asyncio.timeout(REQUEST_SECONDS),
                self._http.stream(method, self._url + path, **request) as response,
            ):
                limit_body(response, max_bytes, lambda words: TooLarge(f"{words} Ask for less."))
                body = await response.aread()
        except TimeoutError:
            raise SourceFault(f"There was no answer in {REQUEST_SECONDS} s.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
            raise SourceFault(self.clean(network_problem(error))) from None
        if not response.is_success:
            raise Rejected(self.clean(_refusal(response)), response.status_code)
        try:
            return await asyncio.to_thread(json.loads, body)
        except (ValueError, RecursionError):
            raise SourceFault("Its answer is not JSON. Check that the URL is the API's, and not a page's.") from None


async def together(requests: Iterable[Awaitable[Result]]) -> list[Result]:
    """The first fault ends the others."""
    tasks = [asyncio.ensure_future(request) for request in requests]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def path_segment(name: str) -> str:
    """A name from a model must not lead to another endpoint."""
    if not name.strip(".") or "/" in name:
        raise SourceFault(f"{shorten(name, 60)!r} is not a label's name.")
    return quote(name)


def _given(parameters: Parameters | None) -> Parameters:
    return {name: value for name, value in (parameters or {}).items() if value not in (None, "")}


def _refusal(response: httpx2.Response) -> str:
    status = response.status_code
    if response.has_redirect_location:
        target = response.headers["location"].partition("?")[0]
        return f"It redirects to {target}, and redirects are not followed. Give the final URL, or check the sign-in."
    body = "" if "html" in response.headers.get("content-type", "") else response.text[:100_000]
    cause = _cause(body)
    is_lost = status in (404, 405) and cause == body
    advice = " Check the credentials." if status in (401, 403) else " Check the type and the URL." if is_lost else ""
    return f"It answered {status}: {cause.strip().rstrip('.') or response.reason_phrase}.{advice}"


def _cause(body: str) -> str:
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        return body
    match parsed:
        case (
            {"error": str(cause)}
            | {"error": {"root_cause": [{"reason": str(cause)}, *_]}}
            | {"error": {"reason": str(cause)}}
            | {"errors": [{"msg": str(cause)}, *_]}
            | {"message": str(cause)}
        ):
            return cause
    return body
