"""SASL GSSAPI against a real KDC and a real broker."""

import os
import subprocess
import time

import pytest

from harness.cluster import properties_text
from harness.daemon import daemon
from harness.kerberos import KERBEROS_MODULE, REALM, Kdc, kerberos_cluster, krb5_conf
from harness.topickeeper import BINARY, Topickeeper, topic

KEYTAB = 'useKeyTab=true storeKey=true keyTab="client.keytab" principal="{principal}"'
CACHE = "useTicketCache=true"


@pytest.fixture(scope="module")
def kdc(tmp_path_factory):
    with Kdc(tmp_path_factory.mktemp("kdc")) as running:
        yield running


@pytest.fixture(scope="module")
def broker(tmp_path_factory, kdc):
    with kerberos_cluster(tmp_path_factory.mktemp("kerberos"), kdc) as running:
        yield running


@pytest.fixture
def client(broker, kdc, tmp_path, name):
    """Makes the principal `name`, its client.keytab, and a topickeeper with one new topic."""

    def make(options, service="kafka", ticket_seconds=3600):
        kdc.add(name, tmp_path / "client.keytab", ticket_seconds)
        options = options.format(principal=f"{name}@{REALM}")
        properties = {
            "security.protocol": "SASL_PLAINTEXT",
            "sasl.mechanism": "GSSAPI",
            "sasl.kerberos.service.name": service,
            "sasl.jaas.config": f"{KERBEROS_MODULE} required {options};",
        }
        address = broker.kerberos_address
        flags = ["--bootstrap-server", address, "--command-config", "client.properties"]
        keeper = Topickeeper(tmp_path, flags)
        keeper.env["KRB5_CONFIG"] = str(tmp_path / "krb5.conf")
        keeper.write("krb5.conf", krb5_conf(kdc.port, tmp_path))
        keeper.write("client.properties", properties_text(properties))
        keeper.declare(topic(name, 2))
        return keeper

    return make


def assert_all_fail(keeper, *words):
    for command in ("plan", "produce", "consume"):
        target = ["topics"] if command == "plan" else ["--topic", "any"]
        printed = keeper.run(command, *keeper.connection, "--timeout", "2s", *target).expect(1)
        assert [word for word in words if word not in printed.output] == [], printed.output


@pytest.mark.parametrize(
    "options", [KEYTAB, 'useKeyTab=true keyTab="client.keytab"'], ids=["principal", "first-entry"]
)
def test_a_keytab(client, assert_works, tmp_path, options):
    assert_works(client(options))
    assert not (tmp_path / "default.cache").exists()


@pytest.mark.parametrize(
    ("options", "variables", "cache"),
    [
        pytest.param(CACHE, {}, "default.cache", id="default"),
        pytest.param(CACHE, {"KRB5CCNAME": "FILE:mine"}, "mine", id="variable"),
        pytest.param(f'{CACHE} ticketCache="mine"', {}, "mine", id="option"),
    ],
)
def test_a_ticket_cache(client, assert_works, kdc, tmp_path, name, options, variables, cache):
    keeper = client(options)
    keeper.env |= variables
    kdc.kinit(name, tmp_path / "client.keytab", tmp_path / cache)
    assert_works(keeper)


def test_the_named_principal_is_used_among_several(client, assert_works, kdc, tmp_path, name):
    keeper = client(CACHE + ' principal="{principal}"')
    keeper.env["KRB5CCNAME"] = f"DIR:{tmp_path}"
    kdc.add("bystander", tmp_path / "other.keytab")
    kdc.kinit("bystander", tmp_path / "other.keytab", f"DIR::{tmp_path}/tkt")
    kdc.kinit(name, tmp_path / "client.keytab", f"DIR::{tmp_path}/tkt2")
    kdc.run("kswitch", "-c", f"DIR::{tmp_path}/tkt")
    assert_works(keeper)
    lines = kdc.log.read_text().splitlines()
    assert [line for line in lines if f"bystander@{REALM} for kafka/" in line] == []


@pytest.mark.release
def test_the_static_binary_opens_no_plug_in_of_the_system(client, assert_works, tmp_path):
    keeper = client(KEYTAB)
    os.mkfifo(tmp_path / "proxymech.so")  # Opening this would block.
    keeper.write("mech", f"proxy 2.16.840.1.113730.3.8.15.1 {tmp_path}/proxymech.so <interposer>\n")
    keeper.env["GSS_MECH_CONFIG"] = str(tmp_path / "mech")
    assert_works(keeper)


def test_no_ticket(client):
    assert_all_fail(client(CACHE), "No Kerberos credentials available", "kinit")


def test_an_outdated_keytab(client, kdc, tmp_path, name):
    keeper = client(KEYTAB)
    kdc.new_key(name, tmp_path / "newer.keytab")
    assert_all_fail(keeper, "Kerberos cannot get a ticket", "keytab")


def test_a_missing_keytab_is_named(client):
    assert_all_fail(client(KEYTAB.replace("client.keytab", "typo.keytab")), "typo.keytab")


def test_a_keytab_of_another_principal(client):
    assert_all_fail(client(KEYTAB.format(principal=f"other@{REALM}")), f"other@{REALM}", "keytab")


def test_a_wrong_service_name(client):
    assert_all_fail(client(KEYTAB, service="kafak"), "kafak/localhost", "not found")


def test_an_unreachable_kdc(client, closed_port, tmp_path):
    keeper = client(KEYTAB)
    keeper.write("krb5.conf", krb5_conf(closed_port, tmp_path))
    assert_all_fail(keeper, "Cannot contact any KDC")


def test_the_daemon_picks_up_a_new_keytab(client, kdc, tools, tmp_path, name):
    keeper = client(KEYTAB)
    kdc.new_key(name, tmp_path / "newer.keytab")
    with daemon(keeper, "topics") as running:
        running.wait_for(lambda seen: seen["cluster"]["error"])
        (tmp_path / "newer.keytab").replace(tmp_path / "client.keytab")
        running.wait_in_sync()
    tools.assert_partitions(name, 2)


def test_clients_outlive_their_first_ticket(client, tools, name):
    keeper = client(KEYTAB, ticket_seconds=4)
    flags = ("--topic", name, "--from-beginning", "--max-messages", "1")
    with daemon(keeper, "--interval", "1s", "topics") as running:
        running.wait_in_sync()
        command = [BINARY, "consume", *keeper.connection, *flags]
        with subprocess.Popen(
            command, cwd=keeper.folder, env=keeper.env, stdout=subprocess.PIPE, text=True
        ) as consumer:
            try:
                time.sleep(8)  # a ticket, and then a session
                keeper.declare(topic(name, 3))
                tools.assert_partitions(name, 3)
                tools.produce(name, ["late"])
                assert consumer.communicate(timeout=30)[0] == "late\n"
            finally:
                consumer.kill()
