"""How moves are started, throttled and held back, alone and beside other runs."""

import json
import re
import struct
from contextlib import closing

import pytest

from harness import ROOT
from harness.daemon import Repository, daemon
from harness.moves import FAST, SLOW, assert_no_throttles, broker_throttles, fill
from harness.proxy import Api, Proxy
from harness.topickeeper import RUN_SECONDS, Topickeeper, assigned, topic
from harness.waiting import assert_becomes, eventually
from harness.znodes import PlantedCluster, Znodes

SLOW_RATES = ["follower=20480", "leader=20480"]


@pytest.fixture
def keeper(own_keeper):
    return own_keeper


@pytest.fixture
def tools(own_kafka, name):
    """A topic that stayed behind would fall out of sync when a later test stops a broker."""
    yield own_kafka
    own_kafka.tool("topics", "--delete", "--if-exists", "--topic", f"{name}.*")


@pytest.fixture
def proxy(own_cluster):
    with Proxy(own_cluster.bootstrap) as listening:
        yield listening


@pytest.fixture
def proxied(proxy, tmp_path):
    return Topickeeper(tmp_path, ["--bootstrap-server", proxy.bootstrap])


def moving(tools, name):
    listed = tools.tool("reassign-partitions", "--list")
    return {int(number) for number in re.findall(rf"^{name}-(\d+):", listed, re.MULTILINE)}


def throttle_lists(leaders, followers):
    return {
        "leader.replication.throttled.replicas": leaders,
        "follower.replication.throttled.replicas": followers,
    }


def set_rate(keeper, throttle):
    keeper.run("reassign", *keeper.connection, *throttle).expect(0)


def finish(keeper, process, status=0):
    """Speed up a background run's moves, and return what it has printed when it ends."""
    set_rate(keeper, FAST)
    printed, _ = process.communicate(timeout=RUN_SECONDS)
    assert process.returncode == status, printed
    return printed


def test_the_throttle_lists_name_only_running_moves(keeper, tools, name):
    tools.create(name, assignment="1,1,1")
    fill(tools, name, partitions=2)
    keeper.declare(assigned(name, [[2]] * 3))
    with keeper.applying(*SLOW, "--max-moves", "1") as process:
        [first] = eventually(lambda: moving(tools, name))
        tools.assert_overrides(name, throttle_lists(f"{first}:1", f"{first}:2"))
        finish(keeper, process)
    tools.assert_assignment(name, [[2]] * 3)
    assert_no_throttles(tools, name)


@pytest.mark.kraft
def test_small_partitions_take_turns_while_a_large_one_is_copied(keeper, tools, name):
    tools.create(name, assignment="1,3,3,3")
    fill(tools, name)
    keeper.declare(assigned(name, [[2], [1], [1], [1]]))
    with keeper.applying(*SLOW, "--max-moves", "2") as process:
        assert_becomes(lambda: tools.describe(name).assignment[1:], [[1]] * 3)
        tools.assert_overrides(name, throttle_lists("0:1", "0:2"))
        assert moving(tools, name) == {0}
        finish(keeper, process)
    assert_no_throttles(tools, name)


@pytest.mark.kraft
def test_a_rejected_partition_fails_alone(proxy, proxied, tools, name):
    def send_partition_1_to_an_unknown_broker(request):
        if request.api != Api.ALTER_PARTITION_REASSIGNMENTS:
            return request.forward()
        # A partition's index, then its replicas as a compact array of one.
        asked, unknown = (struct.pack(">ibi", 1, 2, broker) for broker in (3, 99))
        return request.send(request.frame.replace(asked, unknown))

    proxy.answer = send_partition_1_to_an_unknown_broker
    tools.create(name, assignment="1,1")
    fill(tools, name)
    proxied.declare(assigned(name, [[2], [3]]))
    with proxied.applying(*SLOW, "--output", "json") as process:
        assert_becomes(lambda: moving(tools, name), {0})
        tools.assert_overrides(name, throttle_lists("0:1", "0:2"))
        assert broker_throttles(tools, (1, 2)) == {1: SLOW_RATES, 2: SLOW_RATES}
        # Only a recorded move can be given another rate.
        [action] = json.loads(finish(proxied, process, status=1))["actions"]
    assert action["result"] == "failed"
    assert "partition 1: " in action["error"]
    assert "1 of 2 partitions moved" in action["error"]
    tools.assert_assignment(name, [[2], [1]])
    assert_no_throttles(tools, name)


@pytest.mark.kraft
def test_a_drain_does_not_wait_for_another_runs_move_of_the_topic(keeper, tools, name, tmp_path):
    tools.create(name, assignment="1,3")
    fill(tools, name)
    keeper.declare(assigned(name, [[2], [3]]))
    operator = Topickeeper(tmp_path / "operator", keeper.connection)
    operator.settings(owner="operator")
    operator.declare()
    with keeper.applying(*SLOW) as process:
        assert_becomes(lambda: moving(tools, name), {0})
        operator.apply("--drain", "3", "--only", name).expect(0)
        assert_becomes(lambda: tools.describe(name).assignment[1], [1])
        assert moving(tools, name) == {0}
        tools.assert_overrides(name, throttle_lists("0:1", "0:2"))
        assert_becomes(lambda: broker_throttles(tools), {1: SLOW_RATES, 2: SLOW_RATES})
        finish(keeper, process)
    tools.assert_assignment(name, [[2], [1]])
    assert_no_throttles(tools, name)


