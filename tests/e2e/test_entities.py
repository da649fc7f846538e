"""Quotas, broker configs and ACLs, on one broker that has an authorizer."""

import json
import re

import pytest

from harness.daemon import daemon
from harness.security import PASSWORD, SECRET
from harness.topickeeper import Topickeeper, topic
from harness.waiting import assert_becomes, eventually

RATE = "producer_byte_rate"


@pytest.fixture
def keeper(guarded, tmp_path):
    return Topickeeper(tmp_path, guarded.flags)


def declare(keeper, **manifest):
    keeper.write("topics/entities.yaml", json.dumps(manifest))


def quota(user, rate, **other):
    return {"user": user, "config": {RATE: rate}, **other}


def acl(user, name, *operations, **other):
    return {"principal": f"User:{user}", "topic": name, "operations": operations, **other}


def entity(kind, name):
    named = ["--entity-default"] if name == "<default>" else ["--entity-name", name]
    return ["--entity-type", kind, *named]


def described(tools, *which):
    return tools.tool("configs", "--describe", *which)


def quotas_of(tools, *which):
    listed = re.findall(r"(\w+_rate|request_percentage)=([\d.E]+)", described(tools, *which))
    return {key: float(value) for key, value in listed}


def assert_rate(tools, user, rate):
    assert_becomes(lambda: quotas_of(tools, *entity("users", user)).get(RATE), rate)


def set_user_config(tools, user, setting):
    tools.tool("configs", "--alter", *entity("users", user), "--add-config", setting)


def assert_acls(tools, name, *expected, kind="--topic"):
    def listed():
        text = tools.tool("acls", "--list", kind, name, "--resource-pattern-type", "any")
        found = re.findall(r"User:(\w+), host=\*, operation=(\w+), permissionType=(\w+)", text)
        return {" ".join(parts) for parts in found}

    assert_becomes(listed, set(expected))


def test_quotas_are_applied_for_each_kind_of_entity(keeper, tools, name):
    user = f"CN={name} x"
    quotas = [
        quota(user, 2048, clientId="etl"),
        quota(user, 4096, clientId="<default>"),
        quota(user, "10MiB"),
        {"clientId": name, "config": {"request_percentage": 12.5}},
    ]
    declare(keeper, quotas=quotas)
    actions = keeper.apply().expect(0).actions
    assert [action["type"] for action in actions if "quota" in action] == ["alter-config"] * 4

    assert_rate(tools, user, 10 * 1024 * 1024)
    for client, rate in (("etl", 2048), ("<default>", 4096)):
        assert quotas_of(tools, *entity("users", user), *entity("clients", client)) == {RATE: rate}
    assert quotas_of(tools, *entity("clients", name)) == {"request_percentage": 12.5}
    keeper.assert_nothing_to_do()


def test_broker_configs_are_applied_and_removed(keeper, tools):
    wanted = {"<default>": ("log.cleaner.threads", 2), "1": ("log.roll.ms", 86400000)}
    configs = [{"broker": broker, "config": dict([pair])} for broker, pair in wanted.items()]
    declare(keeper, brokerConfigs=configs)
    keeper.apply().expect(0)

    def shown():
        return [
            f"{key}={value} sensitive" in described(tools, *entity("brokers", broker))
            for broker, (key, value) in wanted.items()
        ]

    assert_becomes(shown, [True, True])
    keeper.assert_nothing_to_do()

    declare(keeper, brokerConfigs=[{"broker": broker, "state": "absent"} for broker in wanted])
    keeper.apply().expect(0)
    assert_becomes(shown, [False, False])


def test_acls_let_one_client_in_and_keep_another_out(guarded, keeper, tools, name):
    acls = [
        acl("alice", name, "read", "describe", pattern="prefixed"),
        acl("bob", name, "describe", pattern="prefixed"),
        acl("bob", name, "describe", permission="deny"),
        {"principal": "User:alice", "transactionalId": name, "operations": ["write"]},
    ]
    declare(keeper, topics=[topic(name), topic(f"{name}-open")], acls=acls)
    actions = keeper.apply().expect(0).actions
    assert {action["type"] for action in actions if "acl" in action} == {"create-acl"}
    allowed = ("alice READ ALLOW", "alice DESCRIBE ALLOW", "bob DESCRIBE ALLOW")
    assert_acls(tools, name, *allowed, "bob DESCRIBE DENY")
    assert_acls(tools, name, "alice WRITE ALLOW", kind="--transactional-id")
    keeper.assert_nothing_to_do()

    def visible_to(user):
        listed = tools.tool("topics", "--list", *guarded.login(user)).split()
        return {seen for seen in listed if seen.startswith(name)}

    with guarded.over_sasl():
        assert_becomes(lambda: visible_to("alice"), {name, f"{name}-open"})
        assert_becomes(lambda: visible_to("bob"), {f"{name}-open"})


