#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper::kafka::wire {

// The Kafka error codes that callers handle specially.
namespace code {
inline constexpr int16_t none = 0;
inline constexpr int16_t offset_out_of_range = 1;
inline constexpr int16_t unknown_topic_or_partition = 3;
inline constexpr int16_t invalid_topic = 17;
inline constexpr int16_t unknown_member_id = 25;
inline constexpr int16_t topic_authorization_failed = 29;
inline constexpr int16_t unsupported_sasl_mechanism = 33;
inline constexpr int16_t illegal_sasl_state = 34;
inline constexpr int16_t unsupported_version = 35;
inline constexpr int16_t topic_already_exists = 36;
inline constexpr int16_t invalid_partitions = 37;
inline constexpr int16_t invalid_request = 42;
inline constexpr int16_t policy_violation = 44;
inline constexpr int16_t security_disabled = 54;
inline constexpr int16_t reassignment_in_progress = 60;
inline constexpr int16_t group_id_not_found = 69;
inline constexpr int16_t topic_deletion_disabled = 73;
inline constexpr int16_t election_not_needed = 84;
inline constexpr int16_t no_reassignment_in_progress = 85;
inline constexpr int16_t unknown_topic_id = 100;
}  // namespace code

struct Status {
  int16_t code = code::none;
  std::string message{};

  bool ok() const { return code == code::none; }
  bool is_unauthorized() const;
  bool is_retriable() const;

  // Kafka has no error codes of their own for these two cases, so its message has to be searched.
  bool is_request_too_large() const;
  bool is_partition_count_already_reached() const;

  // For example "INVALID_CONFIG: Unknown topic config name: x". An authorization error names the
  // missing `acl` instead, such as "Alter on topic orders".
  Error error(std::string_view acl = "") const;
};

}  // namespace topickeeper::kafka::wire
