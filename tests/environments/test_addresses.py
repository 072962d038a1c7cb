"""The address rule, as a pure function. Nothing here connects."""

from ipaddress import ip_address

import pytest

from midwatch.environments.addresses import Egress, address_refusal, host_entry, name_refusal

PUBLIC = ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"]
PRIVATE = ["127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1", "::1", "fd12::1", "::ffff:10.0.0.1"]
PRIVATE += ["64:ff9b::7f00:1", "2002:7f00:1::", "fec0::1", "240.0.0.1"]
NEVER = ["169.254.169.254", "169.254.0.1", "fe80::1", "::ffff:169.254.169.254", "64:ff9b::a9fe:a9fe", "0.0.0.0", "::"]
NEVER += ["2002:a9fe:a9fe::", "224.0.0.1", "fd00:ec2::254", "100.100.100.200"]
HOST = "api.example.com"


@pytest.mark.parametrize(
    ("egress", "reach", "allowed"),
    [
        (Egress(), "policy", []),
        (Egress(), "public", PUBLIC),
        (Egress(), "any", PUBLIC + PRIVATE),
        (Egress("public"), "policy", PUBLIC),
        (Egress("public", (HOST,), (HOST,)), "policy", PUBLIC),
        (Egress("none", (HOST,), (HOST,)), "policy", []),
        (Egress("hosts", ("other.example.com",)), "policy", []),
        (Egress("hosts", (HOST,)), "policy", PUBLIC),
        (Egress("hosts", (HOST,), (HOST,)), "policy", PUBLIC + PRIVATE),
    ],
)
def test_what_a_name_may_resolve_to(egress, reach, allowed):
    addresses = PUBLIC + PRIVATE + NEVER
    assert [each for each in addresses if not address_refusal(egress, HOST, 443, ip_address(each), reach)] == allowed


@pytest.mark.parametrize(
    ("entry", "host", "port", "listed"),
    [
        ("https://API.example.com/", "api.EXAMPLE.com.", 8443, True),
        ("example.com", "api.example.com", 443, False),
        ("*.example.com", "a.b.example.com", 443, True),
        ("*.example.com", "example.com", 443, False),
        ("*.example.com", "badexample.com", 443, False),
        ("example.com:443", "example.com", 22, False),
        ("*.0.0.1", "127.0.0.1", 80, False),
        ("[::1]:80", "::1", 80, True),
    ],
)
def test_which_names_an_entry_lists(entry, host, port, listed):
    assert (name_refusal(Egress("hosts", (host_entry(entry),)), host, port, "policy") == "") == listed


@pytest.mark.parametrize("entry", ["*", "a b", "example.com/path", "example.com:0", "10.0.0.0/8", "user@example.com"])
def test_what_is_not_a_host(entry):
    with pytest.raises(ValueError, match="is not a host"):
        host_entry(entry)


def test_a_refusal_names_the_policy_and_who_can_change_it():
    refusal = name_refusal(Egress("hosts", ("a.example.com",), template="Lab"), HOST, 443, "policy")
    assert "template 'Lab' allows only a.example.com. Its team can change that in Settings" in refusal
