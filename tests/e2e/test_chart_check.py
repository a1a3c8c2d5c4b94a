"""`driftgate chart check`, with a real git repository and a chart repository on loopback."""

import pytest

from harness import objects
from harness.charts import Repository, pack, write_chart
from harness.program import driftgate
from harness.servers import dead_port, serving_folder
from harness.tools import environment, run, tool


class Project:
    """A git repository whose main branch has 1.9.46 of a chart, with the branch `mine` checked out."""

    def __init__(self, folder, repository):
        self.folder = folder / "project"
        self.chart = self.folder / "charts" / "app"
        self.repository = repository
        self.env = environment(folder, "/dev/null")
        run("git", "init", "-b", "main", self.folder, env=self.env)
        self.commit("1.9.46")
        self.git("switch", "-c", "mine")

    def git(self, *arguments):
        identity = ["-c", "user.name=Author", "-c", "user.email=author@example.test"]
        return run("git", "-C", self.folder, *identity, *arguments, env=self.env).stdout

    def commit(self, version, files=None, on=None):
        if on:
            self.git("switch", on)
        write_chart(self.chart, "app", version, [objects.config_map("settings")], files=files)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", version)
        if on:
            self.git("switch", "mine")

    def check(self, *flags):
        return driftgate("chart", "check", self.chart, *(flags or ["--against", "main"]), env=self.env)

    def verdict(self, *flags):
        outcome = self.check(*(flags or ["--against", "main"]), "-o", "json")
        return outcome.code, [finding["kind"] for finding in outcome.report["findings"]], outcome.report["nextVersion"]


@pytest.fixture
def project(tmp_path):
    (tmp_path / "repository").mkdir()
    with serving_folder(tmp_path / "repository") as url:
        yield Project(tmp_path, Repository(tmp_path / "repository", url))


def template(name):
    return {f"templates/{name}.yaml": objects.config_map(name)}


def test_two_branches_that_take_the_same_version_collide_before_and_after_git_merges_them(project):
    project.commit("1.9.47", template("mine"))
    assert project.verdict() == (0, [], None)
    project.commit("1.9.47", template("theirs"), on="main")

    outcome = project.check()

    assert (outcome.code, outcome.stdout) == (2, (
        "COLLISION  app 1.9.47\n\nmain already has 1.9.47, with other content: templates/mine.yaml, "
        "templates/theirs.yaml\n\nThe next free version is 1.9.48; set it in Chart.yaml.\n"))
    assert project.git("status", "--porcelain") == ""
    project.git("merge", "--no-edit", "main")
    assert project.verdict() == (2, ["not-raised"], "1.9.48")
    project.commit("1.9.48")
    assert project.verdict() == (0, [], None)


@pytest.mark.parametrize("mine, files, mains, expected", [
    ("1.9.46", template("mine"), "1.9.46", (2, ["not-raised"], "1.9.47")),
    ("1.9.47", template("mine"), "1.10.0", (2, ["behind"], "1.10.1")),
    ("1.9.46", {}, "1.10.0", (0, [], None)),
    ("1.9.46", {"README.md": "Read me."}, "1.10.0", (0, ["documentation"], None)),
    ("1.9.47", template("theirs"), "1.9.47", (0, [], None)),
], ids=["no bump", "behind", "untouched", "documentation", "the same change"])
def test_a_branch_is_compared_with_the_tip(project, mine, files, mains, expected):
    project.commit(mine, files)
    project.commit(mains, template("theirs"), on="main")
    assert project.verdict() == expected


def test_a_chart_is_compared_with_what_is_published(project):
    repo = ["--repo", project.repository.url]
    project.repository.publish(project.chart, "other", "1.0.0")
    assert project.verdict(*repo) == (0, [], None)
    for version in ("1.9.47", "1.9.49", "2.0.0"):
        project.repository.publish(write_chart(project.folder.parent / version, "app", version, []), "app", version)
    project.commit("1.9.47")

    assert project.verdict(*repo, "--against", "main") == (2, ["published"], "1.9.50")
    assert project.verdict(*repo, "--against", "mine") == (0, [], None)