def test_a_credential_beside_a_quota_survives_and_is_never_shown(keeper, tools, name):
    def has_credential():
        return "SCRAM-SHA-256=" in described(tools, *entity("users", name))

    set_user_config(tools, name, f"SCRAM-SHA-256=[password={PASSWORD}]")
    eventually(has_credential)
    declare(keeper, quotas=[quota(name, 1024)])
    runs = [keeper.plan(output="text"), keeper.apply()]
    assert_rate(tools, name, 1024)
    runs += [keeper.run(command, *keeper.connection) for command in ("snapshot", "import")]
    declare(keeper, quotas=[{"user": name, "state": "absent"}])
    runs.append(keeper.apply())

    for run in runs:
        assert name in run.expect(0).output
        # A snapshot says that the credential exists, as "USER/MECHANISM".
        assert not re.search(f"(?<!/)SCRAM-SHA|salt=|stored_key|server_key|{SECRET}", run.output)
    assert_rate(tools, name, None)
    assert has_credential()


def test_only_what_is_absent_or_pruned_is_removed(keeper, tools, name):
    kept, gone, pruned, foreign = (f"{name}{suffix}" for suffix in "abcd")
    set_user_config(tools, foreign, f"{RATE}=1024")
    grant = ("--allow-principal", f"User:{foreign}", "--operation", "Read", "--topic", name)
    tools.tool("acls", "--add", *grant)
    ours = (kept, gone, pruned)
    declare(
        keeper,
        quotas=[quota(user, 1024) for user in ours],
        acls=[acl(user, name, "read") for user in ours],
    )
    keeper.apply("--owner", name).expect(0)

    declare(
        keeper,
        quotas=[quota(kept, 1024), {"user": gone, "state": "absent"}],
        acls=[acl(kept, name, "read"), acl(gone, name, "read", state="absent")],
    )
    actions = keeper.apply("--owner", name).expect(0).actions
    assert [action["type"] for action in actions if "acl" in action] == [
        "delete-acl",
        "release-acl",
    ]
    assert_acls(tools, name, *(f"{user} READ ALLOW" for user in (kept, pruned, foreign)))
    assert_rate(tools, gone, None)
    assert_rate(tools, pruned, 1024)

    keeper.apply("--owner", name, "--prune").expect(0)
    assert_acls(tools, name, f"{kept} READ ALLOW", f"{foreign} READ ALLOW")
    for user, rate in ((pruned, None), (kept, 1024), (foreign, 1024)):
        assert_rate(tools, user, rate)


def test_an_import_plans_nothing(keeper, tools, name):
    set_user_config(tools, name, f"{RATE}=10485760")
    tools.tool("acls", "--add", "--allow-principal", "User:alice", "--producer", "--topic", name)
    backoff = ("--add-config", "log.cleaner.backoff.ms=20000")
    tools.tool("configs", "--alter", *entity("brokers", "1"), *backoff)
    expected = (f"user: {name}", f"topic: {name}", "log.cleaner.backoff.ms")
    eventually(
        lambda: keeper.run("import", *keeper.connection).expect(0).stdout.replace('"', ""),
        lambda text: all(part in text for part in expected),
    )
    keeper.import_topics().expect(0)
    keeper.assert_nothing_to_do()


def test_the_daemon_undoes_a_changed_quota(guarded, keeper, tools, name):
    declare(keeper, quotas=[quota(name, 1024)])
    # Over ZooKeeper a watch has to notice it.
    interval = "10m" if guarded.backend == "zookeeper" else "500ms"
    with daemon(keeper, "topics", "--interval", interval) as running:
        running.wait_in_sync()
        assert_rate(tools, name, 1024)
        set_user_config(tools, name, f"{RATE}=9999")
        running.wait_for(lambda seen: "drift" in [change["cause"] for change in seen["changes"]])
        assert_rate(tools, name, 1024)


def test_a_deny_for_our_own_principal_is_refused(guarded, tools, tmp_path, name):
    admin = Topickeeper(tmp_path, ["--bootstrap-server", guarded.sasl, *guarded.login("admin")])
    declare(admin, acls=[acl("admin", name, "all", permission="deny")])
    refusals = admin.apply().expect(3).json["refusals"]
    assert [refusal["rule"] for refusal in refusals] == ["lockout"]
    assert_acls(tools, name)

    admin.apply("--allow", "lockout").expect(0)
    assert_acls(tools, name, "admin ALL DENY")


def test_validate_lists_what_is_declared_beside_topics(offline):
    offline.write(
        "topics/more.yaml",
        "quotas: [{user: alice, config: {producer_byte_rate: 1KiB}}]\n"
        "acls: [{principal: 'User:bob', topic: a, operations: [read], state: absent}]\n",
    )
    quota, acl = offline.validate().expect(0).json["entities"]
    assert (quota["quota"]["user"], quota["config"], quota["line"]) == ("alice", {RATE: "1024"}, 1)
    assert (acl["acl"]["principal"], acl["state"], acl["line"]) == ("User:bob", "absent", 2)
