"""Failures that a person can act on. Each message names the cause."""

from typing import ClassVar


class MidwatchError(Exception):
    """Shown as one message, never as a traceback."""


class ApiError(MidwatchError):
    """The class's name is the error code that the API gives."""

    status: ClassVar[int]


class InvalidParameter(ApiError):
    status = 400


class ResourceNotFound(ApiError):
    status = 400


class ReferenceExist(ApiError):
    status = 400


class Unauthorized(ApiError):
    status = 401


class AccessDenied(ApiError):
    status = 403


class RouteNotFound(ApiError):
    status = 404


class EntityTooLarge(ApiError):
    status = 413


class RequestTooFrequently(ApiError):
    status = 429

    def __init__(self, message: str, retry_after_seconds: int) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class InternalError(ApiError):
    status = 500


class ServiceUnavailable(ApiError):
    status = 503
