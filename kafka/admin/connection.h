#pragma once

#include <optional>
#include <string>

#include "base/net/address.h"
#include "kafka/admin/api_versions.h"
#include "kafka/auth/security.h"
#include "kafka/wire/frame.h"

namespace topickeeper::kafka {

using Address = HostPort;

// HOST:PORT or [IPV6]:PORT.
Result<Address> parse_address(std::string_view text);

// An authenticated connection to one broker, with one request in flight at most.
class Connection {
 public:
  static Result<Connection> open(const Security& security, const Address& address,
                                 Instant deadline);

  // Needs no SASL login, since a listener answers ApiVersions before it.
  static Result<ApiVersionRanges> fetch_api_versions(const Security& security,
                                                     const Address& address, Instant deadline);

  // Why the listener hangs up on a client without SASL, if it is because it wants SASL.
  static std::optional<Error> detect_sasl_required(const Security& security, const Address& address,
                                                   Instant deadline);

  const ApiVersionRanges& apis() const { return versions_; }

  // The newest version that both sides know.
  std::optional<int16_t> version_of(const wire::Api& api) const;

  // First waits out any throttle time that the broker has imposed.
  Result<void> send(const wire::Api& api, const wire::Body& request, Instant deadline);
  Result<void> receive(const wire::Body& response, Instant deadline);

  // False once it has failed, or its SASL session is near its end.
  bool usable() const { return !broken_ && Clock::now() < renew_at_; }
  bool broken() const { return broken_; }
  // Whether it has answered anything since it was opened.
  bool has_answered() const { return proven_; }

 private:
  explicit Connection(TcpSocket socket) : socket_(std::move(socket)) {}

  template <typename Request>
  Result<typename Request::Response> call(Request request, Instant deadline);
  Result<void> negotiate(const Security& security, Instant deadline);
  Result<void> authenticate(const Security& security, Instant deadline);
  Result<std::string> read_frame(Instant deadline);

  TcpSocket socket_;
  ApiVersionRanges versions_;
  wire::Header sent_;
  Instant quiet_until_{};
  Instant renew_at_ = Instant::max();
  bool broken_ = false;
  bool proven_ = false;
};

}  // namespace topickeeper::kafka
