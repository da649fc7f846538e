"""What the Admin API back end sends, and how it takes replies that are lost or out of date."""

import json
from io import BytesIO

import pytest

from harness.imitations import (
    CREATE_TOPICS,
    CREATE_TOPICS_REPLY,
    POLICY_VIOLATION,
    Imitation,
    decode,
    editing,
    encode,
)
from harness.moves import assert_no_throttles
from harness.proxy import Api
from harness.topickeeper import Topickeeper, absent, assigned, topic
from harness.waiting import eventually

UNLISTED = {
    "zookeeper": [
        "errors.deadletterqueue.group.enable",
        "max.decompressed.message.bytes",
        "remote.copy.lag.bytes",
        "remote.copy.lag.ms",
    ],
    "kraft": [
        "message.downconversion.enable",
        "message.format.version",
        "message.timestamp.difference.max.ms",
    ],
}
OF_ANOTHER_RELEASE = {
    "zookeeper": ("errors.deadletterqueue.group.enable", "true", "needs Kafka 4."),
    "kraft": ("message.downconversion.enable", "false", "was removed in Kafka 4.0"),
}


@pytest.fixture
def admin(proxy, tmp_path):
    return Topickeeper(tmp_path, ["--bootstrap-server", proxy.bootstrap])


@pytest.fixture
def apply_losing_a_reply(admin, proxy):
    """The broker carries out the first request of one kind, and then the connection breaks."""

    def apply(api):
        lost = []

        def answer(request):
            reply = request.forward()
            if request.api != api or lost:
                return reply
            lost.append(reply)
            return None

        proxy.answer = answer
        run = admin.apply().expect(0)
        assert lost
        assert [action["result"] for action in run.actions] == ["done"]

    return apply


def test_a_create_survives_a_lost_reply(admin, apply_losing_a_reply, kafka, name):
    admin.declare(topic(name, 2, 2, {"segment.ms": "1h"}))
    apply_losing_a_reply(Api.CREATE_TOPICS)
    kafka.assert_partitions(name, 2)
    kafka.assert_overrides(name, {"segment.ms": "3600000"})


def test_growth_survives_a_lost_reply(admin, apply_losing_a_reply, kafka, name):
    kafka.create(name)
    admin.declare(topic(name, 3))
    apply_losing_a_reply(Api.CREATE_PARTITIONS)
    kafka.assert_partitions(name, 3)


def test_a_config_change_survives_a_lost_reply(admin, apply_losing_a_reply, kafka, name):
    kafka.create(name)
    admin.declare(topic(name, config={"segment.ms": "1h"}))
    apply_losing_a_reply(Api.INCREMENTAL_ALTER_CONFIGS)
    kafka.assert_overrides(name, {"segment.ms": "3600000"})


def test_a_move_survives_a_lost_reply(admin, apply_losing_a_reply, kafka, name):
    kafka.create(name, assignment="1")
    admin.declare(assigned(name, [[2]]))
    apply_losing_a_reply(Api.ALTER_PARTITION_REASSIGNMENTS)
    kafka.assert_assignment(name, [[2]])
    assert_no_throttles(kafka, name)


def test_a_delete_survives_a_lost_reply(admin, apply_losing_a_reply, kafka, name):
    kafka.create(name)
    admin.declare(absent(name))
    apply_losing_a_reply(Api.DELETE_TOPICS)
    kafka.assert_absent(name)


def hide_once_created(proxy, name, looks):
    """Brokers deny the topic in their next replies about it. Returns the replies so spoilt."""
    real, unknown = name.encode(), name.upper().encode()
    denials = []

    def answer(request):
        created = any(real in frame for frame in proxy.frames(Api.CREATE_TOPICS))
        asks = request.api in (Api.METADATA, Api.DESCRIBE_CONFIGS) and real in request.frame
        if not (created and asks and len(denials) < looks):
            return request.forward()
        denials.append(request.send(request.frame.replace(real, unknown)).replace(unknown, real))
        return denials[-1]

    proxy.answer = answer
    return denials


