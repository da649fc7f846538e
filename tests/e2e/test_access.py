"""Roles, SCRAM users, IP quotas and the `acls` command, on one broker that has an authorizer."""

import ipaddress
import json
import re
from contextlib import closing

import pytest

from harness.daemon import daemon
from harness.guarded import SCRAM_MECHANISMS, credentials
from harness.security import PASSWORD, SECRET
from harness.topickeeper import Topickeeper, topic
from harness.waiting import assert_becomes, eventually
from harness.znodes import Znodes

SHA_256, SHA_512 = SCRAM_MECHANISMS
NEW_PASSWORD = f"new-{SECRET}"
SECRETS = ("--secrets-dir", "secrets")
RATE = "connection_creation_rate"


@pytest.fixture
def keeper(guarded, tmp_path):
    keeper = Topickeeper(tmp_path, guarded.flags)
    (tmp_path / "secrets").mkdir()
    keeper.write("secrets/password", PASSWORD)
    return keeper


@pytest.fixture
def logs_in(guarded, tools):
    def attempt(user, password=PASSWORD, mechanism=SHA_512):
        with guarded.over_sasl():
            run = tools.try_tool("topics", "--list", *guarded.login(user, password, mechanism))
        assert run.status == 0 or "invalid credentials" in run.stdout + run.stderr, run
        return run.status == 0

    return attempt


def declare(keeper, **manifest):
    keeper.write("topics/access.yaml", json.dumps(manifest))


def user(name, mechanism=SHA_512, **other):
    return {"name": name, "mechanism": mechanism, "passwordSecret": "password", **other}


def parse_acls(text):
    """(principal, type, name, pattern, operation, permission, host) from `kafka-acls --list`."""
    found = set()
    for block in text.split("Current ACLs for resource")[1:]:
        resource = re.findall(r"resourceType=(\w+), name=(.*), patternType=(\w+)", block)[0]
        entries = r"principal=(.*), host=(.*), operation=(\w+), permissionType=(\w+)"
        for principal, host, *grant in re.findall(entries, block):
            found.add((principal, *resource, *grant, host))
    return found


def acls_of(tools, principal):
    listed = parse_acls(tools.tool("acls", "--list"))
    return {binding[1:] for binding in listed if binding[0] == principal}


def catch_up(tools, name):
    """The broker learns of ACLs in order, so it knows all the earlier ones once it has this one."""
    marker = ("--allow-principal", "User:marker", "--group", f"marker-{name}")
    tools.tool("acls", "--add", *marker)
    eventually(lambda: f"marker-{name}" in tools.tool("acls", "--list"))


# Roles

ROLES = {
    "producer": ({"role": "producer", "topic": "a"}, "--producer --topic a"),
    "transactional": (
        {"role": "producer", "topic": ["a", "b"], "transactionalId": "x"},
        "--producer --topic a --topic b --transactional-id x",
    ),
    "consumer": (
        {"role": "consumer", "topic": ["a", "b"], "group": "g"},
        "--consumer --topic a --topic b --group g",
    ),
    "prefixed": (
        {"role": "consumer", "topic": "a", "group": "g", "pattern": "prefixed"},
        "--consumer --topic a --group g --resource-pattern-type prefixed",
    ),
}


@pytest.mark.parametrize(("entry", "flags"), ROLES.values(), ids=ROLES.keys())
def test_a_role_grants_what_kafka_acls_grants(keeper, tools, name, entry, flags):
    theirs, *ours = (f"User:{name}-theirs", f"User:{name}", f"User:CN={name} b,O=é")
    tools.tool("acls", "--add", "--allow-principal", theirs, *flags.split())
    declare(keeper, acls=[{"principal": ours, **entry}])
    keeper.apply().expect(0)
    catch_up(tools, name)
    expected = acls_of(tools, theirs)
    assert len(expected) >= 3
    assert [acls_of(tools, principal) for principal in ours] == [expected, expected]
    keeper.assert_nothing_to_do()


