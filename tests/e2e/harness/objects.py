"""Small, valid Kubernetes objects. None refers to anything that it does not bring along."""

POD = "spec.template.spec"
WEB = f"{POD}.containers[name=web]"
RBAC = "rbac.authorization.k8s.io"


def resource(api_version, kind, name, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def namespace(name):
    return resource("v1", "Namespace", name)


def config_map(name, **data):
    return resource("v1", "ConfigMap", name, data=data or {"mode": "fast"})


def secret(name, **fields):
    return resource("v1", "Secret", name, **fields)


def service_account(name):
    return resource("v1", "ServiceAccount", name)


def service(name):
    """Headless, so that a long run cannot use up the cluster's addresses."""
    return resource("v1", "Service", name,
                    spec={"clusterIP": "None", "selector": {"app": name}, "ports": [{"name": "http", "port": 80}]})


def deployment(name):
    container = {"name": "web", "image": "registry.example/web:1.0", "args": ["--port=80"],
                 "env": [{"name": "MODE", "value": "fast"}, {"name": "LEVEL", "value": "info"}],
                 "resources": {"limits": {"memory": "6Gi"}}}
    return resource("apps/v1", "Deployment", name, spec={
        "selector": {"matchLabels": {"app": name}},
        "template": {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}}})


def job_spec(**container):
    return {"template": {"spec": {
        "restartPolicy": "Never", "containers": [{"name": "run", "image": "registry.example/task:1.0", **container}]}}}


def job(name, **spec):
    return resource("batch/v1", "Job", name, spec={**job_spec(), **spec})


def cron_job(name, **container):
    return resource("batch/v1", "CronJob", name,
                    spec={"schedule": "17 * * * *", "jobTemplate": {"spec": job_spec(**container)}})


def network_policy(name, **directions):
    """Selects pods of its own, so that policies side by side do not allow each other's connections."""
    return resource("networking.k8s.io/v1", "NetworkPolicy", name, spec={
        "podSelector": {"matchLabels": {"role": name}},
        "policyTypes": [direction.capitalize() for direction in directions],
        **{direction: rules for direction, rules in directions.items() if rules is not None}})


def allow(side, app, port, protocol="TCP"):
    """A NetworkPolicy rule; side is "to" or "from"."""
    return {side: [{"podSelector": {"matchLabels": {"app": app}}}],
            "ports": [{"port": port, **({"protocol": protocol} if protocol else {})}]}


def grant(verbs, resources, groups=("",)):
    return {"apiGroups": list(groups), "resources": list(resources), "verbs": list(verbs)}


def role(name, *rules, kind="Role"):
    return resource(f"{RBAC}/v1", kind, name, rules=list(rules))


def role_binding(name, account, account_namespace="{{ .Release.Namespace }}"):
    """Binds the Role of the same name."""
    return resource(f"{RBAC}/v1", "RoleBinding", name, roleRef={"apiGroup": RBAC, "kind": "Role", "name": name},
                    subjects=[{"kind": "ServiceAccount", "name": account, "namespace": account_namespace}])


def widget_definition(group="example.test", **properties):
    properties = properties or {"size": {"type": "integer"}, "colour": {"type": "string"}}
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}}
    return resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"widgets.{group}", spec={
        "group": group, "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}]})


def cilium_definition():
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    return resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "ciliumnetworkpolicies.cilium.io", spec={
        "group": "cilium.io", "scope": "Namespaced",
        "names": {"kind": "CiliumNetworkPolicy", "plural": "ciliumnetworkpolicies"},
        "versions": [{"name": "v2", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}]})


def widget(name, group="example.test", **spec):
    return resource(f"{group}/v1", "Widget", name, spec=spec or {"size": 1})
