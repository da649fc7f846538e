"""Every flag in the help of Kafka's own tools works here, or gets an error of its own."""

import re
import subprocess

import pytest

from harness import ROOT

pytestmark = pytest.mark.extended

# Our commands, with the names of their tools in scripts/lib/kafka-tools.txt.
TOOLS = {
    "topics": "topics",
    "configs": "configs",
    "acls": "acls",
    "groups": "consumer-groups",
    "reassign": "reassign-partitions",
    "produce": "console-producer",
    "consume": "console-consumer",
}
PREFERRED_ELECTION = "kafka.admin.PreferredReplicaLeaderElectionCommand"
ELECTION_CLASSES = {
    "0.10.2.2": [PREFERRED_ELECTION],
    "2.8.2": [PREFERRED_ELECTION, "kafka.admin.LeaderElectionCommand"],
    "4.4.0": ["org.apache.kafka.tools.LeaderElectionCommand"],
}

RUN_TOOL = """
for file in common install kafka; do source "scripts/lib/$file.sh"; done
need_java "$1"
class=$2
[[ $class == *.* ]] || class=$(tool_class "$2" kraft "$1")
"${JAVA[@]}" -cp "$(kafka_classpath "$1")" "$class" "${@:3}" 2>&1
"""


def flags_in_help(release, tool):
    # Most tools of 0.10 lack --help, and print their usage when they are given nothing.
    ask = [] if release.startswith("0.") else ["--help"]
    command = ["bash", "-c", RUN_TOOL, "bash", release, tool, *ask]
    done = subprocess.run(command, cwd=ROOT, input="", capture_output=True, text=True)
    flags = set(re.findall(r"^--[a-z][\w.-]*", done.stdout, re.MULTILINE))
    assert flags & {"--zookeeper", "--bootstrap-server", "--topic"}, done.stdout + done.stderr
    return flags


@pytest.mark.parametrize("release", ELECTION_CLASSES)
def test_no_flag_of_a_tool_is_unknown(offline, release):
    def is_unknown(command, flag):
        return "unknown flag" in offline.run(command, flag).stderr

    assert is_unknown("topics", "--no-such-flag")
    tools = [*TOOLS.items(), *(("leader-election", tool) for tool in ELECTION_CLASSES[release])]
    given = [(command, flag) for command, tool in tools for flag in flags_in_help(release, tool)]
    assert [pair for pair in given if is_unknown(*pair)] == []
