#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "cluster/writes.h"

namespace topickeeper {

// What the write expects something of: its own resource, and perhaps a record.
void add_resources_to_check(const Write& write, std::vector<ResourceKey>& resources);
std::vector<ResourceKey> resources_to_check(std::span<const Write> writes);

// How `fresh` differs from what the write expects to find, if it does. `fresh` must cover those
// resources.
std::optional<std::string> mismatch(const Write& write, const State& fresh);

// The same for the one expectation that every change to a topic has: it is still that topic.
std::optional<std::string> identity_mismatch(const TopicState* live, const TopicIdentity& expected);

// Why the delete would now lose more than was consented to, by the usage in `fresh`.
std::optional<std::string> usage_mismatch(const DeleteTopic& deletion, const State& fresh);

// The overrides that the write would change, if its resource is still the one that it means.
Result<ConfigMap> config_to_alter(const AlterConfig& alter, const State& fresh);

// "retention.ms is 5, not 7", for changes from what is there to what should be.
std::string describe_differences(const std::vector<ConfigChange>& changes);

}  // namespace topickeeper
