"""The Agent Card. Plain JSON, so that serving it doesn't load the SDK."""

from importlib.metadata import version
from typing import Any

from midwatch.web.middleware import A2A_PATH

CARD_PATH = f"{A2A_PATH}/agent-card"
PROTOCOL_VERSION = "1.0"
RUN_OPTIONS = "urn:midwatch:a2a:run-options:v1"

_OFFICE = "application/vnd.openxmlformats-officedocument"
INPUT_TYPES = (
    "text/plain",
    "text/markdown",
    "text/csv",
    "application/json",
    "application/jsonl",
    "application/x-ndjson",
    "application/yaml",
    "application/xml",
    "application/gzip",
    "application/octet-stream",
    "application/pdf",
    f"{_OFFICE}.wordprocessingml.document",
    f"{_OFFICE}.spreadsheetml.sheet",
    f"{_OFFICE}.presentationml.presentation",
    *(f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "bmp", "tiff")),
)

_SCHEMES = {
    "appKeyHeader": {"apiKeySecurityScheme": {"location": "header", "name": "Fd-App-Key"}},
    "appKeyQuery": {"apiKeySecurityScheme": {"location": "query", "name": "app_key"}},
    "bearer": {"httpAuthSecurityScheme": {"scheme": "Bearer"}},
}
_SKILLS = [
    {
        "id": "investigate_incident",
        "name": "Investigate an incident",
        "description": "Finds what caused an incident from its logs, metrics and changes, and quotes the evidence.",
        "tags": ["incident", "root cause", "sre"],
        "examples": ["Checkout has returned 502 since 14:05 UTC. What caused it?"],
    },
    {
        "id": "analyze_logs",
        "name": "Analyze logs",
        "description": "Reads a service's logs over a period, and says which errors are new and when they began.",
        "tags": ["logs", "errors", "sre"],
        "examples": ["What changed in the payment service's logs in the last hour?"],
    },
    {
        "id": "analyze_metrics",
        "name": "Analyze metrics",
        "description": "Reads a service's metrics over a period, and says which of them moved, when and how far.",
        "tags": ["metrics", "latency", "sre"],
        "examples": ["Which of the database's metrics moved between 02:00 and 03:00?"],
    },
]
_RUN_OPTIONS = {
    "uri": RUN_OPTIONS,
    "description": "Options for a context's first message, in its metadata, under this URI or at the top.",
    "required": False,
    "params": {
        "incognito": "true (the default) keeps the session out of the console's list.",
        "visibility": "private (the default), or account to let any member open the session by its id.",
        "environment": "cloud or byoc.",
        "environment_id": "A runner or a template.",
        "incident_id": "Binds the session to this incident, and to its team unless visibility is given as private.",
    },
}


def agent_card(public_url: str) -> dict[str, Any]:
    return {
        "name": "Midwatch",
        "description": "An AI SRE that investigates incidents and answers with checked evidence.",
        "version": version("midwatch"),
        "supportedInterfaces": [
            {"url": public_url + A2A_PATH, "protocolBinding": binding, "protocolVersion": PROTOCOL_VERSION}
            for binding in ("JSONRPC", "HTTP+JSON")
        ],
        "capabilities": {
            "streaming": True,
            "pushNotifications": False,
            "extendedAgentCard": False,
            "extensions": [_RUN_OPTIONS],
        },
        "securitySchemes": _SCHEMES,
        "securityRequirements": [{"schemes": {name: {"list": []}}} for name in _SCHEMES],
        "defaultInputModes": INPUT_TYPES,
        "defaultOutputModes": ["text/markdown", "text/plain", "application/json", "application/octet-stream"],
        "skills": _SKILLS,
    }
