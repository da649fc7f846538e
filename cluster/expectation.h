#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "cluster/writes.h"

namespace topickeeper {

// Appends the resources that must be read to check the write: its own, and the store entry in
// `only_while`, if any.
void add_resources_to_check(const Write& write, std::vector<ResourceKey>& resources);
std::vector<ResourceKey> resources_to_check(std::span<const Write> writes);

// Describes how `fresh` differs from what the write expects, if it does.
// Precondition: `fresh` holds the resources from `add_resources_to_check`.
std::optional<std::string> mismatch(const Write& write, const State& fresh);

// The part of `mismatch` that is about the store entry in `only_while`.
std::optional<std::string> guard_mismatch(const Write& write, const State& fresh);

// Checks the expectation that all changes to a topic share: the topic still exists, is readable,
// and has not been re-created.
std::optional<std::string> identity_mismatch(const TopicState* live, const TopicIdentity& expected);

// Explains why the delete would now lose more than the user consented to, given the usage in
// `fresh`.
std::optional<std::string> usage_mismatch(const DeleteTopic& deletion, const State& fresh);

// Returns the current overrides of the resource to alter. Fails if they are not known, or if the
// topic has been deleted or re-created.
Result<ConfigMap> config_to_alter(const AlterConfig& alter, const State& fresh);

// For example "retention.ms is 5, not 7". Each change goes from the actual value to the expected
// one.
std::string describe_differences(const std::vector<ConfigChange>& changes);

}  // namespace topickeeper
