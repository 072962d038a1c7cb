"""Calls Midwatch as another agent would, in raw HTTP over either binding."""

import json
import secrets
from contextlib import contextmanager

import httpx2

from tests.support.script import PATIENCE_SECONDS
from tests.support.waiting import eventually

BINDINGS = ("JSONRPC", "HTTP+JSON")
PATH = "/safari/a2a/ai-sre"
ROUTES = {
    "SendMessage": "POST message:send",
    "SendStreamingMessage": "POST message:stream",
    "GetTask": "GET tasks/{id}",
    "ListTasks": "GET tasks",
    "CancelTask": "POST tasks/{id}:cancel",
    "SubscribeToTask": "POST tasks/{id}:subscribe",
    "CreateTaskPushNotificationConfig": "POST tasks/{taskId}/pushNotificationConfigs",
    "GetTaskPushNotificationConfig": "GET tasks/{taskId}/pushNotificationConfigs/{id}",
    "ListTaskPushNotificationConfigs": "GET tasks/{taskId}/pushNotificationConfigs",
    "DeleteTaskPushNotificationConfig": "DELETE tasks/{taskId}/pushNotificationConfigs/{id}",
    "GetExtendedAgentCard": "GET extendedAgentCard",
}
CODES = {
    "TASK_NOT_FOUND": (-32001, 404),
    "TASK_NOT_CANCELABLE": (-32002, 400),
    "PUSH_NOTIFICATION_NOT_SUPPORTED": (-32003, 400),
    "UNSUPPORTED_OPERATION": (-32004, 400),
    "CONTENT_TYPE_NOT_SUPPORTED": (-32005, 400),
    "VERSION_NOT_SUPPORTED": (-32009, 400),
    "INVALID_PARAMS": (-32602, 400),
    "UNAUTHENTICATED": (-32000, 401),
}


def message(*parts, **fields):
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    return {"messageId": secrets.token_hex(8), "role": "ROLE_USER", "parts": parts, **fields}


def state(holder):
    return holder["status"]["state"].removeprefix("TASK_STATE_").lower()


def said(holder):
    return "".join(part["text"] for part in holder["status"].get("message", {}).get("parts", []))


def outline(events):
    """Each event of a stream in a word."""
    return [
        "task"
        if "task" in event
        else state(event["statusUpdate"])
        if "statusUpdate" in event
        else event["artifactUpdate"]["artifact"]["name"]
        for event in events
    ]


class A2aCaller:
    def __init__(self, api, binding="JSONRPC"):
        self.url, self.is_rpc = api.url + PATH, binding == "JSONRPC"
        headers = {"A2A-Version": "1.0"} | ({"Fd-App-Key": api.member.app_key} if api.member else {})
        self.http = httpx2.Client(headers=headers, timeout=PATIENCE_SECONDS, trust_env=False, verify=False)

    def request(self, operation, **params):
        if self.is_rpc:
            body = {"jsonrpc": "2.0", "id": 7, "method": operation, "params": params}
            return self.http.build_request("POST", self.url, content=json.dumps(body))
        method, path = ROUTES[operation].format(**params).split(" ", 1)
        content = {"content": json.dumps(params)} if method == "POST" else {"params": params}
        return self.http.build_request(method, f"{self.url}/{path}", **content)

    def _result(self, body):
        assert "error" not in body, body
        assert not self.is_rpc or (body["jsonrpc"], body["id"]) == ("2.0", 7)
        return body["result"] if self.is_rpc else body

    def call(self, operation, **params):
        return self._result(self.http.send(self.request(operation, **params)).json())

    def error(self, operation, **params):
        """The reason and the message, once the codes are seen to fit."""
        response = self.http.send(self.request(operation, **params))
        error = response.json()["error"]
        (info,) = error["data" if self.is_rpc else "details"]
        assert (info["@type"], info["domain"]) == ("type.googleapis.com/google.rpc.ErrorInfo", "a2a-protocol.org")
        code, status = CODES[info["reason"]]
        expected = (code, 401 if status == 401 else 200) if self.is_rpc else (status, status)
        assert (error["code"], response.status_code) == expected
        return info["reason"], error["message"]

    def send(self, *parts, **fields):
        return self.call("SendMessage", message=message(*parts, **fields))["task"]

    def start(self, *parts, **fields):
        configuration = {"returnImmediately": True}
        return self.call("SendMessage", message=message(*parts, **fields), configuration=configuration)["task"]

    def get(self, task, **params):
        return self.call("GetTask", id=task["id"], **params)

    def await_state(self, task, wanted):
        return eventually(lambda: state(now := self.get(task)) == wanted and now, f"the task to be {wanted}")

    @contextmanager
    def stream(self, operation, **params):
        """Gives the events, and an error as it is."""
        response = self.http.send(self.request(operation, **params), stream=True)
        try:
            assert response.headers["content-type"].startswith("text/event-stream"), response.read()
            bodies = (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: "))
            yield (body if "error" in body else self._result(body) for body in bodies)
        finally:
            response.close()
