"""How a write over the Admin API is confirmed while brokers disagree, lag or hang."""

import itertools
import threading

import pytest

from harness.bare_admin import BareAdmin
from harness.cluster import Cluster
from harness.daemon import daemon
from harness.imitations import METADATA_REPLY, NEWEST, Imitation, editing
from harness.proxy import Api
from harness.topickeeper import Topickeeper, topic
from harness.waiting import eventually

HOUR = {"segment.ms": "3600000"}
STORE = "_topickeeper"
# A daemon that waits out any part of this misses the test's own limit.
PATIENT = ("--timeout", "30m", "--interval", "500ms")


@pytest.fixture
def admin(proxy, tmp_path):
    return Topickeeper(tmp_path, ["--bootstrap-server", proxy.bootstrap])


def edit_partitions(proxy, edit):
    """`edit(broker, topic, partitions)` changes what each broker says of each topic."""

    def answer(request):
        reply = bytearray(Imitation()(request))
        if request.api == Api.METADATA and request.frame[3] == NEWEST[Api.METADATA]:
            with editing(METADATA_REPLY, reply) as (*_, topics):
                for _, name, _, partitions in topics:
                    partitions.sort(key=lambda partition: partition[1])
                    edit(request.broker, name, partitions)
        return bytes(reply)

    proxy.answer = answer


def drift_states(status):
    return {entry["topic"]: entry["state"] for entry in status["drift"]}


def changes_of(status, name):
    return [change for change in status["changes"] if change["topic"] == name]


def test_a_flapping_partition_holds_up_no_write(admin, proxy, kafka, name):
    turns = itertools.count()

    def flap(broker, flapping, partitions):
        if flapping not in (name, STORE) or not partitions:
            return
        first = partitions[0]
        replicas = first[3]
        first[4] = replicas[:broker]
        if flapping == name:
            first[2] = replicas[next(turns) % len(replicas)]

    kafka.create(name, 1, 3)
    edit_partitions(proxy, flap)
    admin.declare(topic(name, 2, 3, HOUR), topic(f"{name}-new"))
    actions = admin.apply("--owner", name).expect(0).actions
    assert {(action["result"], action["confirmed"]) for action in actions} == {("done", True)}
    assert {"alter-config", "add-partitions", "create-topic"} < {each["type"] for each in actions}
    kafka.assert_partitions(name, 2)
    kafka.assert_overrides(name, HOUR)


def test_one_broker_that_knows_no_leader_keeps_a_create_from_being_done(admin, proxy, name):
    def hide_leader(broker, described, partitions):
        if broker == 3 and described == name and partitions:
            partitions[0][2] = -1

    edit_partitions(proxy, hide_leader)
    admin.declare(topic(name), topic(f"{name}-other"))
    hidden, other = admin.apply("--timeout", "3s").expect(1).actions
    assert (hidden["result"], other["result"]) == ("failed", "done")
    assert "written, but not confirmed" in hidden["error"]
    assert "no leader for partition 0" in hidden["error"]


def test_drift_is_corrected_while_a_confirmation_is_pending(admin, proxy, kafka, name):
    other = f"{name}-other"
    caught_up = threading.Event()

    def lag(broker, described, partitions):
        if broker == 3 and described == name and not caught_up.is_set():
            del partitions[1:]

    kafka.create(name)
    kafka.create(other, config=HOUR)
    edit_partitions(proxy, lag)
    admin.declare(topic(name, 2), topic(other, config=HOUR))
    with daemon(admin, "topics", *PATIENT) as running:
        kafka.assert_partitions(name, 2)
        kafka.alter_config(other, {"segment.ms": "5000"})
        status = running.wait_for(lambda seen: changes_of(seen, other))
        kafka.assert_overrides(other, HOUR)
        assert changes_of(status, name) == []
        assert drift_states(status)[name] == "applying"

        caught_up.set()
        [grown] = changes_of(running.wait_in_sync(), name)
        assert (grown["result"], grown["detail"]) == ("done", None)


@pytest.mark.kraft
def test_drift_is_corrected_while_a_broker_is_frozen(backend, tmp_path, name):
    never_dropped = {"broker.session.timeout.ms": "600000", "replica.lag.time.max.ms": "600000"}
    new = f"{name}-new"
    values = map(str, itertools.count(5000))
    with (
        Cluster(backend, tmp_path / "cluster", 2, never_dropped) as cluster,
        BareAdmin(cluster.bootstrap) as bare,
    ):
        keeper = Topickeeper(tmp_path, cluster.flags)
        keeper.declare(topic(name, config=HOUR))

        def correct_drift():
            """Returns why the correction is unconfirmed, if it is."""
            value = next(values)
            bare.set_config(awake, [name], {"segment.ms": value})
            [change] = eventually(
                lambda: [c for c in changes_of(running.status(), name) if value in c["values"]]
            )
            assert change["result"] == "done"
            assert bare.values([awake], [name], "segment.ms") == [HOUR["segment.ms"]]
            return change["detail"]

        with daemon(keeper, "topics", "--owner", name, *PATIENT) as running:
            running.wait_in_sync()
            # Nothing may be planned without the pauses, which only the store's leader serves.
            [[awake]] = eventually(lambda: bare.leaders([1], [STORE]), all)
            frozen = 3 - awake
            with cluster.frozen(frozen):
                assert f"cannot reach broker {frozen}" in correct_drift()

                # The new topic's owner cannot be stored without the frozen replica.
                keeper.declare(topic(new), file="new.yaml")
                running.wait_for(lambda seen: new in drift_states(seen))
                assert f"cannot reach broker {frozen}" in correct_drift()
                assert changes_of(running.status(), new) == []
            running.wait_for(lambda seen: seen["sync"] == "in-sync" and changes_of(seen, new))
            assert correct_drift() is None
