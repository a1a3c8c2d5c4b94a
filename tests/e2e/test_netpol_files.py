"""`driftgate netpol diff` and `netpol check` read files as people have them, with no cluster."""

import json
import subprocess

import pytest
import yaml

from harness import objects
from harness.edits import Put, edited
from harness.outage import FIXED_POLICY, POLICY
from harness.program import Outcome, program

CUT = "cut     role=worker -> app=results-proxy TCP/8888\n"
BARE = {key: value for key, value in FIXED_POLICY.items() if key not in ("kind", "apiVersion")}
ANCHORED = """
kind: NetworkPolicy
apiVersion: networking.k8s.io/v1
metadata: {name: worker}
spec:
  podSelector: {matchLabels: {role: worker}}
  policyTypes: [Egress]
  egress:
    - ports: [&dns {protocol: UDP, port: 53}]
    - to: [{podSelector: {matchLabels: {app: results-proxy}}}]
      ports: [{<<: *dns, protocol: TCP, port: 8888}]
"""
FORMS = {
    "many documents": "---\n# nothing\n---\n" + yaml.dump_all([objects.config_map("other"), FIXED_POLICY]),
    "kubectl get": yaml.dump({"apiVersion": "v1", "kind": "List", "items": [
        edited(FIXED_POLICY, Put("metadata.namespace", "lab"), Put("metadata.uid", "1"), Put("status", {}))]}),
    "a list whose items lack kind": json.dumps({"kind": "NetworkPolicyList", "items": [BARE]}),
    "a plain list whose items lack kind": json.dumps({"kind": "List", "items": [BARE]}),
    "a JSON array": json.dumps([FIXED_POLICY], indent="\t"),
    "JSON objects in a row": json.dumps(objects.config_map("other")) + "\n" + json.dumps(FIXED_POLICY),
    "anchors": ANCHORED,
    "UTF-16 with CRLF": ANCHORED.replace("\n", "\r\n").encode("utf-16"),
}


def netpol(folder, *arguments, stdin=b""):
    done = subprocess.run([program(), "netpol", *arguments], cwd=folder, input=stdin, capture_output=True,
                          env={"KUBECONFIG": "/dev/null"}, check=False)
    return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "old.yaml").write_text(yaml.dump(POLICY))
    (tmp_path / "fixed.yaml").write_text(yaml.dump(FIXED_POLICY))
    return tmp_path


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_policy_means_the_same(folder, form):
    text = FORMS[form] if isinstance(FORMS[form], bytes) else FORMS[form].encode()

    assert netpol(folder, "diff", "-", "fixed.yaml", stdin=text).code == 0
    different = netpol(folder, "diff", "-", "old.yaml", stdin=text)
    assert (different.code, different.stdout) == (2, CUT)


def test_stray_files_in_a_folder_are_passed_over_but_a_broken_policy_is_not(folder):
    tree = folder / "tree" / "deep"
    tree.mkdir(parents=True)
    (tree / "policy.yml").write_text(yaml.dump(FIXED_POLICY))
    (tree / "README.md").write_text("kind: NetworkPolicy: {")
    (tree / "values.yaml").write_text("replicas: 1")
    (tree / "template.yaml").write_text("name: {{ .Release.Name }}: x")
    assert netpol(folder, "diff", "tree", "fixed.yaml").code == 0

    (tree / "broken.yaml").write_text("kind: NetworkPolicy\nspec: [\n")
    refused = netpol(folder, "diff", "tree", "fixed.yaml")
    assert (refused.code, "broken.yaml:" in refused.stderr) == (1, True)


@pytest.mark.parametrize("name, text", [("missing.yaml", None), ("values.yaml", "replicas: 1")])
def test_a_file_that_is_missing_or_no_manifest_is_an_error(folder, name, text):
    if text:
        (folder / name).write_text(text)

    refused = netpol(folder, "diff", name, "fixed.yaml")

    assert (refused.code, name in refused.stderr) == (1, True)


