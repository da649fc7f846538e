#include "cluster/resources/scram_user.h"

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/entities.h"
#include "cluster/resources/topic_name.h"

namespace topickeeper {

ResourceKey key_of(const ScramUser& user) {
  return {ResourceKind::scram_user, sanitise(user.name) + "/" + user.mechanism};
}

std::optional<ScramUser> scram_user(const ResourceKey& key) {
  if (key.kind != ResourceKind::scram_user) return std::nullopt;
  const auto parts = split(key.name, '/');
  if (parts.size() != 2 || !contains(scram_mechanisms, parts[1])) return std::nullopt;
  return ScramUser{desanitise(parts[0]), std::string(parts[1])};
}

std::optional<std::string> describe_scram_user(const ResourceKey& key) {
  const auto user = scram_user(key);
  if (!user) return std::nullopt;
  return fmt::format("user {} ({})", user->name, user->mechanism);
}

// Kubernetes allows the same characters in the keys of a Secret as Kafka does in a topic's name.
bool is_secret_name(std::string_view name) {
  return check_topic_name(name) && !name.starts_with('.');
}

Result<ScramKeys> derive_keys(const ScramUser& user, std::string_view password) {
  const std::string digest = user.mechanism.substr(user.mechanism.find('-') + 1);
  return derive_scram_keys(digest, password, scram_iterations);
}

}  // namespace topickeeper
