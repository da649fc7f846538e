#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/scram_keys.h"
#include "cluster/model.h"

// A user's credential for one SCRAM mechanism. Kafka never shows a password, so its config is
// `scram_credential_set` if the credential exists, and empty if it does not.
namespace topickeeper {

// In the order of Kafka's protocol codes, which start at 1.
inline constexpr auto scram_mechanisms =
    std::to_array<std::string_view>({"SCRAM-SHA-256", "SCRAM-SHA-512"});
inline constexpr int scram_iterations = 4096;  // as kafka-configs uses by default

inline const ConfigMap scram_credential_set = {{"credential", "set"}};

struct ScramUser {
  std::string name{};
  std::string mechanism{};
};

ResourceKey key_of(const ScramUser& user);
std::optional<ScramUser> scram_user(const ResourceKey& key);
std::optional<std::string> describe_scram_user(const ResourceKey& key);

// Whether it names a file directly within a folder, and not a hidden one.
bool is_secret_name(std::string_view name);

Result<ScramKeys> derive_keys(const ScramUser& user, std::string_view password);

}  // namespace topickeeper
