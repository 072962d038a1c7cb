"""A scripted session on a runner, against a real kube-apiserver."""

import json
from contextlib import closing

import pytest

from tests.support.api import of_kind, results
from tests.support.kubernetes import Cluster
from tests.support.runner import audited, await_approval, begin, decide, outputs
from tests.support.script import bash
from tests.support.tasks import cast

pytestmark = pytest.mark.servers

LABELS = {"app": "checkout"}
UNDO = "kubectl rollout undo deployment/checkout -n shop"
PASSWORD = "tide-gauge-4471"


def pod_template(version, **labels):
    container = {"name": "app", "image": f"checkout:{version}", "env": [{"name": "DB_PASSWORD", "value": PASSWORD}]}
    return {"metadata": {"labels": LABELS | labels}, "spec": {"containers": [container]}}


def workload(kind, name, revision, template, **metadata):
    annotations = {"deployment.kubernetes.io/revision": str(revision)}
    return {
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": {"name": name, "labels": LABELS, "annotations": annotations, **metadata},
        "spec": {"selector": {"matchLabels": LABELS}, "template": template},
    }


@pytest.fixture
def cluster(tmp_path_factory):
    """Version 2 of a deployment has been rolled out, and crashes."""
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        cluster.start().kubectl("create", "namespace", "shop")

        def create(manifest):
            return cluster.kubectl("create", "-n", "shop", "-f", "-", given=manifest)

        uid = create(workload("Deployment", "checkout", 2, pod_template(2)))["metadata"]["uid"]
        owner = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "checkout", "uid": uid, "controller": True}
        for version in (1, 2):
            template = pod_template(version, **{"pod-template-hash": f"v{version}"})
            create(workload("ReplicaSet", f"checkout-v{version}", version, template, ownerReferences=[owner]))
        create({"apiVersion": "v1", "kind": "Pod", **pod_template(2), "metadata": {"name": "checkout-a"}})
        state = {"waiting": {"reason": "CrashLoopBackOff"}}
        crashing = {
            "name": "app",
            "image": "checkout:2",
            "imageID": "",
            "ready": False,
            "restartCount": 7,
            "state": state,
        }
        patch = json.dumps({"status": {"phase": "Running", "containerStatuses": [crashing]}})
        cluster.kubectl("patch", "pod", "checkout-a", "-n", "shop", "--subresource=status", "--type=merge", "-p", patch)
        yield cluster


def test_it_inspects_freely_and_rolls_back_only_once_approved(api, model, new_runner, cluster):
    def rollout():
        deployment = cluster.kubectl("get", "deployment", "checkout", "-n", "shop")
        return deployment["spec"]["template"]["spec"]["containers"][0]["image"], deployment["metadata"]["generation"]

    runner = new_runner(api, variables=cluster.variables).start()
    inspections = [
        "kubectl get pods -n shop | grep -v Running",
        "kubectl -n shop describe pod checkout-a",
        "kubectl get deployment checkout -n shop -o yaml",
        "kubectl rollout history deployment/checkout -n shop",
    ]
    cast(model, go=[*map(bash, inspections), bash(UNDO)])
    denied, approved = begin(api, runner.id), begin(api, runner.id)
    for session_id in (denied, approved):
        assert await_approval(api, session_id)["approval"]["command"] == UNDO
        events = api.settle(session_id)
        assert ([each["status"] for each in results(events)], len(of_kind(events, "asked"))) == (["ok"] * 4, 1)
        assert ["CrashLoopBackOff" in output for output in outputs(events)[:2]] == [True, True]
        assert ("DB_PASSWORD" in json.dumps(events), PASSWORD in json.dumps(events)) == (True, False)

    decide(api, denied, False, reason="Page the owner first.")
    assert rollout() == ("checkout:2", 1)
    assert "rolled back" in outputs(decide(api, approved))[-1]
    assert rollout() == ("checkout:1", 2)
    assert [entry["detail"]["command"] for entry in audited(api, action="command.started")].count(UNDO) == 1