def test_a_topic_that_is_listed_late_is_created_once_and_owned(admin, proxy, name):
    denials = hide_once_created(proxy, name, looks=8)
    admin.declare(topic(name))
    admin.apply("--owner", name).expect(0)
    assert len(denials) >= 8
    assert sum(name.encode() in frame for frame in proxy.frames(Api.CREATE_TOPICS)) == 1
    assert admin.plan("--owner", "rival").expect(3).refused == {name: "other-owner"}


def test_a_topic_that_is_never_listed_is_given_up_on(admin, proxy, name):
    hide_once_created(proxy, name, looks=float("inf"))
    admin.declare(topic(name))
    [action] = admin.apply("--timeout", "3s").expect(1).actions
    assert action["result"] == "failed"
    assert len(proxy.frames(Api.CREATE_TOPICS)) == 1


def test_a_client_that_wins_the_race_to_create_is_noticed(admin, proxy, kafka, name):
    def answer(request):
        if request.api == Api.CREATE_TOPICS:
            kafka.produce(name, ["early"])
        return request.forward()

    proxy.answer = answer
    admin.declare(topic(name, 6, 1, {"retention.ms": "30d"}))
    [action] = admin.apply().expect(1).actions
    assert "exists with 1 partition" in action["error"]

    admin.apply().expect(0)
    kafka.assert_partitions(name, 6)
    kafka.assert_overrides(name, {"retention.ms": "2592000000"})


def test_dropping_one_key_never_touches_the_others(admin, proxy, kafka, name):
    kafka.create(name, config={"retention.ms": "86400000", "segment.ms": "3600000"})
    admin.declare(topic(name, config={"retention.ms": "1d"}))
    admin.apply().expect(0)
    [write] = proxy.frames(Api.INCREMENTAL_ALTER_CONFIGS)
    assert b"segment.ms" in write
    assert b"retention.ms" not in write
    assert proxy.frames(Api.ALTER_CONFIGS) == []


def test_a_config_change_is_confirmed_by_the_changed_key_alone(admin, proxy, backend, kafka, name):
    kafka.create(name, config={"retention.ms": "86400000"})
    admin.declare(topic(name, config={"retention.ms": "1d", "segment.ms": "1h"}))
    admin.apply().expect(0)
    apis = [request.api for request in proxy.requests]
    after = proxy.requests[apis.index(Api.INCREMENTAL_ALTER_CONFIGS) :]
    checks = [request for request in after if request.api == Api.DESCRIBE_CONFIGS]
    assert all(b"segment.ms" in check.frame for check in checks)
    assert not any(b"retention.ms" in check.frame for check in checks)
    assert len({check.broker for check in checks}) == (1 if backend == "zookeeper" else 3)


def test_a_listing_does_not_ask_which_configs_the_cluster_has(admin, proxy, kafka, name):
    kafka.create(name)
    assert name in admin.run("topics", *admin.connection, "--list").expect(0).stdout
    assert proxy.frames(Api.DESCRIBE_CONFIGS) == []


def test_a_plan_does_not_ask_topic_by_topic(admin, proxy, kafka, name):
    names = [f"{name}-{number}" for number in range(40)]
    admin.declare(*map(topic, names))
    admin.apply().expect(0)
    eventually(lambda: set(names) <= kafka.topics())

    def requests_to_plan(existing):
        proxy.requests.clear()
        admin.declare(*map(topic, [*existing, f"{name}-missing"]))
        assert admin.plan().expect(0).action_types == [("create-topic", f"{name}-missing")]
        return len(proxy.requests)

    few = names[:10]
    assert requests_to_plan(names) - requests_to_plan(few) < (len(names) - len(few)) / 2
    assert f"{name}-missing" not in kafka.topics()


