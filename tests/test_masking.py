"""Secrets in output. Those with a provider's prefix are put together here, so that no scanner takes them for real."""

import json

import pytest

from midwatch.masking import mask
from tests.support.runner import outputs
from tests.support.script import bash, call

S = "q7Lm2Xv9Rt4Kp8Wd"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:{}@db:5432/shop", S),
        ("redis://:{}@cache", "p@ss"),
        ("Authorization: Bearer {}", S),
        ('{{"authorization": "Basic {}"}}', "dXNlcjpwYXNz"),
        ("GET /hook?token={}&page=2", S),
        ("export AWS_SECRET_ACCESS_KEY={}", S),
        ("  password: {}\r\n  port: 1", "letmein"),
        ("api_key = '{}'", "two words"),
        ('{{"client_secret": "{}", "id": 1}}', S),
        ('{{"body": "{{\\"password\\":\\"{}\\"}}"}}', S),
        ("mysql --password {} shop", S),
        ("- name: DB_PASSWORD\n  value: {}", S),
        ("    client-key-data: {}", "LS0tLS1CRUdJTg=="),
        ("-----BEGIN RSA PRIVATE" + " KEY-----{}-----END RSA PRIVATE KEY-----", "\nMIIE\nabcd\n"),
        ("-----BEGIN PRIVATE" + " KEY-----\n{}\n[cut]", S * 4),
        ("password: {} # prod", "hunter2"),
        ("a.yml:12:  password: {}", "hunter"),
        ("     7\tapi_key: {}", "AbCdEfGhIjKl"),
        ("generated admin password: {}", "hunter2"),
        ('password: "{}"', "$ecretP4ss"),
        ("AWS_SECRET_ACCESS_KEY={}", f"/{S}"),
        ("define('DB_PASSWORD', '{}');", S),
        ("<password>{}</password>", S),
        ("dsn app:{}@tcp(db:3306)/shop", S),
        ("Server=db;Pwd={};Port=1", S),
        ("requirepass {}", S),
        ("mysqldump -u app -p{} shop", S),
        ("curl -s -u admin:{} http://db", S),
        ("cookie {} seen", f"eyJ{S}.eyJ{S}.{S}"),
        ("key {} used", "AKIA" + "A1" * 8),
        ("using {}", "ghp_" + S * 3),
        ("using {}", "xoxb-" + S),
        ("using {}", "sk-" + S * 2),
        ("using {}", "mwr_" + "0a" * 24),
    ],
)
def test_a_secret_is_masked_and_the_rest_stays(text, secret):
    assert mask(text.format(secret)) == text.format("****")


@pytest.mark.parametrize(
    "text",
    [
        "ERROR token: expired",
        "invalid password: user not found",
        "max_tokens=4096 input_token=512",
        "automountServiceAccountToken: false",
        "password=${DB_PASSWORD}",
        "secretName: checkout-tls",
        "kubectl create --dry-run secret generic db",
        "existingSecret: postgres-auth\nimagePullSecret: regcred-prod\nkey not found in Secret: prod/db-creds",
        "proxy_pass: http://backend\nfastcgi_pass = 127.0.0.1:9000",
        "failed to refresh token: ConnectionRefusedError",
        "Access denied (using password: YES)",
        "time_to_first_token=0.532 Unexpected token: '}'",
        "token = get_token(request)",
        "credentials: /run/secrets/DB\nPWD=/srv",
        "http://host:8080?email=a@example.com",
        "tls: expected -----BEGIN PRIVATE" + " KEY----- in key.pem\nERROR pool exhausted",
        "http://shop:8080/cart?user=a@example.com",
        "task-1f0c2d3e4a5b6c7d8e9f0a1b failed, trace 4bf92f3577b34da6a3ce929d0e0e4736",
    ],
)
def test_evidence_that_only_sounds_like_a_secret_stays(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("command", "logged"),
    [
        ("echo token=a|tee>/tmp/x", "echo token=****|tee>/tmp/x"),
        ('sudo -p "password=" reboot ""', None),
        ("echo '-----BEGIN PRIVATE" + " KEY-----\n'; reboot; echo '-----END'", None),
    ],
)
def test_a_mask_hides_nothing_that_a_command_does(command, logged):
    assert mask(command, command=True) == (logged or command)


@pytest.mark.parametrize(
    "piece",
    [
        "mysql ",
        "curl ",
        "a:",
        "token>",
        "password=",
        'token="',
        "://a:",
        "eyJ",
        "sk-",
        "Bearer ",
        "secret: ",
        " ",
        "a",
        "--",
        "1\n",
        "token value",
    ],
)
def test_a_megabyte_of_near_misses_is_no_trap(piece):
    """A cost that grew with the square would outlast the test's time limit."""
    assert mask(f"token\n{piece * (1_000_000 // len(piece))}\nend.").startswith("token\n")


def test_neither_the_model_nor_the_log_gets_one_from_a_tool_or_an_attachment(api, model):
    model.script(
        call("read", path="attachments/app.log"), bash("cat attachments/app.log; seq 20000"), bash("head -2 outputs/*")
    )
    events = api.ask("go", {"app.log": f"dial postgres://app:{S}@db failed\n".encode()})
    assert ["postgres://app:****@db failed" in output for output in outputs(events)] == [True] * 3
    assert S not in json.dumps([events, [request.body for request in model.requests]])
