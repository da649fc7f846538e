"""`plan` and `topics --describe` on real brokers, against Kafka's tool and the bare requests."""

from collections.abc import Iterator
from pathlib import Path

from bench.bare_describe import BareDescribe
from bench.large_cluster import NAMES, write_manifest
from bench.measure import PLAN, Figure, Work, compare
from harness.cluster import Cluster
from harness.topickeeper import BINARY, Topickeeper

FEW, MANY = 200, 2000
WARM_UP_PLANS = 80
QUIET = "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"
KAFKA = "kafka-topics --describe"
BARE = "the bare requests"


def over_admin_api(scratch: Path) -> Iterator[Figure]:
    yield from _compare_on("kraft", scratch)


def over_zookeeper(scratch: Path) -> Iterator[Figure]:
    yield from _compare_on("zookeeper", scratch)


def _compare_on(backend: str, scratch: Path) -> Iterator[Figure]:
    with Cluster(backend, scratch / "cluster") as cluster:
        _grow_to(FEW, cluster, scratch)
        yield from _against_kafka(f"{FEW} topics", cluster, scratch)
        _grow_to(MANY, cluster, scratch)
        yield from _against_kafka(f"{MANY:,} topics", cluster, scratch, with_plan=True)
        yield from _against_kafka(f"1 of {MANY:,}", cluster, scratch, "--topic", NAMES[0])


def _grow_to(topics: int, cluster: Cluster, scratch: Path) -> None:
    write_manifest(scratch / "topics/all.yaml", NAMES[:topics], partitions=1, replicas=1)
    keeper = Topickeeper(scratch, cluster.flags)
    keeper.apply("--timeout", "2m").expect(0)
    for _ in range(WARM_UP_PLANS):
        keeper.assert_nothing_to_do()


def _against_kafka(
    size: str, cluster: Cluster, scratch: Path, *flags: str, with_plan: bool = False
) -> Iterator[Figure]:
    classpath = cluster.script("classpath", cluster.backend).strip()
    java = ["java", "-Xmx256m", QUIET, "-cp", classpath, "org.apache.kafka.tools.TopicCommand"]
    commands: dict[str, Work] = {
        KAFKA: [*java, "--bootstrap-server", cluster.bootstrap, "--describe", *flags],
        "topics --describe": [BINARY, "topics", *cluster.flags, "--describe", *flags],
    }
    if with_plan:
        commands["plan"] = [*PLAN, *cluster.flags, "topics"]
        if cluster.backend == "kraft":
            commands[BARE] = BareDescribe(cluster.bootstrap, NAMES[:MANY])
    seconds = {label: cost.seconds for label, cost in compare(commands, scratch).items()}
    yield from (Figure(f"{size}: {label}", 1000 * taken, "ms") for label, taken in seconds.items())
    for label in (label for label in ("topics --describe", "plan") if label in seconds):
        yield Figure(f"{size}: {label}, faster by", seconds[KAFKA] / seconds[label], "x")
        if BARE in seconds:
            yield Figure(f"{size}: {label} / bare", seconds[label] / seconds[BARE], "x", at_most=2)
