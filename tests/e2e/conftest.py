"""Fixtures. A test that uses `cluster`, directly or not, runs once on each back end."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import pytest

from harness.cluster import Cluster
from harness.guarded import GuardedCluster
from harness.kafka import Kafka
from harness.ports import dead_port
from harness.proxy import Proxy
from harness.security import make_stores
from harness.topickeeper import Topickeeper
from harness.znodes import PlantedCluster, Znodes

BACKENDS = ["zookeeper", "kraft"]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """pytest groups tests by back end, and ends one cluster before it starts the next."""
    if "backend" not in metafunc.fixturenames:
        return
    marked = metafunc.definition.get_closest_marker("zookeeper")
    backends = ["zookeeper"] if marked or "zookeeper" in metafunc.fixturenames else BACKENDS
    if metafunc.definition.get_closest_marker("kraft"):
        backends = ["kraft"]
    metafunc.parametrize("backend", backends, indirect=True, scope="session")


def _new_cluster(backend: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with Cluster(backend, tmp_path_factory.mktemp(backend)) as running:
        yield running


def _tools_for(cluster: Cluster) -> Iterator[Kafka]:
    with closing(Kafka(cluster)) as tools:
        yield tools


@pytest.fixture(scope="session")
def backend(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(scope="session")
def cluster(backend: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    """Shared by all tests, so leave its brokers running and keep to your own topics."""
    yield from _new_cluster(backend, tmp_path_factory)


@pytest.fixture(scope="session")
def kafka(cluster: Cluster) -> Iterator[Kafka]:
    yield from _tools_for(cluster)


@pytest.fixture
def name() -> str:
    """A topic name that no other test uses. Add suffixes for more."""
    return f"t{uuid.uuid4().hex[:10]}"


@pytest.fixture
def keeper(cluster: Cluster, tmp_path: Path) -> Topickeeper:
    return Topickeeper(tmp_path, cluster.flags)


@pytest.fixture
def proxy(cluster: Cluster) -> Iterator[Proxy]:
    with Proxy(cluster.bootstrap) as listening:
        yield listening


@pytest.fixture(scope="module")
def own_cluster(backend: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    """A second cluster, for tests that act on every topic in it."""
    yield from _new_cluster(backend, tmp_path_factory)


@pytest.fixture(scope="module")
def own_kafka(own_cluster: Cluster) -> Iterator[Kafka]:
    yield from _tools_for(own_cluster)


@pytest.fixture
def own_keeper(own_cluster: Cluster, tmp_path: Path) -> Topickeeper:
    return Topickeeper(tmp_path, own_cluster.flags)


@pytest.fixture(scope="module")
def guarded(backend: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[GuardedCluster]:
    with GuardedCluster(backend, tmp_path_factory.mktemp(backend)) as running:
        yield running


@pytest.fixture(scope="module")
def broker(guarded: GuardedCluster) -> Cluster:
    """The secured broker of a module. One that tests another login overrides this."""
    return guarded


@pytest.fixture(scope="module")
def tools(broker: Cluster) -> Iterator[Kafka]:
    with closing(Kafka(broker)) as opened:
        yield opened


@pytest.fixture(scope="session")
def stores(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The folder of `make_stores`. It is shared, so change nothing in it."""
    folder = tmp_path_factory.mktemp("stores")
    make_stores(folder)
    return folder


@pytest.fixture
def assert_works(tools: Kafka, name: str) -> Callable[[Topickeeper], None]:
    """Checks a login from end to end. The keeper must declare `name`, with two partitions."""

    def check(keeper: Topickeeper) -> None:
        assert keeper.plan().expect(0).action_types == [("create-topic", name)]
        assert keeper.apply().expect(0).action_types == [("create-topic", name)]
        tools.assert_partitions(name, 2)
        keeper.assert_nothing_to_do()
        flags = (*keeper.connection, "--topic", name)
        keeper.run("produce", *flags, stdin="paid\n").expect(0)
        read = keeper.run("consume", *flags, "--from-beginning", "--max-messages", "1")
        assert read.expect(0).stdout == "paid\n"

    return check


@pytest.fixture
def offline(tmp_path: Path) -> Topickeeper:
    """topickeeper with no cluster."""
    return Topickeeper(tmp_path)


@pytest.fixture(scope="session")
def closed_port() -> Iterator[int]:
    with dead_port() as port:
        yield port


@pytest.fixture
def zookeeper(cluster: Cluster) -> Iterator[Znodes]:
    """The real cluster's znodes. Using it makes a test ZooKeeper-only."""
    with closing(Znodes(cluster.zookeeper)) as znodes:
        yield znodes


@pytest.fixture
def planted(zookeeper: Znodes, name: str, closed_port: int) -> Iterator[PlantedCluster]:
    """A tree of this test's own, beside the real cluster's. Apply to it with --no-wait."""
    server = zookeeper.address.partition("/")[0]
    with closing(PlantedCluster(f"{server}/planted-{name}", closed_port)) as tree:
        yield tree


@pytest.fixture
def planted_keeper(planted: PlantedCluster, tmp_path: Path) -> Topickeeper:
    return Topickeeper(tmp_path, ["--zookeeper", planted.address])
