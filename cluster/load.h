#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "cluster/model.h"

// What fills the brokers' disks and links. An unset figure is unknown, and never means 0.
namespace topickeeper {

// All of one broker's log directories together.
struct Disk {
  int64_t bytes = 0;  // in its replicas
  std::optional<int64_t> capacity{};
  std::optional<int64_t> free{};

  // The most bytes that the broker may hold. Other files may share its volumes, so it also takes no
  // more than `max_use` of what is free.
  std::optional<int64_t> limit(double max_use) const;

  std::optional<double> use() const;
};

// In bytes a second.
struct PartitionTraffic {
  std::optional<int64_t> in{};
  std::optional<int64_t> out{};  // what consumers read, without replication

  // What the leader sends to consumers and followers, as far as that is known.
  int64_t sent_by_leader(int replication_factor) const {
    return out.value_or(0) + in.value_or(0) * (replication_factor - 1);
  }
};

using TopicTraffic = std::map<int, PartitionTraffic>;  // by partition

// The figures that no single request to Kafka gives: those from a load file, and measured traffic.
struct LoadFigures {
  std::map<BrokerId, int64_t> capacities{};
  ByName<TopicTraffic> traffic{};

  // Adds the figures of `other`, which replace those that are here.
  void override_with(const LoadFigures& other);
};

struct OffsetRange {
  int64_t start = 0;
  int64_t end = 0;
};

// The offsets at one moment. Traffic is measured between two of these.
struct OffsetSample {
  ByName<std::map<int, OffsetRange>> logs{};
  // By topic and group: the sum of the group's committed offsets.
  std::optional<ByName<ByName<int64_t>>> commits{};
};

}  // namespace topickeeper
