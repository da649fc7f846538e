#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "cluster/ports.h"
#include "kafka/auth/security.h"

// The producer and consumer behind the `produce` and `consume` commands. They use librdkafka, and
// neither creates a topic.
namespace topickeeper::kafka {

struct ConsoleOptions {
  std::string brokers{};                                          // HOST:PORT[,...]
  std::string properties_file{};                                  // client.properties, or empty
  std::vector<std::pair<std::string, std::string>> properties{};  // these take precedence over it
  std::shared_ptr<const Security> security{};                     // as loaded from the file
  Duration timeout{};
  std::string topic{};
  int partitions = 0;  // the topic's partition count
  bool allows_idempotence = true;
  bool stores_headers = true;
  std::function<void(std::string_view)> warn{};
};

struct RecordHeader {
  std::string key{};
  std::optional<std::string_view> value{};
};

// A null key or value differs from an empty one.
struct ConsoleRecord {
  std::optional<std::string_view> key{};
  std::optional<std::string_view> value{};
  std::vector<RecordHeader> headers{};
  // These are set only for a record that was read.
  int partition = 0;
  int64_t offset = 0;
  std::optional<int64_t> timestamp{};
  bool is_append_time = false;
};

class Producer : public virtual Port {
 public:
  // Queues the record. Fails if it cannot be queued, or if an earlier record was not delivered.
  virtual Result<void> send(const ConsoleRecord& record) = 0;

  // Succeeds only if all in-sync replicas have acknowledged every record that was queued. More may
  // be sent afterwards.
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
  // Returns nullopt if no record arrives within `wait`. The record is valid until the next call.
  virtual Result<std::optional<ConsoleRecord>> next(Duration wait) = 0;

  // Nothing if every partition has been read to its end. Otherwise, what has not happened yet.
  virtual std::optional<Error> pending_read() const = 0;

  // Fails unless the leader of each partition answers now.
  virtual Result<void> check_leaders() = 0;

  // Marks the last record as processed, so that its offset can be committed.
  virtual void mark_done() = 0;

  virtual Result<void> finish() = 0;
};

Result<std::unique_ptr<Consumer>> open_consumer(const ConsoleOptions& options,
                                                const ConsumeFrom& from);

}  // namespace topickeeper::kafka
