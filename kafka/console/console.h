#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "cluster/ports.h"
#include "kafka/auth/security.h"

// Producing and consuming users' records, with librdkafka. Neither creates a topic.
namespace topickeeper::kafka {

struct ConsoleOptions {
  std::string brokers{};                       // HOST:PORT[,...]
  std::string properties_file{};               // client.properties, or empty
  std::shared_ptr<const Security> security{};  // as loaded from that file
  Duration timeout{};
  std::string topic{};
  int partitions = 0;  // that the topic has
  std::function<void(std::string_view)> warn{};
};

// Null is not the same as empty.
struct ConsoleRecord {
  std::optional<std::string_view> key{};
  std::optional<std::string_view> value{};
};

class Producer : public virtual Port {
 public:
  // Queues the record. Fails if that cannot be done, or an earlier one was not acknowledged.
  virtual Result<void> send(const ConsoleRecord& record) = 0;

  // Succeeds only if all in-sync replicas have acknowledged every record that was queued.
  virtual Result<void> finish() = 0;
};

Result<std::unique_ptr<Producer>> open_producer(const ConsoleOptions& options);

struct ConsumeFrom {
  std::string group{};  // if empty, no group is joined and nothing is committed
  bool beginning = false;
  std::optional<int> partition{};   // only without a group
  std::optional<int64_t> offset{};  // only with a partition
};

class Consumer : public virtual Port {
 public:
  // The record is valid until the next call. Nothing if none came in time.
  virtual Result<std::optional<ConsoleRecord>> next(Duration wait) = 0;

  // Lets the group's offset pass the last record.
  virtual void mark_done() = 0;

  // Commits what is done.
  virtual Result<void> finish() = 0;
};

Result<std::unique_ptr<Consumer>> open_consumer(const ConsoleOptions& options,
                                                const ConsumeFrom& from);

}  // namespace topickeeper::kafka
