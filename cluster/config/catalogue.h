#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cluster/config/version.h"
#include "cluster/model.h"

// What Kafka accepts as topic configs, and what their values mean.
namespace topickeeper {

bool is_known_config(std::string_view key);

// Explains why an unknown key is probably a mistake: it is close to a known key, or it is a broker
// config. Returns nothing for a known key, or for one that may be a vendor's.
std::optional<Error> mistaken_config_key(std::string_view key);

// Whether the key is a replication throttle. Throttles are set by whoever is moving replicas, never
// by manifests.
bool is_throttle_config(std::string_view key);

// Kafka's built-in default, if the key is known and has one.
std::optional<std::string_view> builtin_default(std::string_view key);

// Converts a manifest's value to the string that Kafka gets: "7d" becomes "604800000". The value
// must be valid in at least one release. The value of an unknown key is only trimmed.
Result<std::string> normalise_config(std::string_view key, std::string_view written);

// Whether two values in Kafka's spelling mean the same to a broker. A value that a broker could not
// parse equals only itself. Also works for quotas and broker configs.
bool same_config_value(std::string_view key, std::string_view a, std::string_view b);

// Returns "7d" for retention.ms=604800000 and "infinite" for -1, or nothing if there is no clearer
// form. The result normalises back to the same value. Also works for quotas and broker configs.
std::optional<std::string> human_config_value(std::string_view key, std::string_view value);

struct ConfigProblem {
  std::string key;
  Error error;
};

// Runs Kafka's checks that involve several keys, on `overrides` merged with the built-in defaults.
std::vector<ConfigProblem> check_between_keys(const ConfigMap& overrides);

// Finds the known keys whose values no release accepts.
std::vector<ConfigProblem> check_parsable(const ConfigMap& overrides);

}  // namespace topickeeper
