"""Where an Agent Card is, and whether Midwatch can talk to what it describes."""

import json
from typing import Any
from urllib.parse import urljoin, urlsplit

from pydantic import BaseModel, Field, ValidationError

from midwatch.a2a.faults import RemoteFault
from midwatch.shapes import Text, describe_problems, http_url
from midwatch.text import shorten

WELL_KNOWN = "/.well-known/agent-card.json"
BINDINGS = ("JSONRPC", "HTTP+JSON")
OLD_CARD = (
    "Its card is in the A2A 0.x format, and Midwatch speaks 1.0. Have it serve protocol 1.0, and in the card replace "
    "url, preferredTransport and additionalInterfaces with supportedInterfaces: a list of url, protocolBinding "
    '(JSONRPC or HTTP+JSON) and protocolVersion "1.0". Replace authentication with securitySchemes.'
)


class Interface(BaseModel):
    url: Text = ""
    binding: Text = Field("", alias="protocolBinding")
    version: Text = Field("", alias="protocolVersion")
    tenant: Text = ""


class Skill(BaseModel):
    id: Text = ""
    name: Text = ""
    description: Text = ""


class Capabilities(BaseModel):
    streaming: bool = False
    extensions: list[dict[str, Any]] = []


class Card(BaseModel):
    """What Midwatch uses of one. The SDK's own reader would quietly convert a 0.x card."""

    name: Text = ""
    description: Text = ""
    version: Text = ""
    interfaces: list[Interface] = Field([], alias="supportedInterfaces")
    capabilities: Capabilities = Capabilities()
    skills: list[Skill] = []


def card_address(registered: str) -> str:
    parts = urlsplit(registered)
    return registered if parts.path.strip("/") else parts._replace(path=WELL_KNOWN).geturl()


def read_card(content: bytes, address: str) -> tuple[Card, Interface]:
    """Also gives the first of its interfaces that will do."""
    try:
        fields = json.loads(
            content, object_hook=lambda each: {key: one for key, one in each.items() if one is not None}
        )
        card = Card.model_validate(fields)
    except ValidationError as error:
        raise RemoteFault(f"{address} is not an Agent Card: {describe_problems(error.errors())}.") from None
    except (ValueError, RecursionError):
        raise RemoteFault(f"{address} is not an Agent Card: it isn't JSON.") from None
    if not card.interfaces:
        is_old = fields.keys() & {"url", "preferredTransport", "additionalInterfaces", "protocolVersion"}
        raise RemoteFault(OLD_CARD if is_old else f"{address} is not an Agent Card: it has no supportedInterfaces.")
    usable = (
        each
        for each in card.interfaces
        if each.binding.upper() in BINDINGS and each.version.split(".")[:2] == ["1", "0"]
    )
    if (chosen := next(usable, None)) is None:
        offered = shorten(", ".join(f"{each.binding} {each.version}".strip() for each in card.interfaces), 200)
        raise RemoteFault(
            f"Its card offers {offered}. Midwatch needs an entry in supportedInterfaces with the protocolBinding "
            'JSONRPC or HTTP+JSON, and the protocolVersion "1.0".'
        )
    if needed := [str(each.get("uri")) for each in card.capabilities.extensions if each.get("required") is True]:
        raise RemoteFault(f"It requires an extension that Midwatch doesn't have: {shorten(needed[0], 200)}")
    try:
        url = http_url(urljoin(address, chosen.url or "missing:"))
    except ValueError as error:
        raise RemoteFault(f"The url of its {chosen.binding} interface can't be used: {error}.") from None
    return card, chosen.model_copy(update={"url": url, "binding": chosen.binding.upper()})
