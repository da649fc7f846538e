#pragma once

#include <optional>
#include <string>

#include "base/net/address.h"
#include "kafka/admin/api_versions.h"
#include "kafka/auth/security.h"
#include "kafka/wire/frame.h"

namespace topickeeper::kafka {

// Parses a broker's HOST:PORT or [IPV6]:PORT. Errors never show credentials.
Result<HostPort> parse_address(std::string_view text);

struct OpenError : Error {
  OpenError(Error error = {}, bool lacks = false)  // NOLINT(*-explicit-*)
      : Error(std::move(error)), lacks_credentials(lacks) {}

  bool lacks_credentials;  // we had none to send, so the broker is not at fault
};

template <typename T>
using OpenResult = tl::expected<T, OpenError>;

class Connection {
 public:
  static OpenResult<Connection> open(const Security& security, const HostPort& address,
                                     Instant deadline);

  // Enough for `apis`, because a listener answers ApiVersions before the SASL login.
  static Result<Connection> open_without_login(const Security& security, const HostPort& address,
                                               Instant deadline);

  // A SASL listener disconnects a client that does not log in, and gives no reason. This opens a
  // new connection to find out, and returns the error to show if the listener requires SASL.
  static std::optional<Error> detect_sasl_required(const Security& security,
                                                   const HostPort& address, Instant deadline);

  const ApiVersionRanges& apis() const { return versions_; }

  // The newest version that both sides know.
  std::optional<int16_t> version_of(const wire::Api& api) const;

  // First waits out any throttle time that the broker has imposed.
  Result<void> send(const wire::Api& api, const wire::Body& request, Instant deadline);
  Result<void> receive(const wire::Body& response, Instant deadline);
  // Waits for the start of the response. `receive` may follow, whatever this returns.
  bool is_silent_until(Instant deadline);

  template <typename Request>
  Result<typename Request::Response> call(Request request, Instant deadline) {
    typename Request::Response response;
    Result<void> done = send(Request::api, wire::body_of(request), deadline);
    if (done) done = receive(wire::body_of(response), deadline);
    if (!done) return fail(done.error());
    return response;
  }

  // False once a request has failed, or the SASL session is about to expire.
  bool usable() const { return !broken_ && Clock::now() < reconnect_at_; }
  bool broken() const { return broken_; }
  // Whether the broker has answered a request since open() returned.
  bool has_answered() const { return has_answered_; }

 private:
  explicit Connection(TcpSocket socket) : socket_(std::move(socket)) {}

  OpenResult<void> authenticate(const auth::SaslLogin& login, const std::string& host,
                                Instant deadline);
  Result<std::string> read_frame(Instant deadline);
  // Both return the broker's next challenge.
  Result<std::string> send_token(const std::string& token, Instant deadline);
  Result<std::string> send_bare_token(const std::string& token, bool expects_challenge,
                                      Instant deadline);

  TcpSocket socket_;
  std::optional<SocketResult<std::string>> next_prefix_;  // as `is_silent_until` read it
  ApiVersionRanges versions_;
  wire::Header last_request_;
  Instant throttled_until_{};
  Instant reconnect_at_ = Instant::max();
  bool broken_ = false;
  bool has_answered_ = false;
};

}  // namespace topickeeper::kafka
