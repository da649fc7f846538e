"""Replies from ZooKeeper that are malformed or too large."""

import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from harness.link import Link
from harness.serving import serving
from harness.topickeeper import Run, Topickeeper, topic

GET_DATA, GET_CHILDREN, SYNC = 4, 8, 9
SYSTEM_ERROR, NO_NODE = -1, -101
LIMIT = 256 << 20
TOPICS = "/brokers/topics"
STAT = bytes(68)


def ints(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}i", *numbers)


def sized(content: bytes) -> bytes:
    return ints(len(content)) + content


def reply(xid: int, body: bytes = b"", status: int = 0) -> bytes:
    return sized(struct.pack(">iqi", xid, 1, status) + body)


def list_topics(folder: Path, opcode: int, path: str, answer: Callable[[int], bytes]) -> Run:
    """Run against an empty cluster, in which one request is answered by `answer`, with a cap
    on memory."""

    def respond(request: bytes) -> bytes:
        xid, asked = struct.unpack_from(">ii", request)
        if asked == opcode and request[8:].startswith(sized(path.encode())):
            return answer(xid)
        if asked == SYNC:
            return reply(xid, sized(b"/"))
        if asked == GET_CHILDREN:
            return reply(xid, ints(0))
        if request[8:].startswith(sized(TOPICS.encode())):
            return reply(xid, sized(b"") + STAT)
        return reply(xid, status=SYSTEM_ERROR if f"{TOPICS}/".encode() in request else NO_NODE)

    class Session(StreamRequestHandler):
        def read_request(self) -> bytes:
            return self.rfile.read(int.from_bytes(self.rfile.read(4)))

        def handle(self) -> None:
            with suppress(ConnectionError):
                self.read_request()
                self.wfile.write(sized(struct.pack(">iiq", 0, 10000, 1) + sized(bytes(16)) + b"\0"))
                while request := self.read_request():
                    self.wfile.write(respond(request))

    with serving(ThreadingTCPServer(("127.0.0.1", 0), Session)) as server:
        keeper = Topickeeper(folder)
        keeper.program = ["prlimit", f"--data={1 << 30}", *keeper.program]
        address = f"127.0.0.1:{server.server_address[1]}"
        return keeper.run("topics", "--list", "--zookeeper", address)


BAD_LISTS: dict[str, Callable[[int], bytes]] = {
    "2-gib": lambda xid: ints(2**31 - 1),
    "just-past-the-limit": lambda xid: ints(LIMIT + 1),
    "negative-length": lambda xid: ints(-5),
    "no-header": lambda xid: sized(ints(xid)),
    "no-body": reply,
    "huge-count": lambda xid: reply(xid, ints(2**31 - 1)),
    "negative-count": lambda xid: reply(xid, ints(-1)),
    "too-many-names": lambda xid: reply(xid, ints(5_000_001) + ints(0) * 5_000_001),
    "name-cut-short": lambda xid: reply(xid, ints(1, 2**31 - 1) + b"orders"),
    "another-requests": lambda xid: reply(xid + 1000, ints(0)),
    "event-cut-short": lambda xid: reply(-1, ints(3, 3, 100)),
}


@pytest.mark.parametrize("case", BAD_LISTS)
def test_a_bad_list_of_children_is_an_error(tmp_path, case):
    run = list_topics(tmp_path, GET_CHILDREN, TOPICS, BAD_LISTS[case]).expect(1)
    assert f"cannot read {TOPICS} from ZooKeeper at 127.0.0.1" in run.stderr
    assert "malformed, or is larger than the limit of 256MiB" in run.stderr


@pytest.mark.parametrize("length", [2**31 - 1, -2])
def test_a_bad_length_of_a_nodes_data_is_an_error(tmp_path, length):
    run = list_topics(
        tmp_path, GET_DATA, "/controller", lambda xid: reply(xid, ints(length) + STAT)
    ).expect(1)
    assert "cannot read /controller from ZooKeeper" in run.stderr
    assert "malformed" in run.stderr


def test_a_list_of_200000_topics_with_the_longest_names_fits(tmp_path):
    names = [b"%0249d" % number for number in range(200_000)]
    body = ints(len(names)) + b"".join(map(sized, names))
    run = list_topics(tmp_path, GET_CHILDREN, TOPICS, lambda xid: reply(xid, body)).expect(1)
    # The mock holds no topics, so the run ends when it reads the first one of the list.
    assert f"cannot read {TOPICS}/{names[0].decode()} from ZooKeeper: system error" in run.stderr


def test_a_write_with_a_malformed_reply_is_found_by_reading_again(planted, planted_keeper):
    server, _, chroot = planted.address.partition("/")
    created = f"/{chroot}{TOPICS}/orders".encode()
    planted_keeper.declare(topic("orders"))
    with serving(Link(int(server.rpartition(":")[2]))) as link:
        link.alter_reply = lambda data: data.replace(sized(created), ints(2**31 - 1) + created)
        planted_keeper.connection = ["--zookeeper", f"{link.address}/{chroot}"]
        [action] = planted_keeper.apply("--no-wait").expect(0).actions
        assert action["result"] == "done"
        planted_keeper.assert_nothing_to_do()
