"""One Helm release in a namespace of its own, with the repository that its chart comes from."""

import base64
import contextlib
import gzip
import json
import re

import yaml

from . import objects
from .charts import Repository, as_yaml, write_chart
from .edits import Put, edited, field
from .program import driftgate, program
from .servers import encode, serving_folder
from .tools import ROOT, helm_version, run, tool

UPGRADE = 'helm upgrade "$RELEASE_NAME" "$CHART_NAME" --repo "$REPO_URL" -n "$RELEASE_NAMESPACE"'
UPGRADE_IF_NEWER = ('installed=$(helm list -o json); newest=$(helm show chart "$CHART_NAME" --repo "$REPO_URL"); '
                    f'is_newer "$newest" "$installed" || exit 0; {UPGRADE}')


@contextlib.contextmanager
def new_release(cluster, folder, name="app"):
    (folder / "repository").mkdir()
    with serving_folder(folder / "repository") as url:
        yield Release(cluster, folder, Repository(folder / "repository", url), name)


class Release:
    """Set `helm` (the major) and `env` before installing; both also apply to driftgate."""

    def __init__(self, cluster, folder, repository, name):
        self.cluster = cluster
        self.api = cluster.api
        self.folder = folder
        self.repository = repository
        self.name = self.chart = name
        self.namespace = cluster.new_namespace()
        self.helm = 3
        self.env = dict(cluster.env)
        self.newest = None
        self.cron_job = None

    # The chart

    def publish(self, version, *templates, values=None, files=None):
        """Returns the chart's folder."""
        folder = write_chart(self.folder / version / self.chart, self.chart, version, templates, values, files)
        self.repository.publish(folder, self.chart, version)
        self.newest = version
        return folder

    def upgrader(self, *edits, flags="--reuse-values", script=None):
        """A CronJob to put in the chart. From now on, plan() and reconcile() give driftgate only `-n`."""
        env = {"RELEASE_NAME": self.name, "RELEASE_NAMESPACE": self.namespace,
               "REPO_URL": self.repository.url, "CHART_NAME": self.chart}
        cron_job = objects.cron_job(
            f"{self.name}-auto-upgrade", image=f"alpine/helm:{helm_version(self.helm)}",
            command=["/bin/sh", "-c", script or f"{UPGRADE} {flags}"],
            env=[{"name": name, "value": value} for name, value in env.items()])
        label = Put('metadata.labels["app.kubernetes.io/component"]', "auto-upgrade")
        self.cron_job = edited(cron_job, label, *edits)
        return self.cron_job

    def write(self, name, document):
        path = self.folder / name
        path.write_text(as_yaml(document))
        return path

    # Helm

    def run_helm(self, *arguments, check=True):
        env = {**self.env, "HELM_QPS": "1000", "HELM_BURST_LIMIT": "1000", "GOGC": "400"}
        return run(tool(f"helm{self.helm}"), *arguments, "-n", self.namespace, env=env, check=check)

    def install(self, *templates, values=None, files=None, flags=()):
        """Publishes the templates as 1.0.0, and installs that."""
        self.publish("1.0.0", *templates, values=values, files=files)
        self.run_helm("install", self.name, self.repository.archive(self.chart, "1.0.0"),
                      "--disable-openapi-validation", *flags)

    def upgrade(self, *flags, to=None, check=True, validate=False):
        """The real `helm upgrade`, to the version published last."""
        return self.run_helm("upgrade", self.name, self.repository.archive(self.chart, to or self.newest), *flags,
                             *([] if validate else ["--disable-openapi-validation"]), check=check)

    def record(self, revision):
        return objects.secret(f"sh.helm.release.v1.{self.name}.v{revision}")

    def set_status(self, revision, status):
        """Rewrites a release record, to leave it as a Helm that was killed would."""
        stored = self.live(self.record(revision), "data.release")
        record = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(stored))))
        record["info"]["status"] = status
        packed = encode(base64.b64encode(gzip.compress(json.dumps(record).encode())))
        self.patch(self.record(revision), Put("data.release", packed), Put("metadata.labels.status", status),
                   manager="helm")

    # Live objects

    def live(self, obj, path=""):
        return field(self.api.get(obj, self.namespace), path)

    def create(self, obj):
        return self.api.create(obj, self.namespace)

    def patch(self, obj, *edits, manager="kubectl-patch"):
        return self.api.edit(obj, *edits, namespace=self.namespace, manager=manager)

    def scale(self, obj, replicas, manager="kubectl"):
        return self.api.merge(obj, {"spec": {"replicas": replicas}}, self.namespace, manager, "scale")

    def delete(self, obj):
        return self.api.delete(obj, self.namespace)

    def kubectl(self, *arguments, stdin=""):
        return self.cluster.kubectl("-n", self.namespace, *arguments, stdin=stdin)

    @property
    def paused(self):
        return self.live(self.cron_job, "spec.suspend")

    @property
    def state(self):
        return self.live(objects.config_map(f"driftgate-{self.name}"))

    # driftgate

    def driftgate(self, *arguments, env=None):
        """Adds `-n` and nothing else."""
        return driftgate(*arguments, "-n", self.namespace, env={**self.env, **(env or {})})

    def plan(self, *flags, output="json", env=None):
        values = ["-v"] if output == "json" else []
        return self.driftgate("--plan", *self._settings(flags), "-o", output, *values, env=env)

    def line(self, *flags, chart=None):
        """The words after `helm upgrade`, for the version published last."""
        return [self.name, chart or self.repository.archive(self.chart, self.newest), "-n", self.namespace, *flags]

    def plan_line(self, *flags, chart=None, own=(), stdin=""):
        return driftgate("--plan", "-o", "json", "-v", *own, "--", tool(f"helm{self.helm}"), "upgrade",
                         *self.line(*flags, chart=chart), env=self.env, stdin=stdin)

    def put_helm_on_path(self):
        """As `helm`, beside `driftgate`: as on a user's machine. Set `helm` first."""
        folder = self.folder / "bin"
        folder.mkdir()
        (folder / "helm").symlink_to(tool(f"helm{self.helm}"))
        (folder / "driftgate").symlink_to(program())
        self.env |= {"PATH": f"{folder}:{self.env['PATH']}", "HOME": str(self.folder)}
        return folder

    def shell(self, command, check=True):
        return run("sh", "-c", f'cd "{self.folder}" && {command}', env=self.env, check=check)

    @property
    def revision(self):
        return json.loads(self.run_helm("history", self.name, "-o", "json").stdout)[-1]["revision"]

    def reader(self):
        """A kubeconfig whose account has just the Role that the docs give for reading."""
        text = (ROOT / "docs" / "your-helm-line.md").read_text()
        role = yaml.safe_load(re.search(r"```yaml\n(apiVersion: rbac.*?)```", text, re.S)[1])
        role["metadata"] = {"name": "reader"}
        for obj in objects.service_account("reader"), role, objects.role_binding("reader", "reader", self.namespace):
            self.create(obj)
        return self.cluster.kubeconfig_for("reader", self.namespace)

    def reconcile(self, *flags, output="json", env=None):
        return self.driftgate("reconcile", *self._settings(flags), "-o", output, env=env)

    def _settings(self, flags):
        """The flags, and those that must stand in for an upgrader if the chart has none."""
        if self.cron_job:
            return flags
        needed = {"--release": self.name, "--helm": tool(f"helm{self.helm}")}
        if "--chart" not in flags:
            needed |= {"--repo": self.repository.url, "--chart": self.chart}
        return [*flags, *(word for flag, value in needed.items() if flag not in flags for word in (flag, value))]
