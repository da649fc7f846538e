"""The contract suite, which the cluster in memory also passes, on the real back ends."""

import subprocess

from harness import ROOT
from harness.moves import assert_no_throttles, fill


def test_the_ports_keep_their_contract(cluster, kafka, name):
    kafka.create(name, assignment="1")
    fill(kafka, name)
    suite = subprocess.run(
        [ROOT / "build/contract_tests", *cluster.flags, name],
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert suite.returncode == 0, suite.stdout + suite.stderr
    assert "[       OK ]" in suite.stdout
    assert_no_throttles(kafka, name)
    assert not [topic for topic in kafka.topics() if topic.startswith("contract")]
