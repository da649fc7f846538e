#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "cluster/ports.h"

namespace topickeeper {

struct TopicPartition {
  std::string topic{};
  int partition = 0;

  auto operator<=>(const TopicPartition&) const = default;
};

// The offset of the next record to read from each partition.
using GroupOffsets = std::map<TopicPartition, int64_t>;

// For each requested partition, its offset or why that is not known.
using LogOffsets = std::map<TopicPartition, Result<int64_t>>;

struct GroupMember {
  std::string id{};
  std::string host{};
  std::string client_id{};
  std::vector<TopicPartition> assigned{};
};

struct ConsumerGroup {
  std::string name{};
  bool in_zookeeper = false;  // an old consumer group, with its offsets under /consumers
  std::string state{};        // in Kafka's words: Empty, Stable, ...
  std::string coordinator{};  // "host:port (id)"
  std::string assignor{};
  std::vector<GroupMember> members{};
  GroupOffsets offsets{};
  bool may_be_stale = false;  // its coordinator holds writes that it does not show yet
};

inline Error stale_group_error(const ConsumerGroup& group) {
  return {
      fmt::format("its coordinator {} holds writes that are not replicated yet", group.coordinator),
      "run 'topickeeper check', and look for __consumer_offsets", ErrorCode::unavailable};
}

class ConsumerGroups : public virtual Port {
 public:
  virtual Result<std::vector<std::string>> list() = 0;

  // Returns nothing if there is no such group.
  virtual Result<std::optional<ConsumerGroup>> describe(const std::string& name) = 0;

  // Creates the group if necessary, and fails if it has members. After a failure, some of the
  // offsets may still have been stored.
  virtual Result<void> commit(const std::string& name, const GroupOffsets& offsets) = 0;

  // Removes the group and its offsets. Fails if it has members, or does not exist.
  virtual Result<void> remove(const std::string& name) = 0;

  // Fails if a member subscribes to one of the topics. Other offsets may be gone even then.
  virtual Result<void> remove_offsets(const std::string& name,
                                      const std::vector<TopicPartition>& partitions) = 0;
};

// Looks up offsets in partitions' logs. Never auto-creates a topic.
class OffsetReader : public virtual Port {
 public:
  static constexpr int64_t end = -1;
  static constexpr int64_t start = -2;
  static constexpr int64_t no_later_record = -1;

  // Fails if the topic does not exist and does not appear within `timeout`.
  virtual Result<int> count_partitions(const std::string& topic, Duration timeout) = 0;

  // `time_ms` is `start`, `end` or a timestamp. For a timestamp, each result is the offset of the
  // first record at or after it, or `no_later_record`.
  virtual LogOffsets offsets_at(const std::vector<TopicPartition>& partitions, int64_t time_ms) = 0;
};

struct BrokerPorts {
  std::shared_ptr<ConsumerGroups> groups{};
  std::shared_ptr<OffsetReader> offset_reader{};
  // Before Kafka 2.8 it needs an ACL on the cluster, and before 0.11 it does not exist.
  bool allows_idempotence = true;
  bool stores_headers = true;  // from Kafka 0.11
};

}  // namespace topickeeper
