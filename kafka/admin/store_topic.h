#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "kafka/admin/client.h"
#include "kafka/admin/read/topics.h"
#include "kafka/wire/record_batch.h"

namespace topickeeper::kafka {

// Keeps the store entries in the first partition of a compacted topic, one record for each change.
class StoreTopic {
 public:
  StoreTopic(Client& client, std::string topic, std::set<BrokerId> drained)
      : client_(client), topic_(std::move(topic)), drained_(std::move(drained)) {}

  // Reads the records committed since the last call. If access is denied, it succeeds with no
  // entries and sets `denied`.
  Result<void> catch_up();

  // As of the last `catch_up`.
  bool exists() const { return description_.has_value(); }
  const ByName<std::string>& entries() const { return entries_; }
  const std::optional<Error>& denied() const { return denied_; }

  // Creates the topic if it does not exist. After a retriable error, the records may or may not
  // have been stored. Precondition: `catch_up` has just succeeded.
  Result<void> append(std::span<const wire::Record> records);

 private:
  Result<void> try_catch_up();
  Result<int64_t> offset_at(int64_t timestamp);
  Result<void> fetch_next(int64_t end);
  Result<void> create();
  Result<void> check_compacted();
  void reset();
  BrokerId leader() const { return description_->leaders.front(); }

  Client& client_;
  std::string topic_;
  std::set<BrokerId> drained_;
  std::optional<TopicDescription> description_;  // nullopt if the topic does not exist
  ByName<std::string> entries_;
  int64_t entries_bytes_ = 0;
  std::optional<Error> denied_;
  int64_t next_offset_ = 0;
  Instant last_read_{};
};

}  // namespace topickeeper::kafka
