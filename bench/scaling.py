"""Ten times the input along one axis at a time. Plans are made from snapshots, with no server."""

import json
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Command, Cost, Figure, run_once
from harness.topickeeper import BINARY

FACTOR = 10
TARGET = 12
MOST_ROUNDS = 3
BROKERS = 9
OUTPUTS = ("text", "json", "markdown", "github")
REFUSED = 3

Json = dict[str, object]


@dataclass(frozen=True)
class Axis:
    size: int  # the smaller one
    write: Callable[[Path, int], None]
    plan_status: int = 0
    validate_status: int = 0
    plan_flags: Sequence[str] = ()

    def commands(self) -> Iterator[tuple[str, Command, int]]:
        """Each with its name and the exit code that it must give."""
        plan: Command = [BINARY, "plan", "--snapshot", "snapshot.json", *self.plan_flags]
        for output in OUTPUTS:
            yield f"plan, {output}", [*plan, "--output", output], self.plan_status
        yield "validate", [BINARY, "validate"], self.validate_status
        yield "validate --base", [BINARY, "validate", "--base", "HEAD"], 0  # nothing has changed


def run(scratch: Path) -> Iterator[Figure]:
    for name, axis in AXES.items():
        small, large = (_prepare(scratch / name, axis, axis.size * k) for k in (1, FACTOR))
        costs = {
            label: _least_costs(command, status, small, large)
            for label, command, status in axis.commands()
        }
        slowest = max(cost.cpu_seconds for _, cost in costs.values())
        yield Figure(f"{axis.size * FACTOR:,} {name}: most CPU", slowest, "s")
        yield Figure("  most memory", max(cost.peak_mib for _, cost in costs.values()), "MiB")
        for what, ratio in (("CPU", _cpu_ratio), ("memory", _memory_ratio)):
            worst, label = max((ratio(*pair), label) for label, pair in costs.items())
            yield Figure(f"  {what} / {axis.size:,} ({label})", worst, "x", at_most=TARGET)


def _cpu_ratio(small: Cost, large: Cost) -> float:
    return large.cpu_seconds / small.cpu_seconds


def _memory_ratio(small: Cost, large: Cost) -> float:
    return large.peak_mib / small.peak_mib


def _least_costs(command: Command, status: int, small: Path, large: Path) -> tuple[Cost, Cost]:
    """Noise only adds time, so a miss is measured again and the quickest runs count."""
    rounds: list[list[Cost]] = []
    while True:
        rounds.append([run_once(command, folder, status=status) for folder in (small, large)])
        few, many = (min(runs, key=lambda c: c.cpu_seconds) for runs in zip(*rounds, strict=True))
        if _cpu_ratio(few, many) <= TARGET or len(rounds) == MOST_ROUNDS:
            return few, many


def _prepare(parent: Path, axis: Axis, size: int) -> Path:
    folder = parent / str(size)
    folder.mkdir(parents=True)
    axis.write(folder, size)
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for step in (["init", "-q"], ["add", "--", ":!snapshot.json"], ["commit", "-qm", "Declare"]):
        subprocess.run([*git, *step], cwd=folder, check=True)
    return folder


def _write_settings(folder: Path, **settings: object) -> None:
    where = {} if "owners" in settings else {"manifests": ["topics.yaml"]}
    (folder / "topickeeper.yaml").write_text(json.dumps(where | settings, indent=1))


