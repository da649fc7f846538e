#include "kafka/wire/status.h"

#include <algorithm>
#include <array>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::kafka::wire {
namespace {

struct KnownCode {
  int16_t code;
  std::string_view name;
  ErrorCode error_code;
};

// The one mapping from Kafka's error codes to ours. A code that is not listed is `rejected`.
constexpr auto known_codes = std::to_array<KnownCode>({
    {-1, "UNKNOWN_SERVER_ERROR", ErrorCode::rejected},
    {1, "OFFSET_OUT_OF_RANGE", ErrorCode::rejected},
    {2, "CORRUPT_MESSAGE", ErrorCode::unavailable},
    {3, "UNKNOWN_TOPIC_OR_PARTITION", ErrorCode::unavailable},
    {5, "LEADER_NOT_AVAILABLE", ErrorCode::unavailable},
    {6, "NOT_LEADER_OR_FOLLOWER", ErrorCode::unavailable},
    {7, "REQUEST_TIMED_OUT", ErrorCode::timed_out},
    {8, "BROKER_NOT_AVAILABLE", ErrorCode::unavailable},
    {9, "REPLICA_NOT_AVAILABLE", ErrorCode::unavailable},
    {10, "MESSAGE_TOO_LARGE", ErrorCode::rejected},
    {13, "NETWORK_EXCEPTION", ErrorCode::unavailable},
    {14, "COORDINATOR_LOAD_IN_PROGRESS", ErrorCode::unavailable},
    {15, "COORDINATOR_NOT_AVAILABLE", ErrorCode::unavailable},
    {16, "NOT_COORDINATOR", ErrorCode::unavailable},
    {17, "INVALID_TOPIC_EXCEPTION", ErrorCode::rejected},
    {18, "RECORD_LIST_TOO_LARGE", ErrorCode::rejected},
    {19, "NOT_ENOUGH_REPLICAS", ErrorCode::unavailable},
    {20, "NOT_ENOUGH_REPLICAS_AFTER_APPEND", ErrorCode::unavailable},
    {29, "TOPIC_AUTHORIZATION_FAILED", ErrorCode::unauthorized},
    {30, "GROUP_AUTHORIZATION_FAILED", ErrorCode::unauthorized},
    {31, "CLUSTER_AUTHORIZATION_FAILED", ErrorCode::unauthorized},
    {32, "INVALID_TIMESTAMP", ErrorCode::rejected},
    {33, "UNSUPPORTED_SASL_MECHANISM", ErrorCode::unsupported},
    {34, "ILLEGAL_SASL_STATE", ErrorCode::rejected},
    {35, "UNSUPPORTED_VERSION", ErrorCode::unsupported},
    {36, "TOPIC_ALREADY_EXISTS", ErrorCode::rejected},
    {37, "INVALID_PARTITIONS", ErrorCode::rejected},
    {38, "INVALID_REPLICATION_FACTOR", ErrorCode::rejected},
    {39, "INVALID_REPLICA_ASSIGNMENT", ErrorCode::rejected},
    {40, "INVALID_CONFIG", ErrorCode::rejected},
    {41, "NOT_CONTROLLER", ErrorCode::unavailable},
    {42, "INVALID_REQUEST", ErrorCode::rejected},
    {44, "POLICY_VIOLATION", ErrorCode::rejected},
    {54, "SECURITY_DISABLED", ErrorCode::unsupported},
    {56, "KAFKA_STORAGE_ERROR", ErrorCode::unavailable},
    {58, "SASL_AUTHENTICATION_FAILED", ErrorCode::unauthenticated},
    {60, "REASSIGNMENT_IN_PROGRESS", ErrorCode::rejected},
    {68, "NON_EMPTY_GROUP", ErrorCode::rejected},
    {69, "GROUP_ID_NOT_FOUND", ErrorCode::unavailable},
    {72, "LISTENER_NOT_FOUND", ErrorCode::unavailable},
    {73, "TOPIC_DELETION_DISABLED", ErrorCode::unsupported},
    {74, "FENCED_LEADER_EPOCH", ErrorCode::unavailable},
    {75, "UNKNOWN_LEADER_EPOCH", ErrorCode::unavailable},
    {76, "UNSUPPORTED_COMPRESSION_TYPE", ErrorCode::unsupported},
    {78, "OFFSET_NOT_AVAILABLE", ErrorCode::unavailable},
    {80, "PREFERRED_LEADER_NOT_AVAILABLE", ErrorCode::unavailable},
    {83, "ELIGIBLE_LEADERS_NOT_AVAILABLE", ErrorCode::unavailable},
    {84, "ELECTION_NOT_NEEDED", ErrorCode::rejected},
    {85, "NO_REASSIGNMENT_IN_PROGRESS", ErrorCode::rejected},
    {86, "GROUP_SUBSCRIBED_TO_TOPIC", ErrorCode::rejected},
    {87, "INVALID_RECORD", ErrorCode::rejected},
    {88, "UNSTABLE_OFFSET_COMMIT", ErrorCode::unavailable},
    {89, "THROTTLING_QUOTA_EXCEEDED", ErrorCode::unavailable},
    {100, "UNKNOWN_TOPIC_ID", ErrorCode::unavailable},
    {103, "INCONSISTENT_TOPIC_ID", ErrorCode::unavailable},
});

const KnownCode* find_code(int16_t code) { return find_by(known_codes, code, &KnownCode::code); }

ErrorCode error_code_of(int16_t code) {
  const KnownCode* known = find_code(code);
  return known ? known->error_code : ErrorCode::rejected;
}

bool mentions(const Status& status, std::string_view text) {
  return status.message.find(text) != std::string::npos;
}

}  // namespace

bool Status::is_unauthorized() const { return error_code_of(code) == ErrorCode::unauthorized; }

bool Status::is_retriable() const { return error().is_retriable(); }

bool Status::is_request_too_large() const {
  // The first letter's case differs between Kafka's messages.
  return code == code::policy_violation && mentions(*this, "xcessively large");
}

bool Status::is_partition_count_already_reached() const {
  return code == code::invalid_partitions &&
         (mentions(*this, "already has") || mentions(*this, "currently has"));
}

Error Status::error(std::string_view acl) const {
  const KnownCode* known = find_code(code);
  std::string text = known ? std::string(known->name) : fmt::format("Kafka error {}", code);
  if (is_unauthorized() && !acl.empty()) {
    text = fmt::format("not authorised: this needs the ACL {} ({})", acl, text);
  } else if (!message.empty()) {
    text += ": " + printable(message);
  }
  return {text, "", error_code_of(code)};
}

}  // namespace topickeeper::kafka::wire
