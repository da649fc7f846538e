#include "kafka/auth/security.h"

#include <mutex>

#include <sys/stat.h>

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
  std::vector<std::string> files{};  // that it was read from
  std::string fingerprint{};         // of those, from before their content was used
};

// Changes when a file is written or replaced. A pipe cannot be read twice, so it never counts.
std::string fingerprint_of(const std::vector<std::string>& files) {
  std::string fingerprint;
  for (const std::string& path : files) {
    struct stat info {};
    if (::stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) continue;
    fingerprint += fmt::format("{} {} {}.{} ", info.st_ino, info.st_size, info.st_ctim.tv_sec,
                               info.st_ctim.tv_nsec);
  }
  return fingerprint;
}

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

Result<std::shared_ptr<const LoadedSecurity>> read_security(const std::string& path,
                                                            const Environment& environment) {
  const std::string own_fingerprint = fingerprint_of({path});
  const auto properties = path.empty() ? Properties() : read_client_properties(path, environment);
  if (!properties) return fail(properties.error());
  std::vector<std::string> files = properties->provider_files();
  for (const char* key : {"ssl.truststore.location", "ssl.keystore.location"})
    files.push_back(properties->get(key));
  const std::string fingerprint = own_fingerprint + fingerprint_of(files);
  files.insert(files.begin(), path);

  const auto protocol = chosen_protocol(*properties);
  if (!protocol) return fail(protocol.error());
  // SASL comes first, so that the error names an unknown mechanism and not one of its properties.
  auto sasl = protocol->starts_with("SASL") ? load_sasl(*properties, environment) : SaslLogin{};
  if (!sasl) return fail(sasl.error());
  if (const auto known = check_known_properties(*properties); !known) return fail(known.error());
  auto tls = protocol->ends_with("SSL") ? load_tls_context(*properties) : TlsContext{};
  if (!tls) return fail(tls.error());
  return std::make_shared<const LoadedSecurity>(
      LoadedSecurity{*protocol, std::move(*tls), std::move(*sasl), std::move(files), fingerprint});
}

class SecurityFiles final : public Security {
 public:
  SecurityFiles(std::shared_ptr<const LoadedSecurity> loaded, Environment environment)
      : environment_(std::move(environment)),
        can_reload_(!fingerprint_of({loaded->files.front()}).empty()),
        loaded_(std::move(loaded)) {}

  std::string protocol() const override { return current()->protocol; }
  SaslLogin sasl() const override { return current()->sasl; }

  Result<TcpSocket> connect(const HostPort& address, Instant deadline) const override {
    [[maybe_unused]] const auto reloaded = reload();  // the daemon asks for the outcome itself
    const auto loaded = current();
    auto socket = TcpSocket::connect(address, deadline);
    if (!socket) return fail(explain_socket_error(socket.error()));
    if (uses_tls()) {
      const auto started = socket->start_tls(loaded->tls, address.host, deadline);
      if (!started) return fail(explain_socket_error(started.error()));
    }
    return std::move(*socket);
  }

  // Files may be half written, or not agree yet. Another protocol is refused, because an emptied
  // file would otherwise turn security off.
  Result<void> reload() const override {
    const std::scoped_lock lock(mutex_);
    if (!can_reload_ || fingerprint_of(loaded_->files) == loaded_->fingerprint) return {};
    const std::string& path = loaded_->files.front();
    auto reloaded = read_security(path, environment_);
    if (!reloaded) return fail(reloaded.error());
    if ((*reloaded)->protocol != loaded_->protocol) {
      return fail("{}: a change of security.protocol from {} to {} needs a restart", path,
                  loaded_->protocol, (*reloaded)->protocol);
    }
    loaded_ = std::move(*reloaded);
    return {};
  }

  // The brokers derive the principal from a certificate or a token by rules that we cannot see.
  std::string principal() const override {
    const auto loaded = current();
    if (uses_sasl()) return "User:" + (loaded->sasl.user.empty() ? "*" : loaded->sasl.user);
    const bool has_certificate =
        loaded->tls.openssl && SSL_CTX_get0_certificate(loaded->tls.openssl.get());
    return has_certificate ? "User:*" : "User:ANONYMOUS";
  }

 private:
  std::shared_ptr<const LoadedSecurity> current() const {
    const std::scoped_lock lock(mutex_);
    return loaded_;
  }

  Environment environment_;
  bool can_reload_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const LoadedSecurity> loaded_;
};

}  // namespace
}  // namespace auth

Result<std::shared_ptr<const Security>> load_security(const std::string& path,
                                                      Environment environment) {
  auto loaded = auth::read_security(path, environment);
  if (!loaded) return fail(loaded.error());
  return std::make_shared<auth::SecurityFiles>(std::move(*loaded), std::move(environment));
}

}  // namespace topickeeper::kafka
