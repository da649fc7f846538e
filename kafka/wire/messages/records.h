#pragma once

#include "kafka/wire/messages/common.h"

namespace topickeeper::kafka::wire {

struct ListOffsets {
  static constexpr Api api{"ListOffsets", 2, 1, 7, 6, "0.10.1"};

  static constexpr int64_t latest = -1;
  static constexpr int64_t earliest = -2;

  struct Partition {
    int32_t index = 0;
    int32_t leader_epoch = -1;
    int64_t timestamp = latest;
    void fields(Codec& c) {
      c(index);
      c.since(4, leader_epoch);
      c(timestamp);
    }
  };

  struct PartitionResult {
    int32_t index = 0;
    Status status{};
    int64_t offset = 0;
    void fields(Codec& c) {
      c(index, status.code, unused<int64_t>, offset);
      c.since(4, unused<int32_t>);
    }
  };

  using Response = ResponseOf<TopicOf<PartitionResult>, 2>;

  int32_t replica_id = -1;
  std::vector<TopicOf<Partition>> topics{};
  void fields(Codec& c) {
    c(replica_id);
    c.since(2, unused<int8_t>);
    c(topics);
  }
};

struct Produce {
  static constexpr Api api{"Produce", 0, 3, 9, 9, "0.11"};

  static constexpr int16_t all_replicas = -1;

  struct Partition {
    int32_t index = 0;
    Bytes batches{};
    void fields(Codec& c) { c(index, batches); }
  };

  using RecordError = UnusedStruct<int32_t, std::string>;

  struct PartitionResult {
    int32_t index = 0;
    Status status{};
    void fields(Codec& c) {
      c(index, status.code, unused<int64_t, int64_t>);
      c.since(5, unused<int64_t>);
      c.since(8, unused<std::vector<RecordError>>, status.message);
    }
  };

  struct Response {
    std::vector<TopicOf<PartitionResult>> results{};
    void fields(Codec& c) { c(results, c.throttle_ms); }
  };

  std::optional<std::string> transactional_id{};
  int16_t acks = all_replicas;
  int32_t timeout_ms = 0;
  std::vector<TopicOf<Partition>> topics{};
  void fields(Codec& c) { c(transactional_id, acks, timeout_ms, topics); }
};

// We do not use fetch sessions. Brokers return zstd batches only from version 10.
struct Fetch {
  static constexpr Api api{"Fetch", 1, 4, 10, 12, "0.11"};

  struct Partition {
    int32_t index = 0;
    int64_t offset = 0;
    int64_t log_start = -1;
    int32_t max_bytes = 0;
    int32_t leader_epoch = -1;
    void fields(Codec& c) {
      c(index);
      c.since(9, leader_epoch);
      c(offset);
      c.since(5, log_start);
      c(max_bytes);
    }
  };

  using AbortedTransaction = UnusedStruct<int64_t, int64_t>;

  struct PartitionResult {
    int32_t index = 0;
    Status status{};
    Bytes batches{};
    void fields(Codec& c) {
      c(index, status.code, unused<int64_t, int64_t>);
      c.since(5, unused<int64_t>);
      c(unused<std::vector<AbortedTransaction>>, batches);
    }
  };

  struct Response {
    std::vector<TopicOf<PartitionResult>> results{};
    void fields(Codec& c) {
      c(c.throttle_ms);
      c.since(7, unused<int16_t, int32_t>);  // the session's error and id
      c(results);
    }
  };

  int32_t replica_id = -1;
  int32_t max_wait_ms = 0;
  int32_t min_bytes = 0;
  int32_t max_bytes = 0;
  std::vector<TopicOf<Partition>> topics{};
  int32_t session_epoch = -1;
  void fields(Codec& c) {
    c(replica_id, max_wait_ms, min_bytes, max_bytes, unused<int8_t>);
    c.since(7, unused<int32_t>, session_epoch);
    c(topics);
    c.since(7, unused<std::vector<TopicPartitions>>);
  }
};

}  // namespace topickeeper::kafka::wire
