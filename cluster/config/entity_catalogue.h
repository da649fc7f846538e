#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "cluster/model.h"

// What Kafka accepts as quotas and as dynamic broker configs.
namespace topickeeper {

// Passwords, keys, JAAS entries and SCRAM credentials, under any listener prefix. Their values
// never leave a back end.
bool is_sensitive_config(std::string_view key);

// Whether a broker config's value is known to be safe to show. Any other key may hold a plugin's
// secret, unless a broker says that it does not.
bool is_harmless_broker_config(std::string_view key);

// "ssl.protocol" for "listener.name.internal.ssl.protocol".
std::string_view without_listener_prefix(std::string_view key);

// The string that Kafka will get for a quota or broker config as a manifest spells it. Refuses a
// sensitive key, a throttle rate, an unknown quota, and a misspelt or read-only broker key. Another
// unknown broker key is only trimmed, for the broker to judge.
Result<std::string> normalise_entity_config(ResourceKind kind, std::string_view key,
                                            std::string_view written);

// Whether a value in Kafka's own spelling is known to be safe to write where no broker checks it.
// Throttle rates are.
Result<void> check_unvalidated_entity_value(ResourceKind kind, std::string_view key,
                                            std::string_view value);

// For a broker key that sets a topic key's default: "retention.ms" for "log.retention.ms".
std::optional<std::string_view> topic_synonym_of(std::string_view broker_key);

// The other way round. Nothing for a topic key that has no dynamic default.
std::optional<std::string_view> broker_synonym_of(std::string_view topic_key);

// A running broker resizes such a pool to no less than half and no more than twice its size.
bool is_thread_pool_size(std::string_view broker_key);

}  // namespace topickeeper