@pytest.mark.kraft
def test_a_commit_does_not_restart_a_daemons_move(proxy, proxied, tools, name):
    tools.create(name, assignment="1")
    fill(tools, name)
    proxied.declare(assigned(name, [[2]]))
    repository = Repository(proxied)
    repository.commit()
    with daemon(proxied, *repository.flags, "--interval", "1s", *SLOW) as running:
        assert_becomes(lambda: moving(tools, name), {0})
        proxied.declare(topic(f"{name}-new"), file="more.yaml")
        head = repository.commit()
        tools.assert_partitions(f"{name}-new", 1)
        assert moving(tools, name) == {0}
        assert broker_throttles(tools) == {1: SLOW_RATES, 2: SLOW_RATES}
        set_rate(proxied, FAST)
        changes = running.wait_in_sync(head)["changes"]
    assert [each["result"] for each in changes if each["type"] == "reassign"] == ["done"]
    assert len(proxy.frames(Api.ALTER_PARTITION_REASSIGNMENTS)) == 1
    tools.assert_assignment(name, [[2]])
    assert_no_throttles(tools, name)


@pytest.mark.kraft
def test_copies_are_held_back_while_others_are_out_of_sync(keeper, tools, own_cluster, name):
    bystander = f"{name}-bystander"
    tools.create(bystander, assignment="1:3", config={"min.insync.replicas": "2"})
    tools.create(name, assignment="1,1,1,1")
    fill(tools, name, partitions=4)
    keeper.declare(assigned(name, [[2]] * 4))
    with keeper.applying(*SLOW, "--max-moves", "2") as process:
        first = eventually(lambda: moving(tools, name), lambda seen: len(seen) == 2)
        with own_cluster.stopped(3):
            keeper.await_message(f"below min.insync.replicas: {bystander}-0")
            set_rate(keeper, FAST)
            # The decision that empties the lists would also have started the next moves.
            tools.assert_overrides(name, {})
            tools.assert_assignment(name, [[2] if p in first else [1] for p in range(4)])

            set_rate(keeper, SLOW)
            tools.alter_config(bystander, {"min.insync.replicas": "1"})
            keeper.await_message("starting fewer copies")
            assert len(eventually(lambda: moving(tools, name))) == 1
        assert_becomes(lambda: moving(tools, name), {0, 1, 2, 3} - first)
        finish(keeper, process)
    tools.assert_assignment(name, [[2]] * 4)
    assert_no_throttles(tools, name)


@pytest.mark.zookeeper
def test_a_move_of_the_first_release_resumes_at_its_rate(keeper, tools, own_cluster, name):
    """That run died after it had set the throttles, and before it started the move."""
    tools.create(name, assignment="2", config=throttle_lists("0:2", "0:1"))
    fill(tools, name)
    rates = "leader.replication.throttled.rate=20480,follower.replication.throttled.rate=20480"
    for broker in "12":
        tools.tool("configs", "--alter", "--broker", broker, "--add-config", rates)
    snapshot = json.loads((ROOT / "tests/e2e/stored/snapshot-1-full.json").read_text())["state"]
    ours = {
        "moved": name,
        "52428800": "20480",
        snapshot["topics"]["moved"]["identity"]["id"]: tools.describe(name).id,
    }
    entries = json.dumps(snapshot["records"])
    for old, new in ours.items():
        entries = entries.replace(old, new)

    with closing(Znodes(own_cluster.zookeeper)) as znodes:
        for key, value in json.loads(entries).items():
            if key.startswith(("moves/", "throttles/")):
                znodes.put(f"/topickeeper/{key}", value.encode())
        keeper.declare(assigned(name, [[1]]))
        with keeper.applying("--output", "json") as process:
            assert_becomes(lambda: moving(tools, name), {0})
            assert broker_throttles(tools) == {1: SLOW_RATES, 2: SLOW_RATES}
            [action] = json.loads(finish(keeper, process))["actions"]
        assert action["resumed"]
        assert znodes.children("/topickeeper/moves") == []
        assert znodes.children("/topickeeper/throttles") == []
    tools.assert_assignment(name, [[1]])
    assert_no_throttles(tools, name)


@pytest.mark.zookeeper
def test_a_move_of_unknown_size_says_what_it_waits_for(own_cluster, closed_port, name, tmp_path):
    with closing(PlantedCluster(f"{own_cluster.zookeeper_server}/{name}", closed_port)) as planted:
        planted.put_topic("stuck")
        keeper = Topickeeper(tmp_path, ["--zookeeper", planted.address])
        keeper.declare(assigned("stuck", [[2]]))
        with keeper.applying("--timeout", "2s"):
            said = keeper.await_message("will give up after 4m without progress")
    assert "waiting for the replicas of stuck-0 on [2] to be in sync" in said
