"""The smallest chart in which an operator's patch is at risk: a NetworkPolicy and an upgrader."""

from .edits import Append, edited
from .objects import allow, network_policy

POLICY = network_policy("worker", egress=[{"ports": [{"protocol": "UDP", "port": 53}]}])
OPEN_PROXY = Append("spec.egress", allow("to", "results-proxy", 8888))
FIXED_POLICY = edited(POLICY, OPEN_PROXY)


def install_patched(release, *upgrader_edits, **upgrader_options):
    """Installs 1.0.0, patches its policy, and publishes a 1.1.0 that would undo the patch."""
    release.install(POLICY, release.upgrader(*upgrader_edits, **upgrader_options))
    release.patch(POLICY, OPEN_PROXY)
    release.publish("1.1.0", POLICY, release.cron_job)


def publish_fix(release, version="1.2.0"):
    release.publish(version, FIXED_POLICY, release.cron_job)
