#include "kafka/wire/status.h"

#include <array>

#include "base/text.h"

namespace topickeeper::kafka::wire {
namespace {

struct KnownCode {
  int16_t code;
  std::string_view name;
  bool retriable;
};

constexpr auto known_codes = std::to_array<KnownCode>({
    {-1, "UNKNOWN_SERVER_ERROR", false},
    {1, "OFFSET_OUT_OF_RANGE", false},
    {2, "CORRUPT_MESSAGE", true},
    {3, "UNKNOWN_TOPIC_OR_PARTITION", true},
    {5, "LEADER_NOT_AVAILABLE", true},
    {6, "NOT_LEADER_OR_FOLLOWER", true},
    {7, "REQUEST_TIMED_OUT", true},
    {8, "BROKER_NOT_AVAILABLE", true},
    {9, "REPLICA_NOT_AVAILABLE", true},
    {10, "MESSAGE_TOO_LARGE", false},
    {13, "NETWORK_EXCEPTION", true},
    {14, "COORDINATOR_LOAD_IN_PROGRESS", true},
    {15, "COORDINATOR_NOT_AVAILABLE", true},
    {16, "NOT_COORDINATOR", true},
    {17, "INVALID_TOPIC_EXCEPTION", false},
    {18, "RECORD_LIST_TOO_LARGE", false},
    {19, "NOT_ENOUGH_REPLICAS", true},
    {20, "NOT_ENOUGH_REPLICAS_AFTER_APPEND", true},
    {29, "TOPIC_AUTHORIZATION_FAILED", false},
    {30, "GROUP_AUTHORIZATION_FAILED", false},
    {31, "CLUSTER_AUTHORIZATION_FAILED", false},
    {32, "INVALID_TIMESTAMP", false},
    {33, "UNSUPPORTED_SASL_MECHANISM", false},
    {34, "ILLEGAL_SASL_STATE", false},
    {35, "UNSUPPORTED_VERSION", false},
    {36, "TOPIC_ALREADY_EXISTS", false},
    {37, "INVALID_PARTITIONS", false},
    {38, "INVALID_REPLICATION_FACTOR", false},
    {39, "INVALID_REPLICA_ASSIGNMENT", false},
    {40, "INVALID_CONFIG", false},
    {41, "NOT_CONTROLLER", true},
    {42, "INVALID_REQUEST", false},
    {44, "POLICY_VIOLATION", false},
    {54, "SECURITY_DISABLED", false},
    {56, "KAFKA_STORAGE_ERROR", true},
    {58, "SASL_AUTHENTICATION_FAILED", false},
    {60, "REASSIGNMENT_IN_PROGRESS", false},
    {69, "GROUP_ID_NOT_FOUND", true},
    {72, "LISTENER_NOT_FOUND", true},
    {73, "TOPIC_DELETION_DISABLED", false},
    {74, "FENCED_LEADER_EPOCH", true},
    {75, "UNKNOWN_LEADER_EPOCH", true},
    {76, "UNSUPPORTED_COMPRESSION_TYPE", false},
    {78, "OFFSET_NOT_AVAILABLE", true},
    {80, "PREFERRED_LEADER_NOT_AVAILABLE", true},
    {83, "ELIGIBLE_LEADERS_NOT_AVAILABLE", true},
    {84, "ELECTION_NOT_NEEDED", false},
    {85, "NO_REASSIGNMENT_IN_PROGRESS", false},
    {87, "INVALID_RECORD", false},
    {88, "UNSTABLE_OFFSET_COMMIT", true},
    {89, "THROTTLING_QUOTA_EXCEEDED", true},
    {100, "UNKNOWN_TOPIC_ID", true},
    {103, "INCONSISTENT_TOPIC_ID", true},
});

const KnownCode* find_code(int16_t code) {
  for (const KnownCode& known : known_codes) {
    if (known.code == code) return &known;
  }
  return nullptr;
}

}  // namespace

bool Status::retriable() const {
  const KnownCode* known = find_code(code);
  return known && known->retriable;
}

Error Status::error(std::string_view acl) const {
  const KnownCode* known = find_code(code);
  std::string text = known ? std::string(known->name) : fmt::format("Kafka error {}", code);
  if (denied() && !acl.empty()) {
    text = fmt::format("not authorised: this needs the ACL {} ({})", acl, text);
  } else if (!message.empty()) {
    text += ": " + printable(message);
  }
  return {text, "", retriable() ? ErrorCode::unavailable : ErrorCode::rejected};
}

}  // namespace topickeeper::kafka::wire
