#pragma once

#include "kafka/wire/messages/common.h"

// The messages about a partition's records.
namespace topickeeper::kafka::wire {

struct ListOffsets {
  static constexpr Api api{"ListOffsets", 2, 2, 7, 6};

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

  using Topic = TopicOf<Partition>;

  struct Found {
    int32_t index = 0;
    Status status{};
    int64_t offset = 0;
    void fields(Codec& c) {
      c(index, status.code);
      c.unused<int64_t>();
      c(offset);
      c.unused<int32_t>(4);
    }
  };

  using FoundTopic = TopicOf<Found>;

  using Response = TopicsReply<FoundTopic>;

  int32_t replica = -1;
  std::vector<Topic> topics{};
  void fields(Codec& c) {
    c(replica);
    c.unused<int8_t>();
    c(topics);
  }
};

struct Produce {
  static constexpr Api api{"Produce", 0, 3, 9, 9};

  static constexpr int16_t all_replicas = -1;

  struct Partition {
    int32_t index = 0;
    Bytes batches{};
    void fields(Codec& c) { c(index, batches); }
  };

  using Topic = TopicOf<Partition>;

  struct RecordError {
    int32_t index = 0;
    std::string message{};
    void fields(Codec& c) { c(index, message); }
  };

  struct Stored {
    int32_t index = 0;
    Status status{};
    void fields(Codec& c) {
      c(index, status.code);
      c.unused<int64_t, int64_t>();
      c.unused<int64_t>(5);
      c.unused<std::vector<RecordError>>(8);
      c.since(8, status.message);
    }
  };

  using StoredTopic = TopicOf<Stored>;

  struct Response {
    std::vector<StoredTopic> topics{};
    void fields(Codec& c) {
      c(topics);
      c.throttle_time();
    }
  };

  std::optional<std::string> transaction{};
  int16_t acks = all_replicas;
  int32_t timeout_ms = 0;
  std::vector<Topic> topics{};
  void fields(Codec& c) { c(transaction, acks, timeout_ms, topics); }
};

// Without a session. Brokers serve zstd only from version 10.
struct Fetch {
  static constexpr Api api{"Fetch", 1, 4, 10, 12};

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

  using Topic = TopicOf<Partition>;

  struct Aborted {
    int64_t producer = 0;
    int64_t first_offset = 0;
    void fields(Codec& c) { c(producer, first_offset); }
  };

  struct Fetched {
    int32_t index = 0;
    Status status{};
    int64_t high_watermark = 0;
    Bytes batches{};
    void fields(Codec& c) {
      c(index, status.code, high_watermark);
      c.unused<int64_t>();
      c.unused<int64_t>(5);
      c.unused<std::vector<Aborted>>();
      c(batches);
    }
  };

  using FetchedTopic = TopicOf<Fetched>;

  struct Response {
    std::vector<FetchedTopic> topics{};
    void fields(Codec& c) {
      c.throttle_time();
      c.unused<int16_t, int32_t>(7);  // the session's error and id
      c(topics);
    }
  };

  int32_t replica = -1;
  int32_t max_wait_ms = 0;
  int32_t min_bytes = 0;
  int32_t max_bytes = 0;
  std::vector<Topic> topics{};
  int32_t session_epoch = -1;
  void fields(Codec& c) {
    c(replica, max_wait_ms, min_bytes, max_bytes);
    c.unused<int8_t>();
    c.unused<int32_t>(7);
    c.since(7, session_epoch);
    c(topics);
    c.unused<std::vector<TopicPartitions>>(7);
  }
};

}  // namespace topickeeper::kafka::wire
