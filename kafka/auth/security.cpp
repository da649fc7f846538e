#include "kafka/auth/security.h"

#include "base/text.h"
#include "kafka/auth/properties.h"
#include "kafka/auth/tls.h"

namespace topickeeper::kafka {
namespace auth {
namespace {

class LoadedSecurity final : public Security {
 public:
  LoadedSecurity(std::string protocol, TlsContext tls, SaslLogin sasl)
      : protocol_(std::move(protocol)), tls_(std::move(tls)), sasl_(std::move(sasl)) {}

  std::string protocol() const override { return protocol_; }

  Result<TcpSocket> connect(const HostPort& address, Instant deadline) const override {
    auto socket = TcpSocket::connect(address, deadline);
    if (!socket) return fail(explain_socket_error(socket.error()));
    if (uses_tls()) {
      const auto started = socket->start_tls(tls_, address.host, deadline);
      if (!started) return fail(explain_socket_error(started.error()));
    }
    return std::move(*socket);
  }

  // The brokers derive the principal from a certificate or a token by rules that we cannot see.
  std::string principal() const override {
    if (uses_sasl()) return "User:" + (sasl_.user.empty() ? "*" : sasl_.user);
    const bool has_certificate = tls_.openssl && SSL_CTX_get0_certificate(tls_.openssl.get());
    return has_certificate ? "User:*" : "User:ANONYMOUS";
  }

  std::string sasl_mechanism() const override { return sasl_.mechanism; }

  Result<std::unique_ptr<SaslExchange>> begin_sasl(Instant deadline) const override {
    if (!sasl_.begin) return fail("{} does not use SASL", protocol_);
    return sasl_.begin(deadline);
  }

  Result<BearerToken> bearer(Instant deadline) const override {
    if (!sasl_.bearer) return fail("the login does not use a token");
    return sasl_.bearer(deadline);
  }

 private:
  std::string protocol_;
  TlsContext tls_;
  SaslLogin sasl_;
};

Result<std::string> chosen_protocol(const Properties& properties) {
  constexpr std::string_view key = "security.protocol";
  constexpr const char* choices = "set it to PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL";
  for (const char* protocol : {"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"}) {
    if (lower_case(properties.get(key)) == lower_case(protocol)) return protocol;
  }
  if (properties.has(key)) return properties.reject(key, "unknown security.protocol", choices);
  // Java would fall back to plain text, which is not what the author of such a file meant.
  for (const auto& [other, entry] : properties.entries()) {
    if ((other.starts_with("ssl.") || other.starts_with("sasl.")) && properties.has(other)) {
      return properties.reject(
          other, fmt::format("{} has no effect without security.protocol", printable(other)),
          choices);
    }
  }
  return "PLAINTEXT";
}

Result<std::shared_ptr<const Security>> security_from(const Properties& properties) {
  const auto protocol = chosen_protocol(properties);
  if (!protocol) return fail(protocol.error());
  // SASL comes first, so that the error names MSK IAM and not one of its unknown properties.
  auto sasl = protocol->starts_with("SASL") ? load_sasl(properties) : SaslLogin{};
  if (!sasl) return fail(sasl.error());
  if (const auto known = check_known_properties(properties); !known) return fail(known.error());
  auto tls = protocol->ends_with("SSL") ? load_tls_context(properties) : TlsContext{};
  if (!tls) return fail(tls.error());
  return std::make_shared<LoadedSecurity>(*protocol, std::move(*tls), std::move(*sasl));
}

}  // namespace
}  // namespace auth

Result<std::shared_ptr<const Security>> load_security(const std::string& path) {
  if (path.empty()) return auth::security_from({});
  return auth::Properties::read(path).and_then(auth::security_from);
}

}  // namespace topickeeper::kafka