def test_a_streams_application_runs_on_roles_alone(guarded, keeper, tools, name):
    source, sink, application = f"{name}.in", f"{name}.out", f"{name}.app"
    acls = [
        {"principal": "User:alice", "role": "consumer", "topic": source, "group": application},
        {"principal": "User:alice", "role": "producer", "topic": sink},
    ]

    def run_application():
        declare(keeper, topics=[topic(source), topic(sink)], acls=acls)
        keeper.apply().expect(0)
        tools.produce(source, ["paid"])
        # A member that has failed keeps its place in the group, unless its successor has its id.
        settings = credentials("alice") | {"group.instance.id": "only"}
        with guarded.over_sasl():
            return tools.count_with_streams(source, sink, application, settings)

    assert "TopicAuthorizationException" in "".join(run_application())
    acls.append({"principal": "User:alice", "role": "streams", "applicationId": application})
    assert run_application() == []
    assert tools.consume(sink)[0] == "paid=1"
    internal = {seen for seen in tools.topics() if seen.startswith(application)}
    assert internal == {f"{application}-counts-{kind}" for kind in ("repartition", "changelog")}


def test_an_acl_on_an_unknown_topic_is_a_warning(keeper, tools, name):
    live, declared, typo = (f"{name}-{kind}" for kind in ("live", "declared", "typo"))
    tools.create(live)
    producer = {"principal": f"User:{name}", "role": "producer"}
    acls = [
        producer | {"topic": [live, declared, typo, "*"]},
        producer | {"topic": f"{name}-prefix", "pattern": "prefixed"},
        producer | {"topic": f"{name}-revoked", "state": "absent"},
    ]
    declare(keeper, topics=[topic(declared)], acls=acls)
    [warning] = keeper.plan().expect(0).json["warnings"]
    assert typo in warning["message"]


# SCRAM users


def test_a_user_is_created_rotated_and_removed(keeper, logs_in, name):
    name = f"CN={name} b"
    declare(keeper, scramUsers=[user(name, passwordVersion=1)])
    keeper.apply(*SECRETS).expect(0)
    eventually(lambda: logs_in(name))
    assert not logs_in(name, mechanism=SHA_256)

    keeper.write("secrets/password", NEW_PASSWORD)
    assert keeper.apply(*SECRETS).expect(0).actions == []
    assert logs_in(name)

    declare(keeper, scramUsers=[user(name, passwordVersion=2)])
    keeper.apply(*SECRETS).expect(0)
    eventually(lambda: logs_in(name, NEW_PASSWORD))
    assert not logs_in(name)
    keeper.assert_nothing_to_do()

    declare(keeper, scramUsers=[{"name": name, "mechanism": SHA_512, "state": "absent"}])
    keeper.apply().expect(0)
    eventually(lambda: not logs_in(name, NEW_PASSWORD))
    keeper.assert_nothing_to_do()


def test_two_mechanisms_and_a_quota_leave_each_other_alone(keeper, tools, logs_in, name):
    def state():
        quota = "producer_byte_rate=1024" in tools.tool("configs", "--describe", "--user", name)
        return [quota, *(logs_in(name, mechanism=each) for each in SCRAM_MECHANISMS)]

    quotas = [{"user": name, "config": {"producer_byte_rate": 1024}}]
    declare(keeper, quotas=quotas, scramUsers=[user(name, each) for each in SCRAM_MECHANISMS])
    keeper.apply(*SECRETS).expect(0)
    assert_becomes(state, [True, True, True])
    keeper.assert_nothing_to_do()

    users = [user(name, SHA_256, state="absent"), user(name)]
    declare(keeper, quotas=[{"user": name, "state": "absent"}], scramUsers=users)
    keeper.apply().expect(0)
    assert_becomes(state, [False, False, True])
    keeper.assert_nothing_to_do()


def test_a_password_is_the_text_of_its_file(keeper, logs_in, name):
    files = {
        "crlf": (f"{PASSWORD}\r\n", PASSWORD),
        "bom": (f"\ufeff{PASSWORD}\n", PASSWORD),
        "unicode": ("pä ß,=密\n", "pä ß,=密"),
    }
    for file, (text, _) in files.items():
        keeper.write(f"secrets/{file}", text)
    declare(keeper, scramUsers=[user(name + file, passwordSecret=file) for file in files])
    keeper.apply(*SECRETS).expect(0)
    assert_becomes(
        lambda: [logs_in(name + file, password) for file, (_, password) in files.items()],
        [True] * len(files),
    )


