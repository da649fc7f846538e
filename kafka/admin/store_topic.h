#pragma once

#include <set>
#include <span>
#include <string>

#include "kafka/admin/client.h"
#include "kafka/admin/read/topics.h"
#include "kafka/wire/record_batch.h"

namespace topickeeper::kafka {

// topickeeper's own records, in the first partition of a compacted topic.
class StoreTopic {
 public:
  StoreTopic(Client& client, std::string topic, std::set<BrokerId> drained)
      : client_(client), topic_(std::move(topic)), drained_(std::move(drained)) {}

  // Reads what has been committed since the last call. Not being authorised is no failure.
  Result<void> catch_up();

  // As of the last `catch_up`.
  bool exists() const { return view_.has_value(); }
  const ByName<std::string>& store_entries() const { return records_; }
  const std::string& denied() const { return denied_; }

  // Creates the topic if need be. After a failure that is not lasting, they may have been stored.
  // Precondition: `catch_up` has just succeeded.
  Result<void> append(std::span<const wire::Record> store_entries);

 private:
  Result<void> try_catch_up();
  Result<int64_t> offset_at(int64_t timestamp);
  Result<void> fetch_towards(int64_t end);
  Result<void> create();
  Result<void> check_compacted();
  void forget();

  Client& client_;
  std::string topic_;
  std::set<BrokerId> drained_;
  std::optional<TopicDescription> view_;  // nothing: it does not exist
  ByName<std::string> records_;
  std::string denied_;
  int64_t next_offset_ = 0;
  Instant last_read_{};
};

}  // namespace topickeeper::kafka
