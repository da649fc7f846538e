#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "cluster/ports.h"

// Consumer groups, and the ports that reach them.
namespace topickeeper {

struct TopicPartition {
  std::string topic{};
  int partition = 0;

  auto operator<=>(const TopicPartition&) const = default;
};

// The next record to read from each partition.
using GroupOffsets = std::map<TopicPartition, int64_t>;

// Each partition that was asked about, with its offset or why that is not known.
using LogOffsets = std::map<TopicPartition, Result<int64_t>>;

struct GroupMember {
  std::string id{};
  std::string host{};
  std::string client_id{};
  std::vector<TopicPartition> assigned{};
};

struct ConsumerGroup {
  std::string name{};
  bool in_zookeeper = false;  // of the old consumer, which keeps its offsets under /consumers
  std::string state{};        // in Kafka's words: Empty, Stable, ...
  std::string coordinator{};  // "host:port (id)"
  std::string assignor{};
  std::vector<GroupMember> members{};
  GroupOffsets offsets{};
};

class ConsumerGroups : public virtual Port {
 public:
  virtual Result<std::vector<std::string>> list() = 0;

  // Nothing if there is no such group.
  virtual Result<std::optional<ConsumerGroup>> describe(const std::string& name) = 0;

  // Creates the group if need be, and fails if it has members. Some may be stored despite a
  // failure.
  virtual Result<void> commit(const std::string& name, const GroupOffsets& offsets) = 0;
};

// Where partitions' logs start and end. Never creates a topic by asking about it.
class OffsetReader : public virtual Port {
 public:
  static constexpr int64_t end = -1;
  static constexpr int64_t start = -2;
  static constexpr int64_t no_later_record = -1;

  // Fails if there is no such topic, and none appears within `patience`.
  virtual Result<int> count_partitions(const std::string& topic, Duration patience) = 0;

  // At `start`, at `end`, or of the first record from a time on, which may be `no_later_record`.
  virtual LogOffsets offsets_at(const std::vector<TopicPartition>& partitions, int64_t time_ms) = 0;
};

// The ports that need brokers.
struct BrokerPorts {
  std::shared_ptr<ConsumerGroups> groups{};
  std::shared_ptr<OffsetReader> offset_reader{};
};

}  // namespace topickeeper