def test_only_the_configs_of_other_releases_count_as_missing(admin, backend, kafka, name):
    kafka.create(name)
    admin.run("snapshot", *admin.connection, "--out", "snapshot.json").expect(0)
    abilities = json.loads((admin.folder / "snapshot.json").read_text())["state"]["abilities"]
    assert abilities["missing_features"] == []
    assert abilities["unlisted_configs"] == UNLISTED[backend]

    key, value, words = OF_ANOTHER_RELEASE[backend]
    admin.declare(topic(name, config={key: value}))
    assert words in admin.plan().expect(3).refusal_text


def limit_requests(proxy, name, steps_allowed):
    """Refuse more than three new partitions as KRaft refuses 10,000, and fail the later steps."""
    too_large = [[name, POLICY_VIOLATION, "Unable to perform excessively large batch operation."]]
    steps = []

    def answer(request):
        if name.encode() not in request.frame:
            return Imitation()(request)
        correlation = int.from_bytes(request.frame[4:8])
        if request.api == Api.CREATE_TOPICS:
            [(_, partitions, _, assignment, _)] = decode(CREATE_TOPICS, BytesIO(request.frame))[1]
            if max(partitions, len(assignment)) > 3:
                return encode(CREATE_TOPICS_REPLY, (correlation, 0, too_large))
        if request.api == Api.CREATE_PARTITIONS:
            steps.append(request)
            if len(steps) > steps_allowed:
                # Version 1 has the same reply as CreateTopics.
                refused = [[name, POLICY_VIOLATION, "no more partitions"]]
                return encode(CREATE_TOPICS_REPLY, (correlation, 0, refused))
        return Imitation()(request)

    proxy.answer = answer


@pytest.mark.kraft
def test_a_topic_too_large_for_one_request_is_created_in_steps(admin, proxy, kafka, name):
    assignment = [[1 + partition % 3] for partition in range(10)]
    limit_requests(proxy, name, steps_allowed=3)
    admin.declare(assigned(name, assignment) | {"config": {"segment.ms": "1h"}})
    [action] = admin.apply().expect(0).actions
    assert (action["type"], action["result"], action["confirmed"]) == ("create-topic", "done", True)
    kafka.assert_assignment(name, assignment)
    kafka.assert_overrides(name, {"segment.ms": "3600000"})


@pytest.mark.kraft
def test_a_failed_step_is_reported_and_the_next_apply_goes_on(admin, proxy, kafka, name):
    limit_requests(proxy, name, steps_allowed=1)
    admin.declare(topic(name, 10))
    _, action, claim = admin.apply("--owner", name).expect(1).actions
    assert (action["result"], claim["result"]) == ("failed", "skipped")
    assert "stopped after 6 of 10 new partitions" in action["error"]
    assert "no more partitions" in action["error"]
    kafka.assert_partitions(name, 6)

    proxy.answer = Imitation()
    resumed = admin.apply("--owner", name).expect(0)
    assert resumed.action_types == [("add-partitions", name)]
    kafka.assert_partitions(name, 10)
    assert admin.plan("--owner", "rival").expect(3).refused == {name: "other-owner"}


@pytest.mark.kraft
def test_the_controller_takes_the_first_request_for_10000_partitions(admin, proxy, name):
    """The controller only validates the request, because so many logs would take minutes."""
    results = []

    def answer(request):
        if request.api != Api.CREATE_TOPICS or name.encode() not in request.frame:
            return Imitation()(request)
        reply = request.send(request.frame[:-1] + b"\x01")
        with editing(CREATE_TOPICS_REPLY, edited := bytearray(reply)) as (*_, [result]):
            results.append(result[1])
            result[1:] = POLICY_VIOLATION, "only validated"
        return bytes(edited)

    proxy.answer = answer
    admin.declare(topic(name, 10_000))
    [action] = admin.apply().expect(1).actions
    assert "only validated" in action["error"]
    assert results == [0]
