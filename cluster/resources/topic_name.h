#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper {

inline constexpr std::string_view default_store_topic = "_topickeeper";

// Kafka's rules for a topic name.
Result<void> check_topic_name(std::string_view name);

// Starts with "__", or is a store topic: ours, or the one that others use by default.
bool is_internal_topic(std::string_view name, std::string_view store_topic);

// Equal for two names that Kafka will not let exist together: it reads '.' as '_' in metrics.
std::string collision_key(std::string_view name);

}  // namespace topickeeper
