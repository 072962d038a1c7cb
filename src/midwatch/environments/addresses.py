"""Where a connection may go. Pure: it is given the address that a name resolved to."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal

Address = IPv4Address | IPv6Address
Policy = Literal["none", "hosts", "public"]
Reach = Literal["policy", "public", "any"]
"""What is allowed besides the policy. An endpoint that an admin registered has any, and its redirects have public."""

# Where AWS over IPv6 and Alibaba Cloud hand out credentials, as other clouds do on a link-local address.
_METADATA = (ip_address("fd00:ec2::254"), ip_address("100.100.100.200"))
_CARRIES_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::ffff:0:0/96"))
_ENTRY = re.compile(r"(\[[0-9a-f:.]+\]|(?:\*\.)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*)\.?(?::(\d{1,5}))?")


@dataclass(frozen=True)
class Egress:
    policy: Policy = "none"
    hosts: tuple[str, ...] = ()
    private_hosts: tuple[str, ...] = ()
    """Those that an owner or admin listed. Only they may resolve to a private address."""
    template: str = ""

    def describe(self) -> str:
        listed = f"only {', '.join(self.hosts)}" if self.hosts else "no host"
        return {"none": "no host", "hosts": listed, "public": "all public hosts"}[self.policy]


def host_entry(written: str) -> str:
    """A line of a list of hosts, in the form that is stored. People paste URLs too."""
    text = re.sub(r"^https?://|/$", "", written.strip().lower())
    match = _ENTRY.fullmatch(text)
    if not match or int(match[2] or 1) not in range(1, 65536):
        raise ValueError(f"{written!r} is not a host. Write example.com, *.example.com or 10.0.0.5:9090")
    return match[1] + (f":{int(match[2])}" if match[2] else "")


def _is_listed(entries: tuple[str, ...], host: str, port: int) -> bool:
    name = f"[{host.lower()}]" if ":" in host else host.lower().removesuffix(".")
    names = [name]
    if not name.replace(".", "").isdecimal():
        names += [f"*{name[dot.start() :]}" for dot in re.finditer(r"\.", name)]
    return any(each in entries or f"{each}:{port}" in entries for each in names)


def name_refusal(egress: Egress, host: str, port: int, reach: Reach) -> str:
    """Blank if the name may be looked up. A lookup alone can carry data out."""
    listed = egress.policy == "hosts" and _is_listed(egress.hosts, host, port)
    if reach != "policy" or listed or egress.policy == "public":
        return ""
    return f"{host}:{port} is refused: {_policy_words(egress)}"


def address_refusal(egress: Egress, host: str, port: int, address: Address, reach: Reach) -> str:
    """Blank if the connection may be made."""
    if isinstance(address, IPv6Address):
        carried = any(address in network for network in _CARRIES_IPV4)
        address = IPv4Address(int(address) & 0xFFFF_FFFF) if carried else address.sixtofour or address
    if address.is_link_local or address.is_multicast or address.is_unspecified or address in _METADATA:
        return f"{host} is refused: {address} is a link-local or reserved address, which no setting allows."
    if refusal := name_refusal(egress, host, port, reach):
        return refusal
    is_public = address.is_global and not address.is_reserved and not getattr(address, "is_site_local", False)
    if is_public or reach == "any" or (egress.policy == "hosts" and _is_listed(egress.private_hosts, host, port)):
        return ""
    return (
        f"{host}:{port} is refused: it is a private address, which only an owner or admin can register or list, "
        f"and {_policy_words(egress)}"
    )


def _policy_words(egress: Egress) -> str:
    if not egress.template:
        return (
            "the default sandbox's egress policy allows no host. An owner or admin can add a sandbox template or a "
            "runner in Settings → Environments, and so can a team for itself."
        )
    return (
        f"the egress policy of the sandbox template {egress.template!r} allows {egress.describe()}. Its team can "
        "change that in Settings → Environments, or an owner or admin if it is shared."
    )
