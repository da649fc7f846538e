#pragma once

#include <compare>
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

// Why a key that the catalogue lacks is probably a mistake: it is a near miss of a known key, or a
// broker's setting. Nothing for a known key, or one that may well be a vendor's.
std::optional<Error> mistaken_config_key(std::string_view key);

// The replication throttle lists and rates, which belong to whoever is moving replicas.
bool is_throttle_config(std::string_view key);

// Kafka's built-in default, if the key is known and has one.
std::optional<std::string_view> builtin_default(std::string_view key);

// The string that Kafka will get for a value as a manifest spells it: "7d" becomes "604800000".
// Checked against the widest range of any release. An unknown key's value is only trimmed.
Result<std::string> normalise_config(std::string_view key, std::string_view written);

// Whether two values in Kafka's own spelling mean the same to a broker. A value that a broker
// could not parse equals only itself. This and the next also know quotas and broker configs.
bool same_config_value(std::string_view key, std::string_view a, std::string_view b);

// "7d" for retention.ms=604800000, "infinite" for -1. Nothing if there is no clearer form. The
// result normalises back to the same value.
std::optional<std::string> human_config_value(std::string_view key, std::string_view value);

struct ConfigProblem {
  std::string key;
  Error error;
};

// Kafka's checks between keys, on `overrides` merged with the built-in defaults.
std::vector<ConfigProblem> check_between_keys(const ConfigMap& overrides);

// The known keys whose values no release accepts.
std::vector<ConfigProblem> check_parsable(const ConfigMap& overrides);

}  // namespace topickeeper
