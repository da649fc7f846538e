#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/writes.h"

// The topic configs by which Kafka can discard records sooner. docs/safety.md goes through the
// rest.
namespace topickeeper {

std::vector<std::string_view> discarding_keys();
bool can_discard_records(std::string_view key);

// Whether each replica goes by its own broker's value. The controller decides the others.
bool differs_by_replica(std::string_view key);

// The effective value of another of the topic's configs; nothing if it is unknown.
using OtherConfig = std::function<std::optional<std::string>(std::string_view key)>;

// Whether a cleanup.policy has that mode, or is unknown.
bool may_include(const std::optional<std::string>& policy, std::string_view mode);

// "7d", or "the broker's default" if it is unknown.
std::string describe_effective(std::string_view key, const std::optional<std::string>& value);

// What the change costs, in plain words. Empty if no record is at risk.
std::string consequence_of(const DataLoss& change, const OtherConfig& other);

// Whether consent to `accepted` is consent to `loss`: it gives up no more, and keeps no less.
bool covers(const DataLoss& accepted, const DataLoss& loss);

}  // namespace topickeeper
