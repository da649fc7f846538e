"""`plan` for many owners, against one owner with the same files."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from bench.large_cluster import empty_cluster, plant_topics, write_manifest
from bench.measure import PLAN, Command, Figure, compare, run_once
from harness.ports import dead_port
from harness.topickeeper import BINARY
from harness.znodes import PlantedCluster

OWNERS, TOPICS_EACH = 200, 50


def plan(scratch: Path) -> Iterator[Figure]:
    teams = {
        f"team-{team}": [f"team-{team}.events-{number}" for number in range(TOPICS_EACH)]
        for team in range(OWNERS)
    }
    (scratch / "teams").mkdir()
    for team, topics in teams.items():
        write_manifest(scratch / "teams" / team / "topics.yaml", topics)
    names = [name for topics in teams.values() for name in topics]
    single = {"owner": "platform", "manifests": ["teams/"]}
    several = {"owners": {team: _owner(team) for team in teams}}

    # A topic has one recorded owner, so each plan needs a tree of its own. They share a server.
    with (
        empty_cluster(scratch) as first,
        dead_port() as port,
        closing(PlantedCluster(f"{first.address.partition('/')[0]}/owners", port)) as second,
    ):
        commands = {
            "one": _plan(first, scratch / "one.yaml", single, names),
            "many": _plan(second, scratch / "many.yaml", several, names),
        }
        one, many = compare(commands, scratch).values()

    label = f"plan, {OWNERS} owners"
    yield Figure(f"plan of {len(names):,} topics, one owner", one.seconds, "s")
    yield Figure(label, many.seconds, "s")
    yield Figure(f"{label} / one owner", many.seconds / one.seconds, "x", at_most=1.5)
    yield Figure(f"{label}: peak memory", many.peak_mib, "MiB")


def _owner(team: str) -> dict[str, object]:
    return {
        "manifests": [f"teams/{team}/"],
        "topics": [f"{team}.*"],
        "groups": [f"{team}.*"],
        "principals": [f"User:{team}.*"],
        "budget": {"topics": 2 * TOPICS_EACH},
    }


def _plan(
    tree: PlantedCluster, file: Path, settings: Mapping[str, object], names: list[str]
) -> Command:
    """Plants the topics and records their owners, so that the plan finds no change."""
    plant_topics(tree, names)
    file.write_text(json.dumps(settings))
    flags: Command = ["--settings", file, "--zookeeper", tree.address]
    run_once([BINARY, "apply", "--yes", "--no-wait", *flags], file.parent)
    if (recorded := len(tree.children("/topickeeper/owners"))) != len(names):
        raise RuntimeError(f"{recorded} topics have an owner, not {len(names)}")
    return [*PLAN, *flags]
