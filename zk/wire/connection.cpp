#include "zk/wire/connection.h"

#include <algorithm>
#include <utility>

#include "zk/wire/diagnosis.h"

namespace topickeeper::zk::wire {
namespace {

constexpr int32_t wanted_session_ms = 10000;
constexpr Duration max_connect_timeout = std::chrono::seconds(5);

Result<void> run_sasl(Connection& connection, SaslExchange& exchange) {
  constexpr const char* hint =
      "check the JAAS file's Client section against the Server section of ZooKeeper's";
  std::string challenge;
  while (true) {
    auto response = exchange.respond(challenge);
    if (!response && response.error().hint.empty()) response.error().hint = hint;
    if (!response) return fail(response.error());
    if (!*response) return {};
    const auto reply = connection.call(Opcode::sasl, Encoder().text(**response));
    if (!reply) return fail(reply.error());
    if (reply->status != Status::ok)
      return fail(Error{"it refused our SASL credentials", hint, ErrorCode::unauthenticated});
    challenge = Decoder(reply->body).text();
  }
}

}  // namespace

Result<std::unique_ptr<Connection>> Connection::open(const HostPort& server,
                                                     const ConnectOptions& options,
                                                     const std::stop_token& stop) {
  const auto failed = [&](std::string_view doing, Error error) {
    error.message =
        fmt::format("cannot {} ZooKeeper at {}: {}", doing, to_string(server), error.message);
    if (error.code == ErrorCode::unknown) error.code = ErrorCode::unavailable;
    return fail(std::move(error));
  };
  const Duration connect_timeout = std::min(options.timeout, max_connect_timeout);
  auto socket = TcpSocket::connect(server, Clock::now() + connect_timeout, stop);
  if (!socket) return failed("reach", explain(socket.error()));
  auto connection = std::make_unique<Connection>(options, std::move(*socket));
  if (const auto opened = connection->handshake(server.host, connect_timeout); !opened)
    return failed("reach", opened.error());
  if (const auto logged_in = connection->log_in(server.host); !logged_in)
    return failed("log in to", logged_in.error());
  return connection;
}

Connection::~Connection() {
  if (session_timeout_ == Duration::zero()) return;
  // Do not wait for the reply. If the request is lost, the session expires by itself.
  const auto opcode = static_cast<int32_t>(Opcode::close_session);
  write_frame(Encoder().int32(0).int32(opcode).bytes(), Clock::now());
}

Result<void> Connection::handshake(const std::string& host, Duration connect_timeout) {
  const Instant deadline = Clock::now() + connect_timeout;
  if (credentials_->tls) {
    if (const auto started = socket_.start_tls(*credentials_->tls, host, deadline); !started)
      return fail(explain(started.error()));
  }
  Encoder request;
  request.int32(0).int64(0).int32(wanted_session_ms);  // protocol, last transaction seen, timeout
  request.int64(0).text(std::string(16, '\0'));        // no earlier session, so no password
  request.boolean(false);                              // do not accept a read-only server
  if (auto sent = write_frame(request.bytes(), deadline); !sent) return sent;
  const auto answer = read_frame(deadline);
  if (!answer) return fail(answer.error());
  if (!*answer) return fail(ErrorCode::timed_out, "the server does not answer");
  Decoder response(**answer);
  response.int32();
  const Duration timeout(response.int32());
  if (timeout <= Duration::zero())
    return fail(ErrorCode::unavailable, "the server refused a session");
  session_timeout_ = timeout;
  last_sent_ = last_received_ = Clock::now();
  return {};
}

Result<void> Connection::log_in(const std::string& host) {
  if (credentials_->begin_sasl) {
    const auto exchange = credentials_->begin_sasl(host);
    if (!exchange) return fail(exchange.error());
    if (auto done = run_sasl(*this, **exchange); !done) return done;
  }
  const std::string& digest = credentials_->digest;
  if (digest.empty()) return {};
  return send_as(auth_xid, Opcode::auth, Encoder().int32(0).text("digest").text(digest));
}

Result<void> Connection::send_as(int32_t xid, Opcode opcode, const Encoder& body) {
  last_sent_ = Clock::now();
  return write_frame(
      Encoder().int32(xid).int32(static_cast<int32_t>(opcode)).raw(body.bytes()).bytes(),
      last_sent_ + session_timeout_);
}

Result<void> Connection::send(Opcode opcode, const Encoder& body) {
  return send_as(static_cast<int32_t>(++requests_ & INT32_MAX), opcode, body);
}

Result<Reply> Connection::receive() {
  while (replies_.empty()) {
    if (auto received = receive_message(); !received) return fail(received.error());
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
    if (current_credentials_() != credentials_) return fail("the credentials were rotated");
    if (auto received = receive_message(); !received) return fail(received.error());
  }
  std::string path = std::move(changed_paths_.front());
  changed_paths_.pop_front();
  return path;
}

// Returns without a message when it is time to send a ping.
Result<void> Connection::receive_message() {
  const Duration ping_interval = session_timeout_ / 3;
  if (Clock::now() >= last_sent_ + ping_interval) {
    if (auto sent = send_as(ping_xid, Opcode::ping, {}); !sent) return sent;
  }
  const Instant session_deadline = last_received_ + session_timeout_;
  const auto message = read_frame(std::min(last_sent_ + ping_interval, session_deadline));
  if (!message) return fail(message.error());
  if (!*message)
    return Clock::now() < session_deadline ? Result<void>()
                                           : fail(ErrorCode::timed_out, "ZooKeeper went silent");
  last_received_ = Clock::now();

  const auto decoded = decode_message(**message);
  if (!decoded) return fail(bad_reply_error());
  const auto [xid, status, body] = *decoded;
  if (xid == event_xid) {
    if (body.starts_with(chroot_ + "/")) changed_paths_.emplace_back(body.substr(chroot_.size()));
  } else if (xid >= 0) {
    replies_.push_back({status, std::string(body)});
  } else if (xid == auth_xid && status != Status::ok) {
    return fail("ZooKeeper refused the credentials");
  }
  return {};
}

Result<void> Connection::write_frame(std::string_view message, Instant deadline) {
  return socket_.write(Encoder().text(message).bytes(), deadline).map_error(explain);
}

// Returns nothing if no whole message has arrived by the deadline. It may then be called again.
Result<std::optional<std::string>> Connection::read_frame(Instant deadline) {
  while (true) {
    auto bytes = socket_.read(frame_size_.value_or(sizeof(int32_t)), deadline);
    if (!bytes && bytes.error().code == ErrorCode::timed_out) return std::nullopt;
    if (!bytes) return fail(explain(bytes.error()));
    if (std::exchange(frame_size_, std::nullopt)) return std::move(*bytes);
    frame_size_ = static_cast<uint32_t>(Decoder(*bytes).int32());
    if (*frame_size_ > max_reply_size) return fail(bad_reply_error());
  }
}

}  // namespace topickeeper::zk::wire
