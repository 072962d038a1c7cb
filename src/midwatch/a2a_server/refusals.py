"""A failure in each binding's form. Free of the SDK, so that a caller with no key can't make the server load it."""

from dataclasses import dataclass, field
from typing import Any

from midwatch.errors import ApiError, RequestTooFrequently

SERVER_ERROR, INVALID_PARAMS, INTERNAL_ERROR = -32000, -32602, -32603

# By HTTP status: the JSON-RPC code, the status's name and the reason.
_CODES = {
    400: (INVALID_PARAMS, "INVALID_ARGUMENT", "INVALID_PARAMS"),
    401: (SERVER_ERROR, "UNAUTHENTICATED", "UNAUTHENTICATED"),
    403: (SERVER_ERROR, "PERMISSION_DENIED", "PERMISSION_DENIED"),
    413: (INVALID_PARAMS, "INVALID_ARGUMENT", "INVALID_PARAMS"),
    429: (SERVER_ERROR, "RESOURCE_EXHAUSTED", "RESOURCE_EXHAUSTED"),
    500: (INTERNAL_ERROR, "INTERNAL", "INTERNAL_ERROR"),
    503: (INTERNAL_ERROR, "UNAVAILABLE", "INTERNAL_ERROR"),
}


@dataclass(frozen=True)
class Refusal:
    http_status: int
    rpc_code: int
    status_name: str
    reason: str
    message: str
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, error: ApiError) -> "Refusal":
        headers = {"WWW-Authenticate": 'Bearer realm="Midwatch"'} if error.status == 401 else {}
        if isinstance(error, RequestTooFrequently):
            headers["Retry-After"] = str(error.retry_after_seconds)
        return cls(error.status, *_CODES[error.status], str(error), headers)

    @property
    def rpc_http_status(self) -> int:
        """JSON-RPC's errors come with 200, but for those that HTTP itself has to act on."""
        return self.http_status if self.http_status in (401, 403, 413, 429, 503) else 200

    def as_rpc(self, request_id: object) -> dict[str, Any]:
        error = {"code": self.rpc_code, "message": self.message, "data": self._details()}
        return {"jsonrpc": "2.0", "id": request_id, "error": error}

    def as_rest(self) -> dict[str, Any]:
        error = {"code": self.http_status, "status": self.status_name, "message": self.message}
        return {"error": error | {"details": self._details()}}

    def _details(self) -> list[dict[str, str]]:
        kind = "type.googleapis.com/google.rpc.ErrorInfo"
        return [{"@type": kind, "reason": self.reason, "domain": "a2a-protocol.org"}]
