#include "zk/wire/connection.h"

#include <algorithm>

namespace topickeeper::zk::wire {
namespace {

constexpr int32_t event_xid = -1;
constexpr int32_t ping_xid = -2;
constexpr int32_t auth_xid = -4;
constexpr int32_t wanted_session_ms = 10000;
constexpr Duration longest_greeting = std::chrono::seconds(5);

}  // namespace

Result<std::unique_ptr<Connection>> Connection::open(const Server& server,
                                                     const ConnectOptions& options,
                                                     const std::stop_token& stop) {
  auto connection = std::make_unique<Connection>(options.address.chroot, stop);
  const Duration patience = std::min(options.timeout, longest_greeting);
  auto opened = connection->socket_.connect(server, patience);
  if (opened) opened = connection->shake_hands(options, patience);
  if (opened) return connection;
  return fail("cannot reach ZooKeeper at {}:{}: {}", server.host, server.port,
              opened.error().message);
}

Connection::~Connection() {
  if (session_timeout_ == Duration::zero()) return;
  // Without waiting: if it is lost, the session expires by itself.
  const auto opcode = static_cast<int32_t>(Opcode::close_session);
  socket_.send(Encoder().int32(0).int32(opcode).bytes(), Clock::now());
}

Result<void> Connection::shake_hands(const ConnectOptions& options, Duration patience) {
  Encoder hello;
  hello.int32(0).int64(0).int32(wanted_session_ms);  // protocol, last transaction seen, timeout
  hello.int64(0).text(std::string(16, '\0'));        // no earlier session, so no password
  hello.boolean(false);                              // not a server cut off from its quorum
  const Instant deadline = Clock::now() + patience;
  if (auto sent = socket_.send(hello.bytes(), deadline); !sent) return sent;
  const auto answer = socket_.receive(deadline);
  if (!answer) return fail(answer.error());
  if (!*answer) return fail("the server does not answer");
  Decoder granted(**answer);
  granted.int32();
  const Duration timeout(granted.int32());
  if (timeout <= Duration::zero()) return fail("the server refused a session");
  session_timeout_ = timeout;
  last_sent_ = last_heard_ = Clock::now();
  if (options.digest.empty()) return {};
  return send_as(auth_xid, Opcode::auth, Encoder().int32(0).text("digest").text(options.digest));
}

Result<void> Connection::send_as(int32_t xid, Opcode opcode, const Encoder& body) {
  last_sent_ = Clock::now();
  return socket_.send(
      Encoder().int32(xid).int32(static_cast<int32_t>(opcode)).raw(body.bytes()).bytes(),
      last_sent_ + session_timeout_);
}

Result<void> Connection::send(Opcode opcode, const Encoder& body) {
  return send_as(static_cast<int32_t>(++requests_ & INT32_MAX), opcode, body);
}

Result<Reply> Connection::receive() {
  while (replies_.empty()) {
    if (auto taken = take_next_message(); !taken) return fail(taken.error());
  }
  Reply reply = std::move(replies_.front());
  replies_.pop_front();
  return reply;
}

Result<Reply> Connection::call(Opcode opcode, const Encoder& body) {
  return send(opcode, body).and_then([this] { return receive(); });
}

Result<std::string> Connection::next_changed_path() {
  while (changed_paths_.empty()) {
    if (auto taken = take_next_message(); !taken) return fail(taken.error());
  }
  std::string path = std::move(changed_paths_.front());
  changed_paths_.pop_front();
  return path;
}

// May also return with none taken, when it is time for a ping.
Result<void> Connection::take_next_message() {
  const Duration ping_interval = session_timeout_ / 3;
  if (Clock::now() >= last_sent_ + ping_interval) {
    if (auto sent = send_as(ping_xid, Opcode::ping, {}); !sent) return sent;
  }
  const Instant give_up = last_heard_ + session_timeout_;
  const auto message = socket_.receive(std::min(last_sent_ + ping_interval, give_up));
  if (!message) return fail(message.error());
  if (!*message) return Clock::now() < give_up ? Result<void>() : fail("ZooKeeper went silent");
  last_heard_ = Clock::now();

  Decoder fields(**message);
  const int32_t xid = fields.int32();
  fields.int64();  // the server's last transaction
  const auto status = static_cast<Status>(fields.int32());
  if (xid == event_xid) {
    fields.int32();  // the kind of change
    fields.int32();  // the session's state
    const std::string_view path = fields.text();
    if (path.starts_with(chroot_ + "/")) changed_paths_.emplace_back(path.substr(chroot_.size()));
  } else if (xid >= 0) {
    replies_.push_back({status, std::string(fields.rest())});
  } else if (xid == auth_xid && status != Status::ok) {
    return fail("ZooKeeper refused the credentials");
  }
  if (!fields.ok()) return fail("ZooKeeper sent a message that is cut short");
  return {};
}

}  // namespace topickeeper::zk::wire
