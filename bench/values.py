"""How many of the settings that a major upgrade loses are named by `driftgate plan`, on the charts in a folder.

FOLDER holds archives named NAME-VERSION.tgz. Each NAME-VERSION.values.yaml makes a pair: that version is installed with
those values, and the upgrade to the next version there is planned with --reset-then-reuse-values.

Each leaf of the values is a setting, and a list is one leaf. The slow truth comes from rendering both charts with and
without each. A setting is lost if it changes the old manifest and not the new, unless it is the new chart's default.
The truth is kept in NAME-VERSION.truth.json until the values, the archives or this file's method change.

A key is falsely named if it covers no lost setting, or covers one that still has an effect. A false hold is one by
values-ignored where nothing is lost. If DRIFTGATE names a program, that one is measured.

Exits with 1 if there was a false hold, or if a pair could not be run.
"""

import argparse
import collections
import contextlib
import hashlib
import itertools
import json
import re
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Generator, Iterator

import yaml

from _effects import Json
from _lab import LAZY_COLLECTOR, Site, running_lab
from charts import NO_VALIDATION, RELEASE, Bench, create_claims, one_line, versions_by_chart

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "e2e"))

from harness.charts import Repository  # noqa: E402
from harness.program import program  # noqa: E402
from harness.servers import dead_port, serving_folder  # noqa: E402
from harness.tools import environment, run, tool  # noqa: E402

RULE = "values-ignored"
# Raise it when the truth is computed differently, so that what was kept is computed again.
METHOD = 1
# What charts ask of the cluster before they choose an API version.
CAPABILITIES = ["--kube-version", "1.34.3", "--api-versions",
                "networking.k8s.io/v1/Ingress,policy/v1/PodDisruptionBudget,autoscaling/v2/HorizontalPodAutoscaler"]
# A template that is added to each chart, so that Helm itself says what the defaults are, those of subcharts too.
PROBE = "templates/bench-values.yaml"

Setting = tuple[str, ...]
Leaves = dict[tuple[str | int, ...], str]


@dataclass(frozen=True)
class Pair:
    folder: Path
    chart: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.chart} {self.old} -> {self.new}"

    def archive(self, version: str) -> Path:
        return self.folder / f"{self.chart}-{version}.tgz"

    def file(self, suffix: str) -> Path:
        return self.folder / f"{self.chart}-{self.old}.{suffix}"


@dataclass
class Truth:
    """The keys are spelt as for --set. Each setting is in one list, unless the new chart refuses the values."""
    inputs: str
    refusal: str = ""
    lost: list[str] = field(default_factory=list)
    effective: list[str] = field(default_factory=list)
    now_default: list[str] = field(default_factory=list)
    never_effective: list[str] = field(default_factory=list)


@dataclass
class Render:
    error: str = ""
    leaves: Leaves = field(default_factory=dict)
    values: Json = field(default_factory=dict)


@dataclass
class Result:
    pair: Pair
    truth: Truth
    not_run: str = ""
    verdict: str = ""
    holds: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    seconds: float = 0

    @property
    def missed(self) -> list[str]:
        return [setting for setting in self.truth.lost if not any(covers(key, setting) for key in self.keys)]

    @property
    def falsely_named(self) -> list[str]:
        return [key for key in self.keys if not any(covers(key, setting) for setting in self.truth.lost)
                or any(covers(key, setting) for setting in self.truth.effective)]

    @property
    def false_hold(self) -> bool:
        return RULE in self.holds and not self.truth.lost and not self.truth.refusal


def covers(key: str, setting: str) -> bool:
    """Whether the key is the setting, a map above it, or an entry of its list."""
    return key == setting or setting.startswith(f"{key}.") or key.startswith(f"{setting}[")


def settings_of(values: Json, above: Setting = ()) -> Iterator[tuple[Setting, Any]]:
    for key, value in values.items():
        if isinstance(value, dict) and value:
            yield from settings_of(value, (*above, key))
        else:
            yield (*above, key), value


def without(values: Json, setting: Setting) -> Json:
    rest = without(values[setting[0]], setting[1:]) if setting[1:] else {}
    others = {key: value for key, value in values.items() if key != setting[0]}
    return others | {setting[0]: rest} if rest else others