def test_a_rotation_without_its_secret_stays_to_be_done(keeper, logs_in, name):
    declare(keeper, scramUsers=[user(name)])
    keeper.apply(*SECRETS).expect(0)
    declare(keeper, scramUsers=[user(name, passwordSecret="next", passwordVersion=2)])
    assert "--secrets-dir" in keeper.apply().expect(1).output
    assert "secrets/next" in keeper.apply(*SECRETS).expect(1).output
    eventually(lambda: logs_in(name))

    keeper.write("secrets/next", NEW_PASSWORD)
    keeper.apply(*SECRETS).expect(0)
    eventually(lambda: logs_in(name, NEW_PASSWORD))


def test_no_password_or_hash_is_shown_or_stored(guarded, keeper, tools, logs_in, name):
    declare(keeper, scramUsers=[user(name)])
    runs = [keeper.plan("--out", "saved.json", output="markdown")]
    runs.append(keeper.run("apply", *keeper.connection, *SECRETS, "--plan", "saved.json", "--yes"))
    runs[-1].expect(0)
    eventually(lambda: logs_in(name))
    runs += [keeper.run(command, *keeper.connection) for command in ("snapshot", "import")]
    shown = [run.expect(0).output for run in runs]
    shown.append((keeper.folder / "saved.json").read_text())

    keeper.write("secrets/password", NEW_PASSWORD)
    declare(keeper, scramUsers=[user(name, passwordVersion=2)])
    with daemon(keeper, "topics", *SECRETS) as running:
        running.wait_in_sync()
        eventually(lambda: logs_in(name, NEW_PASSWORD))
        shown += [running.request(path)[1] for path in ("/", "/status", "/metrics")]
    records = "\n".join(stored_records(guarded, tools))
    assert "password_version" in records
    shown += [running.log, records]

    # SCRAM's keys, and digests, would be at least 32 bytes in base64 or hexadecimal.
    leak = f"{SECRET}|salt=|stored_key|server_key|[A-Za-z0-9+/]{{43}}=|[0-9a-f]{{64}}"
    assert re.findall(leak, "\n".join(shown)) == []


def stored_records(guarded, tools):
    if guarded.backend == "kraft":
        return [value for value in tools.consume("_topickeeper") if value]

    def values(path):
        below = (values(f"{path}/{child}") for child in znodes.client.get_children(path))
        return (znodes.client.get(path)[0] or b"").decode() + "\n".join(below)

    with closing(Znodes(guarded.zookeeper)) as znodes:
        return [values("/topickeeper")]


def test_a_pruned_user_cannot_log_in(keeper, logs_in, name):
    kept, pruned = f"{name}a", f"{name}b"
    declare(keeper, scramUsers=[user(kept), user(pruned)])
    keeper.apply("--owner", name, *SECRETS).expect(0)
    declare(keeper, scramUsers=[user(kept)])
    keeper.apply("--owner", name).expect(0)
    eventually(lambda: logs_in(pruned))
    keeper.apply("--owner", name, "--prune").expect(0)
    assert_becomes(lambda: [logs_in(kept), logs_in(pruned)], [True, False])


def test_a_missing_permission_for_users_is_named(guarded, keeper, name):
    keeper.connection = ["--bootstrap-server", guarded.sasl, *guarded.login("bob")]
    declare(keeper, scramUsers=[user(name)])
    assert "Describe on the cluster" in keeper.plan("--timeout", "5s").expect(3).refusal_text


def test_a_principal_is_not_a_users_name(offline):
    declare(offline, scramUsers=[user("User:billing")])
    assert "is not a user" in offline.validate().expect(1).output


# IP quotas


def ip_quotas(tools):
    text = tools.tool("configs", "--describe", "--entity-type", "ips")
    found = re.findall(rf"(?:ip '(.*)'|default ip) are {RATE}=(\d+)", text)
    return {str(ipaddress.ip_address(ip)) if ip else "<default>": int(rate) for ip, rate in found}


