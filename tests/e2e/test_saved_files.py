"""Policy, values and intended-values files mean the same however people save them."""

import json

import pytest
import yaml

from harness import objects
from harness.edits import Put

SETTINGS = objects.config_map("settings", greeting="{{ .Values.text.greeting }}")
PATCHED = "grüezi"
POLICY = """# Ours.
rules:
  - &quiet
    match: {rule: patch-reverted, kind: ConfigMap}  # Regenerated at night.
    action: warn
    reason: déjà vu
  - {<<: *quiet, match: {kind: Secret}}
"""
VALUES = f"""# Ours.
text:
  <<: &common
    greeting: {PATCHED}  # As in the patch.
"""
WAYS = {
    "plain": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "no last line break": lambda text: text.rstrip().encode(),
    "empty documents": lambda text: f"---\n# Nothing.\n---\n{text}---\n".encode(),
    "JSON": lambda text: json.dumps(yaml.safe_load(text), indent="\t").encode(),
}
each_way = pytest.mark.parametrize("way", WAYS)


@pytest.fixture(scope="module")
def release(shared_release):
    shared_release.install(SETTINGS, values={"text": {"greeting": "hello"}})
    shared_release.patch(SETTINGS, Put("data.greeting", PATCHED))
    return shared_release


def saved(tmp_path, way, text):
    (tmp_path / "file.yaml").write_bytes(WAYS[way](text))
    return tmp_path / "file.yaml"


@each_way
def test_a_policy(release, tmp_path, way):
    plan = release.plan("--policy", saved(tmp_path, way, POLICY))

    assert plan.verdict == "permit" and "déjà vu" in json.dumps(plan.finding("patch-reverted"), ensure_ascii=False)


@pytest.mark.parametrize("helm, way", [(helm, way) for helm in (3, 4) for way in WAYS
                                       if (helm, way) != (3, "empty documents")])
def test_values_reach_helm(release, tmp_path, way, helm):
    release.helm = helm

    assert [patch["rule"] for patch in release.plan("-f", saved(tmp_path, way, VALUES)).patches()] == ["patch-adopted"]


@pytest.mark.parametrize("text", [f"---\n---\n{VALUES}", f"text: {{greeting: hi}}\n---\n{VALUES}"],
                         ids=["empty", "full"])
def test_values_in_a_second_document_count_for_helm_4_and_are_named_for_helm_3(release, tmp_path, text):
    file = saved(tmp_path, "plain", text)
    release.helm = 4
    assert release.plan("-f", file).finding("patch-adopted")
    release.helm = 3
    plan = release.plan("-f", file)
    assert plan.finding("patch-reverted") and "file.yaml that come after its first YAML document" in plan["notes"][0]


@each_way
def test_intended_values(release, tmp_path, way):
    same = release.plan("--intended-values", saved(tmp_path, way, VALUES.replace(PATCHED, "hello")))
    other = release.plan("--intended-values", saved(tmp_path, way, VALUES))

    assert (len(same.findings("values-differ")), len(other.findings("values-differ"))) == (0, 1)


@pytest.mark.parametrize("flag", ["--policy", "-f", "--intended-values", "--kubeconfig"])
@pytest.mark.parametrize("content, cause", [
    ("a: déjà\n".encode("cp1252"), "UTF-8"), ("a: b\n".encode("utf-16-le"), "UTF-8"), (b"a:\n\tb: c\n", "file.yaml:2"),
], ids=["Windows-1252", "UTF-16 without a mark", "tabs"])
def test_what_cannot_be_read_is_named(release, tmp_path, flag, content, cause):
    (tmp_path / "file.yaml").write_bytes(content)

    outcome = release.plan(flag, tmp_path / "file.yaml")

    assert outcome.code == 1 and "file.yaml" in outcome.output and cause in outcome.output, outcome