def _write_manifest(path: Path, **lists: Iterable[Json]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        for key, entries in lists.items():
            file.write(f"{key}:\n")
            file.writelines(f"- {json.dumps(entry)}\n" for entry in entries)


def _write_snapshot(
    folder: Path,
    topics: Iterable[str],
    partitions: int = 3,
    acls: Iterable[str] = (),
    store: Mapping[str, Json] | None = None,
) -> None:
    """`acls` are topics that User:reader may read."""
    assignment = [[(first + k) % BROKERS for k in range(3)] for first in range(partitions)]
    health = [{"leader": replicas[0], "in_sync": replicas} for replicas in assignment]
    names = list(topics)
    state = {
        "cluster_id": "benchmark",
        "abilities": {"validates_configs": True},
        "principal": "User:admin",
        "brokers": [[broker, {"rack": f"rack-{broker % 3}"}] for broker in range(BROKERS)],
        "topics": {
            name: {"identity": {"id": name}, "assignment": assignment, "config": {}}
            for name in names
        },
        "health": dict.fromkeys(names, health),
        "records": {
            key: json.dumps(entry | {"version": 1}) for key, entry in (store or {}).items()
        },
    }
    granted = {f"topic/literal/{name}/User%3Areader/read/allow/%2A": "true" for name in acls}
    configs = [
        {"resource": {"kind": "acl", "name": name}, "config": {"granted": "true"} if name else {}}
        for name in ("", *granted)
    ]
    snapshot = {"kind": "snapshot", "version": 1, "taken": _now_ms(), "state": state}
    (folder / "snapshot.json").write_text(json.dumps(snapshot | {"configs": configs}))


def _now_ms() -> int:
    return round(1000 * time.time())


def _names(count: int, prefix: str = "events") -> list[str]:
    return [f"{prefix}-{number:06}" for number in range(count)]


def _topic(name: str, partitions: int = 3, **other: object) -> Json:
    """An existing topic of this name has its config changed."""
    config = {"max.message.bytes": 2_000_000}
    return {
        "name": name,
        "partitions": partitions,
        "replicationFactor": 3,
        "config": config,
    } | other


def _topics(folder: Path, count: int) -> None:
    """Half are created, and half are changed."""
    _write_settings(folder, owner="platform")
    _write_manifest(folder / "topics.yaml", topics=map(_topic, _names(count)))
    _write_snapshot(folder, _names(count)[::2])


def _partitions(folder: Path, count: int) -> None:
    """Of four topics, two are created and two are doubled, while a broker is drained."""
    _write_settings(folder, drain=[0])
    _write_manifest(folder / "topics.yaml", topics=(_topic(n, count // 4) for n in _names(4)))
    _write_snapshot(folder, _names(2), partitions=count // 8)


def _refusals(folder: Path, count: int) -> None:
    """The topics of one file break the policy. Half are in a JSON file of one line."""
    _write_settings(folder, manifests=["topics/"], policy={"maxPartitions": 2})
    topics = list(map(_topic, _names(count)))
    _write_manifest(folder / "topics/lines.yaml", topics=topics[::2])
    (folder / "topics/line.json").write_text(json.dumps({"topics": topics[1::2]}))
    _write_snapshot(folder, [])


def _acls(folder: Path, count: int) -> None:
    """Half exist. Each of the others is the first on its topic, which `lockout` refuses."""
    _write_settings(folder)
    acls: list[Json] = [
        {"principal": "User:reader", "topic": name, "operations": ["read"]}
        for name in _names(count)
    ]
    _write_manifest(folder / "topics.yaml", acls=acls)
    _write_snapshot(folder, [], acls=_names(count)[::2])


def _clusters(folder: Path, count: int) -> None:
    """Each has its own policy, its own topic, and its own values for five shared topics."""
    clusters = _names(count, "site")
    _write_settings(folder, clusters={name: {"policy": {"maxPartitions": 50}} for name in clusters})
    differences = {name: {"partitions": 6} for name in clusters}
    topics = [_topic(name, clusters=differences) for name in _names(5)]
    topics += [_topic(name, onlyOn=[name]) for name in clusters]
    # As JSON, since YAML limits what one pair of brackets may hold.
    (folder / "topics.yaml").write_text(json.dumps({"topics": topics}, indent=1))
    _write_snapshot(folder, [])


def _owners(folder: Path, count: int) -> None:
    """Each creates a topic, grants access, leaves a topic unmanaged and has one pruned."""
    teams = _names(count, "team")
    owners = {
        team: {
            "manifests": [f"teams/{team}/"],
            "topics": [f"{team}.*"],
            "groups": [f"{team}.*"],
            "principals": [f"User:{team}.*"],
            "protect": [f"{team}.ledger"],
            "budget": {"topics": 10},
        }
        for team in teams
    }
    _write_settings(folder, owners=owners, prune=True, allow=["lockout"])
    for team, reader in zip(teams, reversed(teams), strict=True):
        acl: Json = {"principal": f"User:{reader}.app", "role": "consumer"}
        _write_manifest(
            folder / "teams" / team / "topics.yaml",
            topics=[_topic(f"{team}.new")],
            acls=[acl | {"topic": f"{team}.new", "group": f"{reader}.app"}],
        )
    store: dict[str, Json] = {
        f"owners/{team}.old": {"owner": team, "identity": {"id": f"{team}.old"}} for team in teams
    }
    existing = [f"{team}.{name}" for team in teams for name in ("old", "stray")]
    _write_snapshot(folder, existing, store=store)


def _pauses(folder: Path, count: int) -> None:
    """Each is stored in the cluster, and holds back the change of one topic."""
    _write_settings(folder)
    _write_manifest(folder / "topics.yaml", topics=map(_topic, _names(count)))
    until = _now_ms() + 3_600_000
    store: dict[str, Json] = {
        f"pauses/{glob.encode().hex()}": {"glob": glob, "until": until}
        for glob in (f"{name}*" for name in _names(count))
    }
    _write_snapshot(folder, _names(count), store=store)


AXES = {
    "topics": Axis(2000, _topics),
    "partitions": Axis(20_000, _partitions),
    "refusals": Axis(2000, _refusals, REFUSED, REFUSED),
    "ACLs": Axis(2000, _acls, REFUSED),
    "clusters": Axis(500, _clusters, plan_flags=("--cluster", "site-000000")),
    "owners": Axis(300, _owners, REFUSED),
    "pauses": Axis(2000, _pauses),
}
