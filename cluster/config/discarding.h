#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/writes.h"

// The topic configs that can make Kafka discard records sooner. docs/safety.md explains why the
// other configs cannot.
namespace topickeeper {

std::vector<std::string_view> discarding_keys();
bool can_discard_records(std::string_view key);

// Whether each replica uses its own broker's value. For the other keys, the controller's value
// applies.
bool differs_by_replica(std::string_view key);

// Looks up the effective value of another config of the same topic. Returns nothing if it is
// unknown.
using OtherConfig = std::function<std::optional<std::string>(std::string_view key)>;

// Whether the cleanup.policy includes `mode`, or is unknown.
bool may_include(const std::optional<std::string>& policy, std::string_view mode);

// For example "7d", or "the broker's default" if the value is unknown.
std::string describe_effective(std::string_view key, const std::optional<std::string>& value);

// Describes which records the change puts at risk. Returns nothing if it is safe.
std::optional<std::string> consequence_of(const DataLoss& change, const OtherConfig& other);

// Whether consent to `accepted` also covers `loss`. It does if `loss` neither starts from a value
// that keeps more records, nor ends at one that keeps fewer.
bool consent_covers(const DataLoss& accepted, const DataLoss& loss);

}  // namespace topickeeper
