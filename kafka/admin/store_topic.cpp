#include "kafka/admin/store_topic.h"

#include <algorithm>
#include <utility>

#include "base/backoff.h"
#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "kafka/wire/messages/configs.h"
#include "kafka/wire/messages/records.h"
#include "kafka/wire/messages/replicas.h"

namespace topickeeper::kafka {
namespace {

constexpr int32_t fetch_bytes = 8 << 20;
constexpr int64_t max_store_bytes = int64_t{512} << 20;
constexpr int max_store_replicas = 3;
// Compaction eventually removes tombstones. After a longer gap we could have missed one, so we read
// the topic from the start.
constexpr Duration max_time_between_reads = std::chrono::hours(1);

int64_t bytes_in_memory(const std::string& key, const std::string& value) {
  constexpr int64_t overhead = 128;
  return std::ssize(key) + std::ssize(value) + overhead;
}

// The result for the only partition in the request.
template <typename Response>
auto single_partition(Result<Response> reply)
    -> Result<typename decltype(reply->results.front().partitions)::value_type> {
  if (!reply) return fail(reply.error());
  if (reply->results.empty() || reply->results.front().partitions.empty()) {
    return fail("the broker's reply left it out");
  }
  return std::move(reply->results.front().partitions.front());
}

std::set<BrokerId> cordoned_brokers(Client& client) {
  std::vector<BrokerId> brokers = client.broker_ids();
  std::erase_if(brokers, [&](BrokerId id) {
    return !client.api_versions_of(id).map(is_at_least_4_3).value_or(false);
  });
  const auto replies = client.send_to_all(brokers, wire::DescribeLogDirs());
  std::set<BrokerId> cordoned;
  for (size_t i = 0; i < replies.size(); ++i) {
    if (replies[i] && replies[i]->is_cordoned()) cordoned.insert(brokers[i]);
  }
  return cordoned;
}

// The brokers that are not excluded. The list starts with one broker from each rack.
std::vector<BrokerId> spread_over_racks(const std::map<BrokerId, Broker>& brokers,
                                        const std::set<BrokerId>& excluded) {
  std::vector<BrokerId> ids;
  std::set<std::string_view> racks;
  for (const auto& [id, broker] : brokers) {
    if (!excluded.contains(id))
      ids.insert(racks.insert(broker.rack).second ? ids.begin() : ids.end(), id);
  }
  return ids;
}

}  // namespace

void StoreTopic::reset() {
  last_read_ = Clock::now();
  entries_.clear();
  entries_bytes_ = 0;
  next_offset_ = 0;
}

Result<void> StoreTopic::catch_up() {
  const auto done = retrying(client_.timeouts().retry, [&] { return try_catch_up(); });
  if (!done) return fail(with_context("cannot read the store topic " + topic_, done.error()));
  if (denied_) reset();
  last_read_ = Clock::now();
  return {};
}

Result<void> StoreTopic::try_catch_up() {
  auto described = describe_topic(client_, topic_);
  if (!described) return fail(described.error());
  const auto previous = std::exchange(description_, std::move(*described));
  const bool same_id = description_ && previous && description_->id == previous->id;
  if (!same_id || Clock::now() - last_read_ > max_time_between_reads) reset();
  denied_.reset();
  if (!description_) return {};
  if (description_->is_changing()) return fail(*description_->error);
  denied_ = description_->error;
  if (denied_) return {};
  if (leader() == no_leader) return fail(ErrorCode::unavailable, "it has no leader");

  // A new leader's high watermark can lag. ListOffsets fails until it has caught up, but Fetch
  // would succeed and miss records.
  const auto end = offset_at(wire::ListOffsets::latest);
  if (!end) return fail(end.error());
  if (*end < next_offset_) reset();
  do {
    if (auto fetched = fetch_next(*end); !fetched) return fetched;
  } while (next_offset_ < *end && !denied_);
  return {};
}

Result<int64_t> StoreTopic::offset_at(int64_t timestamp) {
  const wire::ListOffsets request{.topics = {{topic_, {{.timestamp = timestamp}}}}};
  const auto found = single_partition(client_.send(leader(), request));
  if (!found) return fail(found.error());
  if (!found->status.ok()) return fail(found->status.error("Describe on topic " + topic_));
  return found->offset;
}

Result<void> StoreTopic::fetch_next(int64_t end) {
  const wire::Fetch request{
      .max_bytes = fetch_bytes,
      .topics = {{topic_, {{.offset = next_offset_, .max_bytes = fetch_bytes}}}}};
  const auto fetched = single_partition(client_.send(leader(), request));
  if (!fetched) return fail(fetched.error());
  if (fetched->status.is_unauthorized()) {
    denied_ = fetched->status.error("Read on topic " + topic_);
    return {};
  }
  if (fetched->status.code == wire::code::offset_out_of_range) {
    const auto start = offset_at(wire::ListOffsets::earliest);
    if (!start) return fail(start.error());
    reset();
    next_offset_ = *start;
    return fail("its first offset has moved");
  }
  if (!fetched->status.ok()) return fail(fetched->status.error());

  auto batches = wire::decode_batches(fetched->batches.data);
  if (!batches) return fail(batches.error());
  for (auto& [key, value, offset] : batches->records) {
    if (!key || offset < next_offset_) continue;
    if (const auto old = entries_.find(*key); old != entries_.end())
      entries_bytes_ -= bytes_in_memory(*key, old->second);
    if (value) {
      entries_bytes_ += bytes_in_memory(*key, *value);
      entries_[*key] = std::move(*value);
    } else {
      entries_.erase(*key);
    }
  }
  if (entries_bytes_ > max_store_bytes) {
    reset();
    return fail(ErrorCode::invalid_response, "its entries are more than the limit of {}",
                exact_size(max_store_bytes));
  }
  if (batches->next_offset > next_offset_) {
    next_offset_ = *batches->next_offset;
  } else if (next_offset_ < end) {
    return fail("the broker returned nothing at offset {} of {}", next_offset_, end);
  }
  return {};
}

Result<void> StoreTopic::create() {
  std::set<BrokerId> excluded = cordoned_brokers(client_);
  excluded.insert(drained_.begin(), drained_.end());
  std::vector<BrokerId> brokers = spread_over_racks(client_.brokers(), excluded);
  const int replicas = std::min(max_store_replicas, count_of(brokers));
  wire::CreateTopics::Topic topic{topic_, 1, static_cast<int16_t>(replicas)};
  // Kafka could place a replica on a drained broker, so in that case we assign them ourselves.
  if (brokers.size() < client_.brokers().size()) {
    brokers.resize(replicas);
    topic = {topic_, -1, -1, {{0, brokers}}};
  }
  topic.configs = {{"cleanup.policy", "compact"}, {"compression.type", "producer"}};
  // The brokers' default may be higher than this replication factor.
  if (replicas < max_store_replicas) topic.configs.push_back({"min.insync.replicas", "1"});
  const auto reply =
      client_.send(client_.controller(), wire::CreateTopics{{topic}, client_.broker_timeout_ms()});
  if (!reply) return fail(reply.error());
  for (const auto& [name, status] : reply->results) {
    if (status.ok() || status.code == wire::code::topic_already_exists) continue;
    return fail(with_context("cannot create the store topic " + topic_,
                             status.error("Create on topic " + topic_)));
  }
  const auto visible = retrying(client_.timeouts().retry, [&]() -> Result<void> {
    auto read = try_catch_up();
    return !read || description_
               ? read
               : fail(ErrorCode::unavailable, "the brokers do not show the new store topic yet");
  });
  if (!visible) return fail(visible.error());
  // The caller checked its writes against an empty store, so that check no longer holds.
  if (!entries_.empty()) return fail("another run has just created the store topic");
  return {};
}

Result<void> StoreTopic::check_compacted() {
  const wire::DescribeConfigs request{
      {{wire::ConfigResource::topic, topic_, std::vector<std::string>{"cleanup.policy"}}}};
  const auto reply = client_.send(leader(), request);
  if (!reply) return fail(reply.error());
  std::string policy;
  for (const auto& result : reply->results) {
    if (!result.status.ok()) return fail(result.status.error("DescribeConfigs on topic " + topic_));
    for (const auto& entry : result.entries) {
      if (entry.key == "cleanup.policy") policy = entry.value.value_or("");
    }
  }
  if (trim(policy) == "compact") return {};
  return fail({fmt::format("the store topic {} has cleanup.policy={}, not compact, and would lose "
                           "records",
                           topic_, printable(policy)),
               "make it compacted, or name another store topic in the settings",
               ErrorCode::rejected});
}

Result<void> StoreTopic::append(std::span<const wire::Record> records) {
  if (!description_) {
    if (auto created = create(); !created) return created;
  }
  if (denied_) return fail(*denied_);
  if (auto compacted = check_compacted(); !compacted) return compacted;

  const wire::Bytes batch{wire::encode_batch(records, epoch_ms(std::chrono::system_clock::now()))};
  const wire::Produce request{.timeout_ms = client_.replica_timeout_ms(),
                              .topics = {{topic_, {{0, batch}}}}};
  const auto stored = single_partition(client_.send(leader(), request));
  if (stored && stored->status.ok()) return {};
  return fail(
      with_context("cannot write to the store topic " + topic_,
                   stored ? stored->status.error("Write on topic " + topic_) : stored.error()));
}

}  // namespace topickeeper::kafka
