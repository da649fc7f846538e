#include "kafka/admin/connection.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "base/text.h"
#include "base/units.h"
#include "kafka/wire/messages/handshake.h"

namespace topickeeper::kafka {
namespace {

constexpr Duration max_session_lifetime = std::chrono::hours(24);

bool starts_tls_alert(std::string_view bytes) { return bytes.starts_with("\x15\x03"); }

Error handshake_error(const wire::SaslHandshake::Response& reply, const std::string& mechanism) {
  if (reply.status.code == wire::code::unsupported_sasl_mechanism) {
    return {fmt::format("the listener does not offer the SASL mechanism {}, only {}", mechanism,
                        printable(join(reply.mechanisms, ", "))),
            "set sasl.mechanism to one that it offers", ErrorCode::unsupported};
  }
  if (reply.status.code == wire::code::illegal_sasl_state) {
    return {"the listener does not use SASL", "set security.protocol to PLAINTEXT or SSL",
            ErrorCode::unsupported};
  }
  return reply.status.error();
}

}  // namespace

Result<HostPort> parse_address(std::string_view text) {
  if (text.find_first_of("@?#=") != std::string_view::npos) {
    return fail({"a broker's address cannot hold credentials or options",
                 "write HOST:PORT, and give credentials with --command-config",
                 ErrorCode::invalid_input});
  }
  const auto address = parse_host_port(text);
  if (!address || address->port == 0 || address->host.empty() ||
      address->host.find_first_of("/[] ") != std::string::npos) {
    return fail({fmt::format("'{}' is not a broker's address", printable(text)),
                 "write HOST:PORT, such as localhost:9092", ErrorCode::invalid_input});
  }
  return *address;
}

OpenResult<Connection> Connection::open(const Security& security, const HostPort& address,
                                        Instant deadline) {
  auto connection = open_without_login(security, address, deadline);
  if (!connection) return fail(connection.error());
  if (security.uses_sasl()) {
    if (auto ready = connection->authenticate(security.sasl(), address.host, deadline); !ready)
      return tl::unexpected(ready.error());
  }
  connection->has_answered_ = false;
  return std::move(*connection);
}

std::optional<Error> Connection::detect_sasl_required(const Security& security,
                                                      const HostPort& address, Instant deadline) {
  if (security.uses_sasl()) return std::nullopt;
  auto connection = open(security, address, deadline);
  if (!connection) return std::nullopt;
  const auto reply = connection->call(wire::SaslHandshake{}, deadline);
  if (!reply || reply->status.code != wire::code::unsupported_sasl_mechanism) return std::nullopt;
  return Error{fmt::format("the listener requires SASL authentication ({})",
                           printable(join(reply->mechanisms, ", "))),
               fmt::format("pass --command-config with security.protocol=SASL_{} and credentials",
                           security.protocol()),
               ErrorCode::unauthenticated};
}

Result<Connection> Connection::open_without_login(const Security& security, const HostPort& address,
                                                  Instant deadline) {
  auto socket = security.connect(address, deadline);
  if (!socket) return fail(socket.error());
  Connection connection(std::move(*socket));
  connection.versions_[wire::ApiVersions::api.key] = {0, 0};
  auto reply = connection.call(wire::ApiVersions{}, deadline);
  if (!reply) {
    Error error = reply.error();
    if (error.hint.empty() && !security.uses_tls())
      error.hint = "check that this is a Kafka listener, and whether it expects TLS";
    return fail(error);
  }
  if (!reply->status.ok()) return fail(reply->status.error());
  for (const auto& [key, oldest, newest] : reply->apis)
    connection.versions_[key] = {oldest, newest};
  return connection;
}

OpenResult<void> Connection::authenticate(const auth::SaslLogin& login, const std::string& host,
                                          Instant deadline) {
  const std::string& mechanism = login.mechanism;
  const auto handshake = call(wire::SaslHandshake{mechanism}, deadline);
  if (!handshake) return fail(handshake.error());
  if (!handshake->status.ok()) return fail(handshake_error(*handshake, mechanism));

  const auto exchange = login.begin({host, deadline});
  if (!exchange) return tl::unexpected(OpenError(exchange.error(), true));
  for (std::string challenge;;) {
    const auto token = (*exchange)->respond(challenge);
    if (!token) return tl::unexpected(OpenError(token.error(), challenge.empty()));
    if (!*token) return {};
    auto reply = version_of(wire::SaslHandshake::api) == 0
                     ? send_bare_token(**token, (*exchange)->expects_challenge(), deadline)
                     : send_token(**token, deadline);
    if (!reply && reply.error().code == ErrorCode::unauthenticated) {
      return fail(
          {fmt::format("SASL {} authentication failed ({})", mechanism, reply.error().message),
           (*exchange)->failure_hint(), ErrorCode::unauthenticated});
    }
    if (!reply) return fail(reply.error());
    challenge = std::move(*reply);
  }
}

Result<std::string> Connection::send_token(const std::string& token, Instant deadline) {
  const auto reply = call(wire::SaslAuthenticate{{token}}, deadline);
  if (!reply) return fail(reply.error());
  if (!reply->status.ok())
    return fail(ErrorCode::unauthenticated, "{}", reply->status.error().message);
  if (reply->lifetime_ms > 0) {
    reconnect_at_ =
        Clock::now() + std::min(Duration(reply->lifetime_ms), max_session_lifetime) * 3 / 4;
  }
  return reply->challenge.data;
}

// Before Kafka 1.0, a broker refuses a login by closing the connection.
Result<std::string> Connection::send_bare_token(const std::string& token, bool expects_challenge,
                                                Instant deadline) {
  if (auto sent = socket_.write(wire::with_size_prefix(token), deadline); !sent)
    return fail(explain_socket_error(sent.error()));
  if (!expects_challenge) return "";
  return read_frame(deadline).map_error([](Error error) {
    if (error.code != ErrorCode::timed_out) error.code = ErrorCode::unauthenticated;
    return error;
  });
}

std::optional<int16_t> Connection::version_of(const wire::Api& api) const {
  return common_version(versions_, api);
}

Result<void> Connection::send(const wire::Api& api, const wire::Body& request, Instant deadline) {
  const auto version = version_of(api);
  if (!version) return fail(*why_unsupported(versions_, api));
  std::this_thread::sleep_until(std::min(throttled_until_, deadline));
  if (throttled_until_ >= deadline) {
    const auto left = std::chrono::duration_cast<Duration>(throttled_until_ - deadline);
    return fail(ErrorCode::timed_out, "a quota holds back our requests for another {}",
                rough_duration(left.count()));
  }
  last_request_ = {api, *version, last_request_.correlation % INT32_MAX + 1};
  const auto frame = wire::encode_request(last_request_, request);
  if (!frame) return fail(frame.error());
  Result<void> written = socket_.write(*frame, deadline).map_error(explain_socket_error);
  broken_ = !written;
  return written;
}

bool Connection::is_silent_until(Instant deadline) {
  if (!next_prefix_) next_prefix_ = socket_.read(wire::size_prefix, deadline);
  if (!*next_prefix_ && next_prefix_->error().code == ErrorCode::timed_out) next_prefix_.reset();
  return !next_prefix_;
}

Result<std::string> Connection::read_frame(Instant deadline) {
  const auto prefix = next_prefix_ ? *std::exchange(next_prefix_, std::nullopt)
                                   : socket_.read(wire::size_prefix, deadline);
  if (!prefix) return fail(explain_socket_error(prefix.error()));
  if (starts_tls_alert(*prefix)) {
    return fail({"the listener expects TLS, but was spoken to in plain text",
                 "pass --command-config with security.protocol=SSL or SASL_SSL",
                 ErrorCode::unauthenticated});
  }
  const auto size = wire::decode_size(*prefix);
  if (!size) return fail(size.error());
  return socket_.read(*size, deadline).map_error(explain_socket_error);
}

Result<void> Connection::receive(const wire::Body& response, Instant deadline) {
  const auto frame = read_frame(deadline);
  const Result<Duration> throttle =
      frame ? wire::decode_response(last_request_, *frame, response) : fail(frame.error());
  broken_ = !throttle;
  if (!throttle) return fail(throttle.error());
  throttled_until_ = Clock::now() + *throttle;
  has_answered_ = true;
  return {};
}

}  // namespace topickeeper::kafka