def test_a_folder_equals_what_helm_packages_from_it(project):
    library = write_chart(project.folder.parent / "db", "db", "1.0.0", [])
    project.commit("1.9.47", {
        "Chart.yaml": "# Ours.\nversion: 1.9.47\nname: app\napiVersion: v2\nappVersion: 1.5\nkeywords: []\n"
                      "description: |\n  Two\n  lines\ndependencies: [{name: db, version: 1.0.0}]\n",
        ".helmignore": "*.bak\nscratch/\n", "a.bak": "x", "scratch/b": "x", "templates/.swap": "x",
        ".gitignore": "*.tgz\n", "../../common.txt": "shared"})
    (project.chart / "link.txt").symlink_to("../../common.txt")
    project.git("add", "-A")
    project.git("commit", "-m", "Link")
    (project.chart / "charts").mkdir()
    fetched = pack(library, "db", project.chart / "charts" / "db-1.0.0.tgz")
    run(tool("helm3"), "package", project.chart, "-d", project.repository.folder, env=project.env)
    project.repository.add(project.repository.archive("app", "1.9.47"), "app", "1.9.47")

    assert project.verdict("--repo", project.repository.url) == (0, [], None)
    assert project.verdict("--against", "mine") == (0, [], None)
    fetched.unlink()
    outcome = project.check("--repo", project.repository.url)
    assert outcome.code == 0 and "Not compared" in outcome.stdout, outcome


def depending_on(**dependency):
    return {"Chart.yaml": {"apiVersion": "v2", "name": "app", "version": "1.9.46", "dependencies": [dependency]}}


def test_a_lock_file_counts_by_the_versions_that_it_picks(project):
    def locked(version, generated):
        return depending_on(name="db", version="~1.0") | {
            "Chart.lock": {"dependencies": [{"name": "db", "version": version}], "generated": generated}}

    repo = ["--repo", project.repository.url]
    project.commit("1.9.46", locked("1.0.0", "Monday"), on="main")
    project.git("merge", "main")
    project.repository.publish(project.chart, "app", "1.9.46")
    project.commit("1.9.46", locked("1.0.0", "Tuesday"))
    assert project.verdict() == project.verdict(*repo) == (0, [], None)

    project.commit("1.9.46", locked("1.0.5", "Tuesday"))
    assert project.verdict(*repo, "--against", "main") == (2, ["not-raised", "published"], "1.9.47")


def test_a_change_to_a_local_dependency_changes_the_chart(project):
    library = project.chart.parent / "common"
    write_chart(library, "common", "1.0.0", [])
    project.commit("1.9.46", depending_on(name="common", version="1.0.0", repository="file://../common"), on="main")
    project.git("merge", "main")
    assert project.verdict() == (0, [], None)

    write_chart(library, "common", "1.0.0", [objects.config_map("shared")])
    outcome = project.check()
    assert outcome.code == 2 and "charts/common/templates/000.yaml" in outcome.stdout, outcome


def test_a_moved_chart_is_said_to_have_nothing_to_compare_with(project):
    project.chart = project.chart.rename(project.chart.parent / "moved")
    assert "main has no chart in this folder" in project.check().stdout


def test_the_next_version_of_a_stable_chart_is_stable(project):
    for version in ("1.9.46", "1.9.47-rc.1"):
        project.repository.publish(write_chart(project.folder.parent / version, "app", version, []), "app", version)
    assert project.verdict("--repo", project.repository.url) == (2, ["published"], "1.9.47")


def test_what_cannot_be_checked_is_an_error(project):
    def error(outcome):
        assert (outcome.code, outcome.stdout) == (1, ""), outcome
        return outcome.stderr

    assert "does not know the ref absent" in error(project.check("--against", "absent"))
    assert "nothing to compare" in error(project.check("-o", "json"))
    with dead_port() as port:
        assert "cannot fetch" in error(project.check("--repo", f"http://127.0.0.1:{port}"))
    (project.repository.folder / "index.yaml").write_text("<html>Sign in</html>")
    assert "not a readable chart index" in error(project.check("--repo", project.repository.url))

    project.commit("1.9.47")
    shallow = project.folder.parent / "shallow"
    project.git("clone", "--depth=1", "--no-single-branch", f"file://{project.folder}", shallow)
    project.chart = shallow / "charts" / "app"
    assert "shallow" in error(project.check("--against", "origin/main"))
    project.chart = write_chart(project.folder.parent / "loose", "app", "1.0.0", [])
    assert "git work tree" in error(project.check())
    project.chart = project.folder
    assert "no Chart.yaml" in error(project.check())
