// SASL PLAIN (RFC 4616).

#include <utility>

#include "kafka/auth/sasl.h"

namespace topickeeper::kafka::auth {
namespace {

class PlainExchange final : public SaslExchange {
 public:
  explicit PlainExchange(const PasswordCredentials& credentials)
      : message_('\0' + credentials.user + '\0' + credentials.password) {}

  Result<std::optional<std::string>> respond(std::string_view /*challenge*/) override {
    return std::exchange(message_, std::nullopt);
  }

 private:
  std::optional<std::string> message_;
};

}  // namespace

Result<SaslLogin> load_plain(const SaslConfig& config) {
  const auto credentials = password_credentials(config);
  if (!credentials) return fail(credentials.error());
  const auto begin = [credentials = *credentials](Instant /*deadline*/) {
    return std::make_unique<PlainExchange>(credentials);
  };
  return SaslLogin{.mechanism = config.mechanism, .begin = begin, .user = credentials->user};
}

}  // namespace topickeeper::kafka::auth
