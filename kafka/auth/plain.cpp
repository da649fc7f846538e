#include "kafka/auth/sasl.h"

// SASL PLAIN (RFC 4616).
namespace topickeeper::kafka::auth {

Result<SaslLogin> load_plain(const SaslConfig& config) {
  return password_credentials(config).map([&](const PasswordCredentials& credentials) {
    return credentials.login(config.mechanism, [credentials](const LoginRequest& /*request*/) {
      return single_message_exchange('\0' + credentials.user + '\0' + credentials.password);
    });
  });
}

}  // namespace topickeeper::kafka::auth
