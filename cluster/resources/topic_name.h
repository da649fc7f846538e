#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper {

inline constexpr std::string_view default_store_topic = "_topickeeper";

Result<void> check_topic_name(std::string_view name);

// Whether the name starts with "__", or is the configured or the default store topic.
bool is_internal_topic(std::string_view name, std::string_view store_topic);

// Kafka refuses to create a topic whose key equals another topic's, because '.' and '_' are the
// same in metric names.
std::string collision_key(std::string_view name);

}  // namespace topickeeper
