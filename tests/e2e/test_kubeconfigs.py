"""Kubeconfigs as distributions write them and as people save them. driftgate and its helm must agree on each."""

import json
import os
import pty
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
import yaml

from harness.faults import faulty_api
from harness.program import program
from harness.proxies import forwarding, tinyproxy
from harness.servers import dead_port
from test_signing_in import account_name, release, users_in_plan  # noqa: F401

PLUGIN = """#!/bin/sh
echo run >>"$(dirname "$0")/runs"
test "$1 $PROFILE" = "get-token ops" || exit 1
echo "$KUBERNETES_EXEC_INFO" | grep -q '"interactive":false' || exit 1
cat "$(dirname "$0")/credential.json"
"""


@pytest.fixture
def lab(release):  # noqa: F811
    return release


@pytest.fixture
def token(lab):
    return lab.cluster.token_for("upgrader", lab.namespace)


def config_of(lab, user, **cluster):
    return yaml.safe_load(lab.cluster.write_kubeconfig(user, **cluster).read_text())


def signs_in(lab, kubeconfig):
    return users_in_plan(lab, env={"KUBECONFIG": str(kubeconfig)}) == {account_name(lab)}


@pytest.mark.parametrize("version", ["v1beta1", "v1"], ids=["EKS and GKE", "AKS"])
def test_an_exec_plugin_runs_once_for_driftgate_and_helm(lab, token, tmp_path, version):
    api_version = f"client.authentication.k8s.io/{version}"
    (tmp_path / "credential.json").write_text(json.dumps(
        {"apiVersion": api_version, "kind": "ExecCredential", "status": {"token": token}}))
    (tmp_path / "plugin").write_text(PLUGIN)
    (tmp_path / "plugin").chmod(0o700)
    config = config_of(lab, {"exec": {
        "apiVersion": api_version, "command": "./plugin", "args": ["get-token"], "provideClusterInfo": True,
        "env": [{"name": "PROFILE", "value": "ops"}], "interactiveMode": "IfAvailable"}})
    arn = "arn:aws:eks:eu-west-1:012345678901:cluster/lab"
    config["contexts"][0]["name"] = config["current-context"] = arn
    (tmp_path / "config").write_text(yaml.dump(config))

    assert signs_in(lab, tmp_path / "config")
    assert (tmp_path / "runs").read_text() == "run\n"


def test_a_list_of_kubeconfigs_is_merged_with_paths_relative_to_each(lab, token, tmp_path):
    config = config_of(lab, {"tokenFile": "token"}, **{"certificate-authority": "ca.crt"})
    for part, file, content in (("clusters", "ca.crt", lab.cluster.ca_file.read_text()), ("users", "token", token)):
        (tmp_path / part).mkdir()
        (tmp_path / part / file).write_text(content + "\n")
        (tmp_path / part / "config").write_text(yaml.dump({part: config.pop(part)}))
    (tmp_path / "config").write_text(yaml.dump(config))

    assert signs_in(lab, ":".join(str(tmp_path / name) for name in
                                  ("missing", "config", "clusters/config", "users/config")))


@pytest.mark.parametrize("save", [
    lambda text: text.replace("\n", "\r\n").encode(), lambda text: text.encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"), lambda text: f"---\n# mine\n---\n{text}---\n".encode(),
    lambda text: json.dumps(yaml.safe_load(text), indent="\t").encode(),
], ids=["CRLF", "byte-order mark", "PowerShell", "empty documents", "JSON"])
def test_a_kubeconfig_means_the_same_however_it_was_saved(lab, token, tmp_path, save):
    (tmp_path / "config").write_bytes(save(yaml.dump(config_of(lab, {"token": token}))))

    assert signs_in(lab, tmp_path / "config")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_token_file_and_a_ca_file_may_come_from_powershell(lab, token, tmp_path, encoding):
    (tmp_path / "token").write_text(f"{token}\r\n", encoding)
    (tmp_path / "ca.crt").write_text(lab.cluster.ca_file.read_text(), encoding)

    assert signs_in(lab, lab.cluster.write_kubeconfig({"tokenFile": str(tmp_path / "token")},
                                                      **{"certificate-authority": str(tmp_path / "ca.crt")}))


def test_a_token_stands_in_for_a_token_file_that_is_missing(lab, token, tmp_path):
    assert signs_in(lab, lab.cluster.write_kubeconfig({"token": token, "tokenFile": str(tmp_path / "missing")}))


def test_all_that_a_kubeconfig_impersonates_is_sent_by_driftgate_and_helm(lab):
    other = {"username": "ana", "uid": "7", "groups": ["system:masters"], "extra": {"example.test/why": ["outage"]}}
    kubeconfig = lab.cluster.write_kubeconfig({
        "token": lab.cluster.token, "as": "ana", "as-uid": "7", "as-groups": other["groups"],
        "as-user-extra": other["extra"]})

    with lab.cluster.audit() as events:
        assert lab.plan("--kubeconfig", kubeconfig).verdict == "hold"

    seen = [event["impersonatedUser"] for event in events if "impersonatedUser" in event]
    assert seen and all((user["uid"], user["extra"]) == (other["uid"], other["extra"]) for user in seen)


