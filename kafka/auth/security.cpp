#include "kafka/auth/security.h"

#include "base/os/reloaded.h"
#include "base/text.h"
#include "kafka/auth/properties.h"
#include "kafka/auth/tls.h"

namespace topickeeper::kafka {
namespace auth {
namespace {

struct LoadedSecurity {
  std::string protocol{};
  TlsContext tls{};
  SaslLogin sasl{};
  std::vector<std::string> warnings{};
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

Result<LoadedSecurity> read_security(const std::string& path, const Environment& environment,
                                     SourceFiles& files, const LoadedSecurity* previous) {
  files.add(path);
  const auto properties = path.empty() ? Properties() : read_client_properties(path, environment);
  if (!properties) return fail(properties.error());
  add_named_files(*properties, files);

  const auto protocol = chosen_protocol(*properties);
  if (!protocol) return fail(protocol.error());
  // An emptied file would otherwise turn security off.
  if (previous && previous->protocol != *protocol) {
    return fail("{}: a change of security.protocol from {} to {} needs a restart", path,
                previous->protocol, *protocol);
  }
  // SASL comes first, so that the error names an unknown mechanism and not one of its properties.
  auto sasl = protocol->starts_with("SASL") ? load_sasl(*properties, environment) : SaslLogin{};
  if (!sasl) return fail(sasl.error());
  if (const auto known = check_known_properties(*properties); !known) return fail(known.error());
  auto tls = protocol->ends_with("SSL") ? load_tls_context(*properties) : TlsContext{};
  if (!tls) return fail(tls.error());
  return LoadedSecurity{*protocol, std::move(*tls), std::move(*sasl),
                        stray_property_warnings(*properties)};
}

class SecurityFiles final : public Security {
 public:
  explicit SecurityFiles(std::shared_ptr<Reloaded<LoadedSecurity>> loaded)
      : loaded_(std::move(loaded)) {}

  std::string protocol() const override { return loaded_->current()->protocol; }
  SaslLogin sasl() const override { return loaded_->current()->sasl; }
  std::vector<std::string> warnings() const override { return loaded_->current()->warnings; }

  Result<TcpSocket> connect(const HostPort& address, Instant deadline) const override {
    [[maybe_unused]] const auto reloaded = reload();  // the daemon asks for the outcome itself
    const auto loaded = loaded_->current();
    auto socket = TcpSocket::connect(address, deadline);
    if (!socket) return fail(explain_socket_error(socket.error()));
    if (uses_tls()) {
      const auto started = socket->start_tls(loaded->tls, address.host, deadline);
      if (!started) return fail(explain_socket_error(started.error()));
    }
    return std::move(*socket);
  }

  Result<void> reload() const override { return loaded_->reload(); }

  // The brokers derive the principal from a certificate or a token by rules that we cannot see.
  std::string principal() const override {
    const auto loaded = loaded_->current();
    if (uses_sasl()) return "User:" + (loaded->sasl.user.empty() ? "*" : loaded->sasl.user);
    const bool has_certificate =
        loaded->tls.openssl && SSL_CTX_get0_certificate(loaded->tls.openssl.get());
    return has_certificate ? "User:*" : "User:ANONYMOUS";
  }

 private:
  std::shared_ptr<Reloaded<LoadedSecurity>> loaded_;
};

}  // namespace
}  // namespace auth

Result<std::shared_ptr<const Security>> load_security(const std::string& path,
                                                      Environment environment) {
  auto loaded = Reloaded<auth::LoadedSecurity>::load(
      [path, environment = std::move(environment)](SourceFiles& files, const auto* previous) {
        return auth::read_security(path, environment, files, previous);
      });
  if (!loaded) return fail(loaded.error());
  return std::make_shared<auth::SecurityFiles>(std::move(*loaded));
}

}  // namespace topickeeper::kafka
