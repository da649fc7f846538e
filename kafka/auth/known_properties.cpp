#include <algorithm>
#include <array>
#include <optional>

#include "base/lookup.h"
#include "base/text.h"
#include "kafka/auth/properties.h"

namespace topickeeper::kafka::auth {
namespace {

constexpr auto supported_properties = std::to_array<std::string_view>({
    "security.protocol",
    "sasl.client.callback.handler.class",
    "sasl.jaas.config",
    "sasl.kerberos.service.name",
    "sasl.login.callback.handler.class",
    "sasl.mechanism",
    "sasl.oauthbearer.client.credentials.client.id",
    "sasl.oauthbearer.client.credentials.client.secret",
    "sasl.oauthbearer.header.urlencode",
    "sasl.oauthbearer.jwt.retriever.class",
    "sasl.oauthbearer.scope",
    "sasl.oauthbearer.token.endpoint.url",
    "ssl.cipher.suites",
    "ssl.enabled.protocols",
    "ssl.endpoint.identification.algorithm",
    "ssl.key.password",
    "ssl.keystore.certificate.chain",
    "ssl.keystore.key",
    "ssl.keystore.location",
    "ssl.keystore.password",
    "ssl.keystore.type",
    "ssl.protocol",
    "ssl.truststore.certificates",
    "ssl.truststore.location",
    "ssl.truststore.password",
    "ssl.truststore.type",
});

// These tune timing, or concern only brokers or Java. None changes whom a client trusts.
constexpr auto ignored_properties = std::to_array<std::string_view>({
    "sasl.kerberos.*",
    "sasl.login.*.ms",
    "sasl.login.refresh.*",
    "sasl.oauthbearer.*.claim.name",
    "ssl.client.auth",
    "ssl.keymanager.algorithm",
    "ssl.secure.random.implementation",
    "ssl.trustmanager.algorithm",
});

// These belong to brokers and to librdkafka. Java's client connects without them.
constexpr auto stray_properties = std::to_array<std::string_view>({
    "sasl.enabled.mechanisms",
    "sasl.mechanism.inter.broker.protocol",
    "sasl.mechanisms",
    "security.inter.broker.protocol",
});

Result<void> check_property(const Properties& properties, const std::string& key) {
  const std::string value = properties.get(key);
  const auto matches = [&](std::string_view glob) { return matches_glob(glob, key); };
  if (value.empty() || contains(stray_properties, key) ||
      std::ranges::any_of(ignored_properties, matches))
    return {};
  if (!contains(supported_properties, key)) {
    const auto suggestion = closest_match(key, supported_properties);
    return properties.reject(key, fmt::format("{} is not supported", printable(key)),
                             suggestion ? fmt::format("did you mean {}?", *suggestion) : "");
  }
  // A stray backslash joins the next line to this value. That line may hold a password, and
  // errors show paths and URLs.
  if ((key.ends_with(".location") || key.ends_with(".url")) &&
      (matches_glob("*ssl.*=*", value) || matches_glob("*sasl.*=*", value))) {
    return properties.reject(key, fmt::format("{} runs on into another property", key),
                             "a backslash at the end of a line joins the next to it");
  }
  constexpr std::array<std::string_view, 3> store_types{"jks", "pkcs12", "pem"};
  if (key.ends_with("store.type") && !contains(store_types, lower_case(value))) {
    return properties.reject(key, fmt::format("this {} is not supported", key),
                             "use PEM, PKCS12 or JKS");
  }
  return {};
}

// The supported key that `key` would be without its capitals, and without what surrounds it, such
// as quotes or the no-break spaces of text copied from a web page.
std::optional<std::string> disguised_property(std::string_view key) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  std::string plain = lower_case(key);
  plain.erase(plain.find_last_of(letters) + 1);
  plain.erase(0, plain.find_first_of(letters));
  if (is_security_property(key) || !contains(supported_properties, plain)) return std::nullopt;
  return plain;
}

}  // namespace

bool is_security_property(std::string_view key) {
  return key.starts_with("ssl.") || key.starts_with("sasl.") || key.starts_with("security.");
}

std::vector<std::string> stray_property_warnings(const Properties& properties) {
  std::vector<std::string> warnings;
  for (const std::string_view key : stray_properties) {
    if (properties.has(std::string(key)))
      warnings.push_back(
          properties.reject(std::string(key), fmt::format("{} has no effect on a client", key))
              .value()
              .message);
  }
  for (const auto& [key, entry] : properties.entries()) {
    const auto meant = disguised_property(key);
    if (!meant) continue;
    const std::string message =
        fmt::format("{} has no effect here, as its key has capitals or stray characters", *meant);
    warnings.push_back(properties.reject(key, message).value().message);
  }
  return warnings;
}

Result<void> check_known_properties(const Properties& properties) {
  for (const auto& [key, entry] : properties.entries()) {
    if (!is_security_property(key)) continue;
    if (auto checked = check_property(properties, key); !checked) return checked;
  }
  return {};
}

}  // namespace topickeeper::kafka::auth
