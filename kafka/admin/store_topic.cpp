#include "kafka/admin/store_topic.h"

#include "base/backoff.h"
#include "base/lookup.h"
#include "base/text.h"
#include "kafka/wire/messages/configs.h"
#include "kafka/wire/messages/records.h"

namespace topickeeper::kafka {
namespace {

constexpr int32_t fetch_bytes = 8 << 20;
constexpr int most_store_replicas = 3;
// Compaction drops tombstones in the end, so a reader that has been away starts again.
constexpr Duration longest_absence = std::chrono::hours(1);

// What a reply says of the one partition that was asked about.
template <typename Response>
auto only_partition(Result<Response> reply)
    -> Result<typename decltype(reply->topics.front().partitions)::value_type> {
  if (!reply) return fail(reply.error());
  if (reply->topics.empty() || reply->topics.front().partitions.empty()) {
    return fail("the broker's reply left it out");
  }
  return std::move(reply->topics.front().partitions.front());
}

// The brokers that are not drained, those of a rack not yet listed first.
std::vector<BrokerId> spread_over_racks(const std::map<BrokerId, Broker>& brokers,
                                        const std::set<BrokerId>& drained) {
  std::vector<BrokerId> ids;
  std::set<std::string_view> racks;
  for (const auto& [id, broker] : brokers) {
    if (!drained.contains(id))
      ids.insert(racks.insert(broker.rack).second ? ids.begin() : ids.end(), id);
  }
  return ids;
}

}  // namespace

void StoreTopic::forget() {
  last_read_ = Clock::now();
  records_.clear();
  next_offset_ = 0;
}

Result<void> StoreTopic::catch_up() {
  const auto done = retrying(client_.patience().overall, [&] { return try_catch_up(); });
  if (!done) return fail(within("cannot read the store topic " + topic_, done.error()));
  if (!denied_.empty()) forget();
  last_read_ = Clock::now();
  return {};
}

Result<void> StoreTopic::try_catch_up() {
  const auto views = view_agreed_topics(client_, std::array{topic_}, Configs::without);
  if (!views) return fail(views.error());
  const auto before = std::exchange(view_, value_in(*views, topic_));
  if (!view_ || !before || view_->id != before->id || Clock::now() - last_read_ > longest_absence) {
    forget();
  }
  denied_.clear();
  if (!view_) return {};
  if (view_->unsettled) return fail("{}", view_->unreadable);
  denied_ = view_->unreadable;
  if (!denied_.empty()) return {};
  if (view_->leaders.front() == no_leader) return fail("it has no leader");

  // A new leader's high watermark can be behind. ListOffsets fails until it is not; Fetch does not.
  const auto end = offset_at(wire::ListOffsets::latest);
  if (!end) return fail(end.error());
  if (*end < next_offset_) forget();
  do {
    if (auto fetched = fetch_towards(*end); !fetched) return fetched;
  } while (next_offset_ < *end && denied_.empty());
  return {};
}

Result<int64_t> StoreTopic::offset_at(int64_t timestamp) {
  const wire::ListOffsets request{.topics = {{topic_, {{.timestamp = timestamp}}}}};
  const auto found = only_partition(client_.ask(view_->leaders.front(), request));
  if (!found) return fail(found.error());
  if (!found->status.ok()) return fail(found->status.error("Describe on topic " + topic_));
  return found->offset;
}

Result<void> StoreTopic::fetch_towards(int64_t end) {
  const wire::Fetch request{
      .max_bytes = fetch_bytes,
      .topics = {{topic_, {{.offset = next_offset_, .max_bytes = fetch_bytes}}}}};
  const auto fetched = only_partition(client_.ask(view_->leaders.front(), request));
  if (!fetched) return fail(fetched.error());
  if (fetched->status.denied()) {
    denied_ = fetched->status.error("Read on topic " + topic_).message;
    return {};
  }
  if (fetched->status.code == wire::code::offset_out_of_range) {
    const auto start = offset_at(wire::ListOffsets::earliest);
    if (!start) return fail(start.error());
    forget();
    next_offset_ = *start;
    return fail("its first offset has moved");
  }
  if (!fetched->status.ok()) return fail(fetched->status.error());

  auto batches = wire::decode_batches(fetched->batches.data);
  if (!batches) return fail(batches.error());
  for (auto& [key, value, offset] : batches->records) {
    if (!key || offset < next_offset_) continue;
    if (value) {
      records_[*key] = std::move(*value);
    } else {
      records_.erase(*key);
    }
  }
  if (batches->next_offset > next_offset_) {
    next_offset_ = *batches->next_offset;
  } else if (next_offset_ < end) {
    return fail("the broker returned nothing at offset {} of {}", next_offset_, end);
  }
  return {};
}

Result<void> StoreTopic::create() {
  std::vector<BrokerId> homes = spread_over_racks(client_.brokers(), drained_);
  const int replicas = std::min(most_store_replicas, count_of(homes));
  wire::CreateTopics::Topic topic{topic_, 1, static_cast<int16_t>(replicas)};
  if (homes.size() < client_.brokers().size()) {
    homes.resize(replicas);
    topic = {topic_, -1, -1, {{0, homes}}};
  }
  topic.configs = {{"cleanup.policy", "compact"}, {"compression.type", "producer"}};
  // The brokers' default may be more than it has replicas.
  if (replicas < most_store_replicas) topic.configs.push_back({"min.insync.replicas", "1"});
  const auto reply =
      client_.ask(client_.controller(), wire::CreateTopics{{topic}, client_.broker_timeout_ms()});
  if (!reply) return fail(reply.error());
  for (const auto& [name, status] : reply->topics) {
    if (status.ok() || status.code == wire::code::topic_exists) continue;
    return fail(within("cannot create the store topic " + topic_,
                       status.error("Create on topic " + topic_)));
  }
  const auto shown = retrying(client_.patience().overall, [&]() -> Result<void> {
    auto read = try_catch_up();
    return !read || view_ ? read : fail("the brokers do not show the new store topic yet");
  });
  if (!shown) return fail(shown.error());
  // What the caller expects to replace was judged against no records.
  if (!records_.empty()) return fail("another run has just created the store topic");
  return {};
}

Result<void> StoreTopic::check_compacted() {
  const wire::DescribeConfigs request{
      {{wire::topic_resource, topic_, std::vector<std::string>{"cleanup.policy"}}}};
  const auto reply = client_.ask(view_->leaders.front(), request);
  if (!reply) return fail(reply.error());
  std::string policy;
  for (const auto& described : reply->resources) {
    if (!described.status.ok())
      return fail(described.status.error("DescribeConfigs on topic " + topic_));
    for (const auto& entry : described.entries) {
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
  if (!view_) {
    if (auto created = create(); !created) return created;
  }
  if (!denied_.empty()) return fail({denied_, "", ErrorCode::rejected});
  if (auto compacted = check_compacted(); !compacted) return compacted;

  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const wire::Bytes batch{
      wire::encode_batch(records, std::chrono::duration_cast<Duration>(now).count())};
  const wire::Produce request{.timeout_ms = client_.broker_timeout_ms(),
                              .topics = {{topic_, {{0, batch}}}}};
  const auto stored = only_partition(client_.ask(view_->leaders.front(), request));
  if (stored && stored->status.ok()) return {};
  return fail(within("cannot write to the store topic " + topic_,
                     stored ? stored->status.error("Write on topic " + topic_) : stored.error()));
}

}  // namespace topickeeper::kafka
