"""A cluster per test process, and a release in a fresh namespace per test."""

import os

import pytest

pytest.register_assert_rewrite("harness")

from harness import objects  # noqa: E402
from harness.cluster import running_cluster  # noqa: E402
from harness.release import new_release  # noqa: E402

# The servers trade memory for time. Clients get an environment of their own, so driftgate is tested without this.
os.environ.setdefault("GOGC", "400")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: only for `scripts/test --long`")
    config.addinivalue_line("markers", "both_helms: Helm 4 behaves differently here, so it is tried in every run")


def is_long(item):
    is_second_helm = hasattr(item, "callspec") and item.callspec.params.get("each_helm") == 4
    return item.get_closest_marker("long") or (is_second_helm and not item.get_closest_marker("both_helms"))


def pytest_collection_modifyitems(config, items):
    if not os.environ.get("DRIFTGATE_LONG"):
        config.hook.pytest_deselected(items=[item for item in items if is_long(item)])
        items[:] = [item for item in items if not is_long(item)]


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture
def release(cluster, tmp_path):
    with new_release(cluster, tmp_path) as fresh:
        yield fresh


@pytest.fixture(scope="module")
def shared_release(cluster, tmp_path_factory):
    """For a module whose tests only read: install once, in a fixture built on this one."""
    with new_release(cluster, tmp_path_factory.mktemp("shared")) as fresh:
        yield fresh


@pytest.fixture(params=[3, 4], ids=["helm3", "helm4"])
def each_helm(request, release):
    """Runs the test with Helm 3, and in a long run with Helm 4 too, which installs a release server-side."""
    release.helm = request.param
    return request.param


@pytest.fixture
def default_account(release):
    """Without it the server refuses every pod, and only after waiting more than a second for the account to appear."""
    release.create(objects.service_account("default"))
