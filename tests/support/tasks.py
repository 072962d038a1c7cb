"""Scripting several agents at once, and reading their tasks."""

from tests.support.api import of_kind
from tests.support.script import Reply, say, tool_call
from tests.support.waiting import eventually


def cast(model, **scripts):
    """Each agent's replies, by the last word of its first message. After them, it says "Noted."."""

    def reply(request):
        script = scripts.get(request.messages[0].text.split()[-1], [])
        step = sum(message.role == "assistant" for message in request.messages)
        chosen = script[step] if step < len(script) else say("Noted.")
        return chosen(request) if callable(chosen) else chosen

    model.otherwise = reply


def dispatch(*prompts, agent_name="general"):
    return Reply(calls=[tool_call("agent_dispatch", agent_name=agent_name, prompt=prompt) for prompt in prompts])


def requests_of(model, prompt):
    return [request for request in model.requests if request.messages[0].text.split()[-1] == prompt]


def tasks_of(api, session_id, **fields):
    return api.call("session/task/list", session_id=session_id, **fields)["tasks"]


def await_tasks(api, session_id, *statuses):
    def reached():
        tasks = tasks_of(api, session_id)
        return tuple(task["status"] for task in tasks) == statuses and tasks

    return eventually(reached, f"the tasks to be {statuses}")


def reports(events):
    return [report for event in of_kind(events, "user_message") for report in event["detail"]["reports"]]


def await_reports(api, session_id, count):
    """Also waits for the turn that reads them."""
    eventually(lambda: len(reports(api.get(session_id)["events"])) >= count, f"{count} reports")
    return reports(api.settle(session_id))


def await_turn_end(api, session_id):
    """Subagents may still be at work."""
    eventually(lambda: not api.get(session_id)["session"]["current_turn_started_at"], "the turn to end")
