#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "cluster/model.h"

// What Kafka accepts as quotas and as dynamic broker configs.
namespace topickeeper {

// Whether the key holds a password, a private key, a JAAS config or SCRAM credentials, with or
// without a listener prefix. A back end never returns such values.
bool is_sensitive_config(std::string_view key);
// What to use instead, to set or remove such a config.
std::string sensitive_config_hint(std::string_view key);

// Whether a broker config's value is known to be safe to show. Any other key may hold a plugin's
// secret, unless a broker reports that it is not sensitive.
bool is_harmless_broker_config(std::string_view key);

// Returns "ssl.protocol" for "listener.name.internal.ssl.protocol".
std::string_view without_listener_prefix(std::string_view key);

// Converts a manifest's quota or broker config to the string that Kafka gets. Fails for a sensitive
// key, a throttle, an unknown quota, and a misspelt or read-only broker key. The value of any other
// unknown broker key is only trimmed, and left for the broker to validate.
Result<std::string> normalise_entity_config(ResourceKind kind, std::string_view key,
                                            std::string_view written);

// Fails unless the value, in Kafka's spelling, is known to be safe to write to ZooKeeper, where no
// broker validates it. Valid throttle rates pass.
Result<void> check_unvalidated_entity_value(ResourceKind kind, std::string_view key,
                                            std::string_view value);

// Returns the topic config whose default this broker config sets: "retention.ms" for
// "log.retention.ms".
std::optional<std::string_view> topic_synonym_of(std::string_view broker_key);

// The inverse of `topic_synonym_of`. Returns nothing for a topic config without a dynamic default.
std::optional<std::string_view> broker_synonym_of(std::string_view topic_key);

// A running broker accepts a new size for such a pool only between half and twice the current size.
bool is_thread_pool_size(std::string_view broker_key);

}  // namespace topickeeper