def test_ip_quotas_are_applied_imported_and_removed(guarded, keeper, tools):
    rates = {"192.0.2.7": 10, "2001:db8::7": 20, "<default>": 100_000}
    if keeper.connection != guarded.flags:
        del rates["2001:db8::7"]  # Brokers in ZooKeeper mode reject every IPv6 address.
    declare(keeper, quotas=[{"ip": ip, "config": {RATE: rate}} for ip, rate in rates.items()])
    keeper.apply().expect(0)
    assert_becomes(lambda: ip_quotas(tools), rates)
    keeper.assert_nothing_to_do()

    keeper.write("topics/access.yaml", keeper.run("import", *keeper.connection).expect(0).stdout)
    keeper.assert_nothing_to_do()
    imported = keeper.validate().expect(0).json["entities"]
    configs = [entity["config"] for entity in imported if "ip" in entity.get("quota", {})]
    assert sorted(int(config[RATE]) for config in configs) == list(rates.values())

    declare(keeper, quotas=[{"ip": ip, "state": "absent"} for ip in rates])
    keeper.apply().expect(0)
    assert_becomes(lambda: ip_quotas(tools), {})


def test_configs_changes_an_ip_quota_that_kafka_configs_set(keeper, tools):
    which = ("--ip", "198.51.100.1")

    def configs(*flags):
        return keeper.run("configs", *keeper.connection, *which, *flags).expect(0).stdout

    tools.tool("configs", "--alter", *which, "--add-config", f"{RATE}=5")
    theirs = eventually(lambda: tools.tool("configs", "--describe", *which))
    assert_becomes(lambda: configs("--describe"), theirs)
    configs("--alter", "--add-config", f"{RATE}=6")
    assert_becomes(lambda: ip_quotas(tools).get(which[1]), 6)
    configs("--alter", "--delete-config", RATE)
    assert_becomes(lambda: ip_quotas(tools).get(which[1]), None)


@pytest.mark.zookeeper
def test_users_and_ip_quotas_through_the_brokers_of_a_zookeeper_cluster(
    guarded, keeper, tools, logs_in, name
):
    keeper.connection = ["--bootstrap-server", guarded.bootstrap]
    test_two_mechanisms_and_a_quota_leave_each_other_alone(keeper, tools, logs_in, name)
    test_a_user_is_created_rotated_and_removed(keeper, logs_in, name)
    test_ip_quotas_are_applied_imported_and_removed(guarded, keeper, tools)


# The acls command. NAME stands for a name that only one of the two tools uses.

ALLOW = "--allow-principal User:NAME"
ADDED = [
    f"{ALLOW} --producer --topic NAME.a --transactional-id NAME --idempotent",
    f"{ALLOW} --consumer --topic NAME. --group NAME --resource-pattern-type prefixed",
    f"{ALLOW} --producer --consumer --topic NAME.b --group NAME",
    f"{ALLOW} --topic NAME. --allow-host 192.0.2.1 --allow-host 192.0.2.2",
    f"{ALLOW} --cluster --operation DescribeConfigs --operation alter",
    f"{ALLOW} --user-principal User:NAME --operation CreateTokens",
    f"{ALLOW} --delegation-token NAME --operation Describe",
    "--deny-principal User:NAME --deny-host 192.0.2.3 --topic NAME.a --operation Write",
]
REMOVED = [
    f"{ALLOW} --topic NAME.a --operation Describe --resource-pattern-type match",
    f"{ALLOW} --topic NAME. --allow-host 192.0.2.1",
    f"{ALLOW} --producer --topic NAME.b",
    f"{ALLOW} --operation Alter --cluster",
    "--deny-principal User:NAME --deny-host 192.0.2.3 --topic NAME.a --operation Write",
    "--group NAME --resource-pattern-type any",
    "--topic NAME.",
]
LISTED = [
    "--principal User:NAME",
    "--topic NAME.a",
    "--topic NAME. --resource-pattern-type prefixed",
    "--topic NAME. --resource-pattern-type any",
    "--topic NAME.a --resource-pattern-type match",
    "--topic NAME.b --group NAME",
    "--cluster --principal User:NAME",
]