def test_a_plugins_prompt_reaches_a_terminal_and_its_helper_is_not_waited_for(lab, token, tmp_path):
    credential = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": token}}
    os.mkfifo(tmp_path / "end")
    script = f"echo enter the code ABCD >&2; cat {tmp_path}/end & echo '{json.dumps(credential)}'"
    kubeconfig = lab.cluster.write_kubeconfig({"exec": {"command": "/bin/sh", "args": ["-c", script]}})
    screen, terminal = pty.openpty()

    done = subprocess.run([program(), "--plan", "-n", lab.namespace, "--kubeconfig", kubeconfig, "--timeout", "30s"],
                          env=lab.env, stdout=subprocess.DEVNULL, stderr=terminal)

    (tmp_path / "end").write_text("")
    assert done.returncode == 2 and b"enter the code ABCD" in os.read(screen, 4096)


def test_a_retired_auth_provider_and_a_dead_proxy_are_named(lab):
    retired = lab.cluster.write_kubeconfig({"auth-provider": {"name": "gcp"}})
    assert "auth-provider gcp" in lab.plan("--kubeconfig", retired).why_unknown()
    with dead_port() as port:
        behind = lab.cluster.write_kubeconfig(**{"proxy-url": f"http://127.0.0.1:{port}"})
        assert f"through the proxy 127.0.0.1:{port}" in lab.plan("--kubeconfig", behind).why_unknown()


def test_an_ipv6_server_is_verified_by_tls_server_name(lab, token):
    with forwarding(socket.AF_INET6, "::1", urlsplit(lab.cluster.server).port) as port:
        server = f"https://[::1]:{port}"
        named = lab.cluster.write_kubeconfig({"token": token}, server=server, **{"tls-server-name": "localhost"})
        assert signs_in(lab, named)
        assert "certificate" in lab.plan("--kubeconfig", lab.cluster.write_kubeconfig(server=server)).why_unknown()


def test_a_server_url_may_have_a_path(lab, tmp_path):
    with faulty_api(lab.cluster, tmp_path, prefix="/k8s/clusters/c-1") as proxy:
        assert lab.plan("--kubeconfig", proxy.kubeconfig).verdict == "hold"

    assert {method.split()[0] for method, _ in proxy.seen} >= {"helm", "GET"}


def test_proxy_url_is_used_by_driftgate_and_helm(lab, token, tmp_path):
    with tinyproxy(tmp_path) as proxy:
        assert signs_in(lab, lab.cluster.write_kubeconfig({"token": token}, **{"proxy-url": proxy.url}))
        assert proxy.requests().count(f"CONNECT {urlsplit(lab.cluster.server).netloc}") >= 2


def test_helms_own_variables_cannot_point_it_at_another_cluster(lab, token):
    with dead_port() as port:
        env = {"KUBECONFIG": str(lab.cluster.write_kubeconfig({"token": token})), "HELM_KUBECONTEXT": "other",
               "HELM_KUBEAPISERVER": f"https://127.0.0.1:{port}", "HELM_KUBETOKEN": lab.cluster.token}
        assert users_in_plan(lab, env=env) == {account_name(lab)}


def test_in_a_pod_the_repository_goes_through_the_proxy_and_the_api_server_does_not(lab, token, tmp_path):
    (tmp_path / "token").write_text(token)
    (tmp_path / "namespace").write_text(lab.namespace)
    (tmp_path / "ca.crt").write_bytes(lab.cluster.ca_file.read_bytes())
    helm = tmp_path / "helm"
    helm.write_text(f'#!/bin/sh\n[ "$1" != upgrade ] || (env; cat "$KUBECONFIG") >{tmp_path}/seen\nexec helm3 "$@"\n')
    helm.chmod(0o700)
    server = urlsplit(lab.cluster.server)
    # The proxy hands this name to the loopback repository; nothing ever looks it up.
    with tinyproxy(tmp_path, upstreams={"charts.test": urlsplit(lab.repository.url).netloc}) as proxy:
        pod = {"KUBECONFIG": "", "KUBERNETES_SERVICE_HOST": server.hostname, "NO_PROXY": ".svc",
               "KUBERNETES_SERVICE_PORT": str(server.port), "DRIFTGATE_SERVICE_ACCOUNT_DIR": str(tmp_path),
               "HTTP_PROXY": proxy.url, "HTTPS_PROXY": proxy.url}
        plan = lab.plan("--repo", "http://charts.test", "--helm", helm, env=pod)
        requests = proxy.requests()

    assert (plan.verdict, plan["chart"]["target"], plan["errors"]) == ("hold", "1.1.0", []), plan
    assert requests and all(request.startswith("GET http://charts.test/") for request in requests)
    seen_by_helm = (tmp_path / "seen").read_text()
    assert '"proxy-url":""' in seen_by_helm and proxy.url not in seen_by_helm
