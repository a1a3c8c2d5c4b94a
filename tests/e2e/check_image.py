"""The chart's CronJob in the real image, under buildah. Not in the default run: `scripts/image --test` runs it."""

import os

import pytest

from harness.deployed import POLICY, install_gate, install_trainer, publish_trainer, restrict, run_gate, stored_report
from harness.outage import OPEN_PROXY
from harness.program import Outcome
from harness.release import new_release
from harness.tools import run

IMAGE = "localhost/driftgate"


@pytest.fixture(scope="module")
def working_container():
    name = run("buildah", "from", "--pull-never", IMAGE).stdout.strip()
    yield name
    run("buildah", "rm", name)


def test_the_image_names_a_user_that_a_kubelet_can_tell_is_not_root():
    assert run("buildah", "inspect", "--type", "image", "--format", "{{.OCIv1.Config.User}}",
               IMAGE).stdout.strip() == "65532:65532"


@pytest.mark.parametrize("helm, identity", [(3, "upgrader"), (4, "own")])
def test_the_image_holds_and_resumes_an_upgrade(cluster, tmp_path, working_container, helm, identity):
    def run_in_image(pod, container):
        options = [f"--env={name}={value}" for name, value in pod.environment(container).items()]
        read_only = {mount["mountPath"] for mount in container["volumeMounts"] if mount.get("readOnly")}
        for path, folder in pod.mounts(container).items():
            folder.chmod(0o777)
            options.append(f"--volume={folder}:{path}:{'ro' if path in read_only else 'rw'}")
        done = run("buildah", "run", "--network=host", "--cap-drop=all", *options, working_container, "--",
                   *container["command"], *container["args"], check=False)
        return Outcome(done.returncode, done.stdout, done.stderr)

    with new_release(cluster, tmp_path, name="trainer") as trainer:
        trainer.helm = helm
        restrict(trainer)
        install_trainer(trainer)
        install_gate(trainer, identity=identity, reports={"volume": {"emptyDir": {}}})
        trainer.patch(POLICY, OPEN_PROXY)
        publish_trainer(trainer, "1.4.4")
        pod, _ = run_gate(trainer, run_in_image)
        assert trainer.paused
        assert stored_report(trainer)["upgrade"]["helm"].startswith(f"{helm}.")
        # The container's root is the user who runs buildah.
        writer, = {path.stat().st_uid for path in (pod.folder / "reports").iterdir()}
        assert writer != os.geteuid()

        publish_trainer(trainer, "1.4.5")
        run_gate(trainer, run_in_image)
        assert not trainer.paused