def leaves_of(node: Any, *path: str | int) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Each line of a text is a leaf, so that one random line does not hide the rest of a configuration file."""
    if isinstance(node, str) and "\n" in node:
        node = node.split("\n")
    if node and isinstance(node, (dict, list)):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves_of(child, *path, key)
    else:
        yield path, str(node)


def render(chart: Path, values: Json, env: dict[str, str]) -> Render:
    done = run(tool("helm3"), "template", RELEASE, chart, "--skip-tests", *CAPABILITIES, "-f", "-",
               stdin=json.dumps(values), env=env, check=False)
    if done.returncode:
        return Render(one_line(done.stderr[max(done.stderr.find("Error: "), 0):]) or f"exit code {done.returncode}")
    rendered = Render()
    # An object is known by its template, since its name may be random.
    objects: dict[str, list[Any]] = collections.defaultdict(list)
    parts = re.split(r"^---\n# Source: (.*)\n", done.stdout, flags=re.MULTILINE)
    for source, text in zip(parts[1::2], parts[2::2]):
        if source.endswith(PROBE):
            rendered.values = json.loads(text.removeprefix("values:"))
        else:
            objects[source] += filter(None, yaml.load_all(text, yaml.CBaseLoader))
    rendered.leaves = dict(leaves_of({source: found for source, found in objects.items() if found}))
    return rendered


def differences(one: Render, other: Render) -> set[tuple[str | int, ...]]:
    return {path for path, _ in one.leaves.items() ^ other.leaves.items()}


class Subject:
    """One version of a chart, rendered with all of the values."""

    def __init__(self, archive: Path, values: Json, scratch: Path, env: dict[str, str]) -> None:
        with tarfile.open(archive) as tar:
            for member in tar:
                if ".." not in Path(member.name).parts and member.isfile() and (content := tar.extractfile(member)):
                    file = scratch.joinpath(*Path(member.name).parts[1:])
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(content.read())
        (scratch / PROBE).parent.mkdir(exist_ok=True)
        (scratch / PROBE).write_text("values: {{ toJson .Values }}\n")
        self.chart, self.values, self.env = scratch, values, env
        self.full = render(scratch, values, env)
        self.noise = differences(self.full, render(scratch, values, env))

    def leave_out(self, setting: Setting) -> tuple[bool, Json]:
        """Whether that changes the manifest or makes the chart fail, and the values that the chart then sees."""
        rest = render(self.chart, without(self.values, setting), self.env)
        return bool(rest.error or differences(self.full, rest) - self.noise), rest.values


def compute_truth(pair: Pair, inputs: str) -> Truth:
    values = yaml.safe_load(pair.file("values.yaml").read_text())
    with tempfile.TemporaryDirectory() as folder, dead_port() as port:
        scratch = Path(folder)
        # A values schema can name any host, so Helm gets a proxy that refuses.
        env = environment(scratch, scratch / "no-cluster") | LAZY_COLLECTOR
        env |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{port}")
        old, new = (Subject(pair.archive(version), values, scratch / version, env) for version in (pair.old, pair.new))
        if old.full.error:
            raise ValueError(f"the old chart refuses the values: {old.full.error}")
        truth = Truth(inputs, new.full.error)
        for setting, value in [] if truth.refusal else settings_of(values):
            key = ".".join(part.replace(".", r"\.") for part in setting)
            effective, defaults = new.leave_out(setting)
            if effective:
                truth.effective.append(key)
            elif not old.leave_out(setting)[0]:
                truth.never_effective.append(key)
            elif (setting, value) in settings_of(defaults):
                truth.now_default.append(key)
            else:
                truth.lost.append(key)
        return truth


def truth_of(pair: Pair) -> Truth:
    files = pair.file("values.yaml"), pair.archive(pair.old), pair.archive(pair.new)
    inputs = f"{METHOD}:{hashlib.sha256(b''.join(file.read_bytes() for file in files)).hexdigest()}"
    cache = pair.file("truth.json")
    with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):
        if (kept := json.loads(cache.read_text()))["inputs"] == inputs:
            return Truth(**kept)
    truth = compute_truth(pair, inputs)
    cache.write_text(json.dumps(asdict(truth), indent=2) + "\n")
    return truth


def plan(bench: Bench, site: Site, result: Result, local: bool) -> None:
    pair = result.pair
    if error := bench.run_helm(site, "install", RELEASE, pair.archive(pair.old), "-f", pair.file("values.yaml"),
                               NO_VALIDATION):
        result.not_run = f"the install failed: {error}"
        return
    create_claims(site)
    bench.publish(pair.chart, *([] if local else [pair.old, pair.new]))
    chart = [pair.archive(pair.new)] if local else [pair.chart, "--repo", bench.repository.url]
    done = run(program(), "plan", RELEASE, *chart, "-n", site.namespace, "--helm", bench.helm, "-o", "json", "-v",
               "--reset-then-reuse-values", "--version", pair.new, env=bench.cluster.env, check=False)
    (bench.results / f"{pair.chart}-{pair.old}.json").write_text(done.stdout)
    if not done.stdout.startswith("{"):
        result.not_run = f"driftgate exited with {done.returncode} and no report: {one_line(done.stderr)}"
        return
    [release] = json.loads(done.stdout)["releases"]
    result.verdict = release["verdict"]
    result.holds = sorted({finding["rule"] for finding in release["findings"] if finding["action"] == "hold"})
    result.keys = sorted({override["key"] for finding in release["findings"] if finding["rule"] == RULE
                          for override in finding["facts"]["overrides"]})


def measure_all(arguments: argparse.Namespace, results: list[Result]) -> Generator[Result, None, None]:
    with tempfile.TemporaryDirectory() as scratch:
        served, kept = Path(scratch) / "repository", arguments.results or Path(scratch) / "results"
        served.mkdir()
        kept.mkdir(parents=True, exist_ok=True)
        with running_lab(Path(scratch) / "cluster") as cluster, serving_folder(served) as url:
            bench = Bench(cluster, Repository(served, url), arguments.folder, kept, tool("helm3"),
                          validate=False, quick=True)
            for result in results:
                if not result.not_run:
                    start, site = time.monotonic(), Site(cluster)
                    try:
                        plan(bench, site, result, arguments.local)
                    except subprocess.TimeoutExpired as error:
                        result.not_run = f"{Path(error.cmd[0]).name} did not end within {error.timeout:.0f} s"
                    site.clear()
                    result.seconds = time.monotonic() - start
                yield result


def describe(result: Result) -> str:
    if result.not_run:
        return f"NOT RUN {result.pair}: {result.not_run}"
    parts = [f"refuses the values: {result.truth.refusal}" if result.truth.refusal
             else f"{len(result.truth.lost)} lost"]
    if not result.verdict:
        return f"{result.pair}: {parts[0]}"
    lists = {"held by": result.holds}
    if not result.truth.refusal:
        lists |= {"MISSED": result.missed, "FALSELY NAMED": result.falsely_named}
    parts += [f"{heading} {', '.join(names)}" for heading, names in lists.items() if names]
    parts += ["FALSE HOLD"] if result.false_hold else []
    return f"{result.verdict:8}{result.pair} ({result.seconds:.1f} s): {'; '.join(parts)}"


def counts(results: list[Result], planned: bool) -> Iterator[tuple[str, int]]:
    ran = [result for result in results if not result.not_run]
    judged = [result for result in ran if not result.truth.refusal]
    lost = sum(len(result.truth.lost) for result in judged)
    yield "pairs whose new chart takes the values", len(judged)
    yield "  that lose a setting", sum(bool(result.truth.lost) for result in judged)
    yield "lost settings", lost
    if planned:
        yield "  named", lost - sum(len(result.missed) for result in judged)
        yield "falsely named", sum(len(result.falsely_named) for result in judged)
        yield "false holds", sum(result.false_hold for result in judged)
        yield "unknown", sum(result.verdict == "unknown" for result in judged)
    yield "pairs whose new chart refuses the values", len(ran) - len(judged)
    yield "not run", len(results) - len(ran)


def prepare(pair: Pair) -> Result:
    try:
        return Result(pair, truth_of(pair))
    except ValueError as error:
        return Result(pair, Truth(""), not_run=str(error))


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench values", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("names", metavar="NAME", nargs="*", default=["*"], help="only these charts; * is a wildcard")
    parser.add_argument("--local", action="store_true",
                        help="upgrade from a local archive, so that the old chart is published nowhere")
    parser.add_argument("--truth-only", action="store_true", help="compute the slow truth, and start no cluster")
    parser.add_argument("--results", metavar="DIR", type=Path, help="keep each plan's report here")
    arguments = parser.parse_intermixed_args()
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder")
    pairs = [pair for chart, versions in versions_by_chart(arguments.folder, arguments.names).items()
             for old, new in itertools.pairwise(versions)
             if (pair := Pair(arguments.folder.resolve(), chart, old, new)).file("values.yaml").exists()]
    if not pairs:
        parser.error(f"{arguments.folder} has no pair with values for a chart named {' or '.join(arguments.names)}")

    # So that `timeout` or `kill` also stops the cluster, and leaves the counts so far.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    results = []
    try:
        prepared = (prepare(pair) for pair in pairs)
        with contextlib.closing(prepared if arguments.truth_only else measure_all(arguments, [*prepared])) as measured:
            for result in measured:
                results.append(result)
                print(describe(result), flush=True)
    except KeyboardInterrupt:
        print(f"stopped after {len(results)} of {len(pairs)} pairs")
    finally:
        print("", *(f"{name:44}{count:4}" for name, count in counts(results, not arguments.truth_only)), sep="\n")
    return int(len(results) < len(pairs) or any(result.not_run or result.false_hold for result in results))


if __name__ == "__main__":
    sys.exit(main())