def test_the_acls_command_does_what_kafka_acls_does(keeper, tools, name):
    ours, theirs = f"{name}o", f"{name}t"

    def acls(flags, who=ours):
        return keeper.run("acls", *keeper.connection, *flags.replace("NAME", who).split())

    def kafka_acls(flags, who=theirs):
        return tools.tool("acls", *flags.replace("NAME", who).split())

    def bindings(who):
        return {" ".join(acl).replace(who, "NAME") for acl in acls_of(tools, f"User:{who}")}

    def change_with_both(flags):
        before = bindings(theirs)
        kafka_acls(flags)
        acls(flags).expect(0)
        eventually(
            lambda: (flags, bindings(ours), bindings(theirs)),
            lambda seen: seen[1] == seen[2] != before,
        )

    for flags in ADDED:
        change_with_both(f"--add {flags}")
    for flags in LISTED:
        listed = parse_acls(acls(f"--list {flags}").expect(0).stdout)
        assert listed, flags
        assert listed == parse_acls(kafka_acls(f"--list {flags}", ours)), flags
    denial = {"principal": f"User:{ours}", "type": "topic", "name": f"{ours}.a"}
    denial |= {"pattern": "literal", "operation": "write", "permission": "deny"}
    listed = acls("--list --topic NAME.a --output json").expect(0).json["acls"]
    assert denial | {"host": "192.0.2.3"} in listed

    assert "--force" in acls("--remove --topic NAME.a").expect(1).stderr
    for flags in REMOVED:
        change_with_both(f"--remove --force {flags}")


# Other tools' files

FORMATS = {
    "jikkou": (
        """
apiVersion: kafka.jikkou.io/v1
kind: KafkaTopic
metadata: {name: NAME.p.t}
spec: {partitions: 1, replicas: 1}
---
apiVersion: kafka.jikkou.io/v1
kind: KafkaPrincipalAuthorization
metadata: {name: "User:NAME"}
spec:
  acls:
  - {resource: {type: topic, pattern: NAME.p.t, patternType: LITERAL}, type: ALLOW,
     operations: [READ]}
---
apiVersion: kafka.jikkou.io/v1
kind: KafkaClientQuota
metadata: {name: quota}
spec: {type: USER, entity: {user: NAME}, configs: {producerByteRate: 1024}}
""",
        {"TOPIC NAME.p.t READ", "quota"},
    ),
    "kafka-gitops": (
        """
topics: {NAME.p.t: {partitions: 1, replication: 1}}
services: {NAME: {type: application, principal: "User:NAME", consumes: [NAME.p.t]}}
""",
        {"TOPIC NAME.p.t READ", "GROUP NAME READ"},
    ),
    "julieops": (
        """
context: NAME
projects:
- name: p
  consumers: [{principal: "User:NAME", group: NAME}]
  topics: [{name: t, config: {num.partitions: 1, replication.factor: 1}}]
platform: {kafka: {quotas: [{principal: NAME, producer_byte_rate: 1024}]}}
""",
        {"TOPIC NAME.p.t READ", "TOPIC NAME.p.t DESCRIBE", "GROUP NAME READ", "quota"},
    ),
}


@pytest.mark.parametrize("tool", FORMATS)
def test_another_tools_access_is_applied_only_on_request(keeper, tools, name, tool):
    def granted():
        acls = acls_of(tools, f"User:{name}")
        found = {f"{kind} {on} {operation}" for kind, on, _, operation, *_ in acls}
        if "producer_byte_rate=1024" in tools.tool("configs", "--describe", "--user", name):
            found.add("quota")
        return {line.replace(name, "NAME") for line in found}

    text, expected = FORMATS[tool]
    keeper.write("topics/theirs.yaml", text.replace("NAME", name))
    run = keeper.apply().expect(0)
    assert run.action_types == [("create-topic", f"{name}.p.t")]
    assert "accessFormats" in run.output
    assert granted() == set()

    keeper.settings(accessFormats=[tool])
    keeper.apply().expect(0)
    assert_becomes(granted, expected)
    keeper.assert_nothing_to_do()