def test_the_difference_is_structured_in_json(folder):
    opened, = netpol(folder, "diff", "old.yaml", "fixed.yaml", "-n", "lab", "-o", "json").report["opened"]

    assert opened["to"]["peers"] == [{"podSelector": {"matchLabels": {"app": "results-proxy"}},
                                      "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "lab"}}}]
    assert (opened["example"]["from"]["labels"], opened["example"]["port"]) == ({"role": "worker"}, 8888)


@pytest.mark.parametrize("source, destination, port, code, says", [
    ("lab:role=worker", "lab/results-proxy", "TCP/8888", 0, "allowed by lab/worker spec.egress[1]"),
    ("lab:role=worker", "lab:app=results-proxy", "UDP/8888", 2, "isolated by lab/worker"),
    ("lab:role=worker", "192.0.2.1", "UDP/53", 0, "spec.egress[0]"),
    ("lab:role=worker", "2001:db8::1", "TCP/443", 2, "no egress rule matches"),
    ("lab:role=web", "lab/results-proxy", "80", 0, "no policy isolates the source"),
    ("lab:role=worker", "lab/result-proxy", "TCP/80", 1, "did you mean results-proxy?"),
    ("worker", "lab/results-proxy", "TCP/80", 1, "NAMESPACE/NAME"),
    ("lab:role=worker", "lab/results-proxy", "TCP/70000", 1, "TCP/70000"),
])
def test_a_check_names_what_decides(folder, source, destination, port, code, says):
    (folder / "proxy.yaml").write_text(yaml.dump(objects.deployment("results-proxy")))

    outcome = netpol(folder, "check", "fixed.yaml", "proxy.yaml", "--from", source, "--to", destination, "--port", port)

    assert (outcome.code, says in outcome.output) == (code, True), outcome


DENY_ALL = objects.resource("cilium.io/v2", "CiliumNetworkPolicy", "deny",
                            spec={"endpointSelector": {}, "egress": [{}]})
ELSEWHERE = edited(DENY_ALL, Put("metadata.namespace", "elsewhere"))
CALICO = objects.resource("projectcalico.org/v3", "NetworkPolicy", "deny", spec={"types": ["Egress"]})
ADMIN = objects.resource("policy.networking.k8s.io/v1alpha1", "AdminNetworkPolicy", "deny", spec={"priority": 1})
ADDRESSES = objects.resource("cilium.io/v2", "CiliumCIDRGroup", "office", spec={"externalCIDRs": ["10.0.0.0/8"]})
REWORDED = edited(POLICY, Put("spec.egress", POLICY["spec"]["egress"] * 2))


@pytest.mark.parametrize("old, new, same", [
    ([POLICY], [POLICY, DENY_ALL], None), ([POLICY, CALICO], [POLICY], None), ([], [ADMIN], None),
    ([DENY_ALL], [edited(DENY_ALL, Put("spec.egress", [{"toEntities": ["all"]}]))], None),
    ([ADDRESSES], [edited(ADDRESSES, Put("spec.externalCIDRs", []))], None),
    ([POLICY, DENY_ALL], [REWORDED, DENY_ALL], None), ([POLICY, ADMIN], [REWORDED, ADMIN], None),
    ([POLICY, ELSEWHERE], [REWORDED, ELSEWHERE], True),
    ([POLICY, DENY_ALL], [POLICY, edited(DENY_ALL, Put("metadata.labels", {"chart": "2"}))], True),
    ([FIXED_POLICY], [POLICY, DENY_ALL], False)])
def test_no_sameness_is_claimed_where_a_policy_of_another_kind_has_a_say(folder, old, new, same):
    (folder / "a.yaml").write_text(yaml.dump_all(old))
    (folder / "b.yaml").write_text(yaml.dump_all(new))

    text, as_json = (netpol(folder, "diff", "a.yaml", "b.yaml", "-o", form) for form in ("text", "json"))

    assert text.code == as_json.code == {True: 0, None: 1, False: 2}[same], text
    assert ("the same connections" in text.stdout) == bool(same) == ("does not understand" not in text.stdout)
    assert (json.loads(as_json.stdout)["same"], not json.loads(as_json.stdout)["dependsOn"]) == (same, bool(same))


@pytest.mark.parametrize("other, allowed", [(DENY_ALL, None), (CALICO, None), (ADMIN, None), (ELSEWHERE, True)])
def test_a_connection_is_unknown_beside_a_policy_of_another_kind(folder, other, allowed):
    (folder / "other.yaml").write_text(yaml.dump(other))
    question = "check", "fixed.yaml", "other.yaml", "--from", "lab:role=worker", "--to", "lab:app=results-proxy"

    text, as_json = (netpol(folder, *question, "--port", "TCP/8888", "-o", form) for form in ("text", "json"))

    assert (text.code, text.stdout.split()[0]) == ((0, "ALLOWED") if allowed else (1, "UNKNOWN")), text
    assert json.loads(as_json.stdout)["allowed"] is allowed
