#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper::kafka::wire {

// The error codes that we act on.
namespace code {
inline constexpr int16_t none = 0;
inline constexpr int16_t offset_out_of_range = 1;
inline constexpr int16_t unknown_topic = 3;
inline constexpr int16_t invalid_topic = 17;
inline constexpr int16_t topic_denied = 29;

inline constexpr int16_t cluster_denied = 31;
inline constexpr int16_t unsupported_sasl_mechanism = 33;
inline constexpr int16_t illegal_sasl_state = 34;
inline constexpr int16_t unsupported_version = 35;
inline constexpr int16_t topic_exists = 36;
inline constexpr int16_t invalid_partitions = 37;
inline constexpr int16_t invalid_request = 42;
inline constexpr int16_t policy_violation = 44;
inline constexpr int16_t security_disabled = 54;
inline constexpr int16_t reassignment_in_progress = 60;
inline constexpr int16_t deletion_disabled = 73;
inline constexpr int16_t election_not_needed = 84;
inline constexpr int16_t no_reassignment = 85;
inline constexpr int16_t unknown_topic_id = 100;
}  // namespace code

// What a broker says of a request, or of one item in it.
struct Status {
  int16_t code = code::none;
  std::string message{};

  bool ok() const { return code == code::none; }
  bool denied() const { return code >= code::topic_denied && code <= code::cluster_denied; }
  bool retriable() const;

  // "INVALID_CONFIG: Unknown topic config name: x". A denial names `acl`, such as "Alter on topic
  // orders". It is `lasting` unless retriable.
  Error error(std::string_view acl = "") const;
};

}  // namespace topickeeper::kafka::wire
