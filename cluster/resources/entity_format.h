#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace topickeeper::entity_format {

// Both lists are in the order of Kafka's protocol codes, which start at `first_acl_code`.
inline constexpr int first_acl_code = 2;
inline constexpr auto acl_types = std::to_array<std::string_view>(
    {"topic", "group", "cluster", "transactionalId", "delegationToken", "user"});
inline constexpr auto acl_operations = std::to_array<std::string_view>(
    {"all", "read", "write", "create", "delete", "alter", "describe", "clusterAction",
     "describeConfigs", "alterConfigs", "idempotentWrite", "createTokens", "describeTokens"});

inline constexpr auto quota_keys = std::to_array<std::string_view>(
    {"connection_creation_rate", "consumer_byte_rate", "controller_mutation_rate",
     "producer_byte_rate", "request_percentage"});
// The only quota that an IP address can have. Users and clients cannot have it.
inline constexpr std::string_view ip_quota_key = "connection_creation_rate";

std::optional<double> quota_number(std::string_view text);

// Writes "10485760", never "1.048576E7" or "10485760.0".
std::string quota_text(double number);

}  // namespace topickeeper::entity_format
