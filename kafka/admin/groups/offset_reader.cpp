#include <array>
#include <map>
#include <set>

#include "base/backoff.h"
#include "base/lookup.h"
#include "base/text.h"
#include "kafka/admin/groups/groups.h"
#include "kafka/admin/read/topics.h"
#include "kafka/wire/messages/records.h"

namespace topickeeper::kafka {
namespace {

// Every error is permanent, because `describe_topics` has already retried.
Result<const TopicDescription*> find_readable(const Result<TopicDescriptions>& topics,
                                              const std::string& name) {
  if (!topics) return fail(as_permanent(topics.error()));
  const TopicDescription* topic = find_in(*topics, name);
  if (!topic) return fail(ErrorCode::not_found, "topic {} does not exist", printable(name));
  if (topic->error) return fail(as_permanent(*topic->error));
  return topic;
}

Result<BrokerId> find_leader(const Result<TopicDescriptions>& topics, const TopicPartition& key) {
  const auto topic = find_readable(topics, key.topic);
  if (!topic) return fail(topic.error());
  if (key.partition < 0 || key.partition >= count_of((*topic)->leaders))
    return fail(ErrorCode::not_found, "there is no such partition");
  const BrokerId leader = (*topic)->leaders[key.partition];
  if (leader == no_leader) return fail(ErrorCode::rejected, "it has no leader");
  return leader;
}

class AdminOffsetReader final : public OffsetReader {
 public:
  explicit AdminOffsetReader(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  Result<int> count_partitions(const std::string& topic, Duration timeout) override {
    const auto describe = [&] { return describe_topics(*client_, std::array{topic}); };
    auto topics = describe();
    for (RetryTimer backoff(timeout); topics && topics->empty() && backoff.wait();)
      topics = describe();
    return find_readable(topics, topic).map([](const TopicDescription* description) {
      return count_of(description->leaders);
    });
  }

  LogOffsets offsets_at(const std::vector<TopicPartition>& partitions, int64_t time_ms) override {
    LogOffsets offsets;
    std::set<TopicPartition> pending(partitions.begin(), partitions.end());
    for (RetryTimer backoff(client_->timeouts().request); !pending.empty();) {
      query_leaders(pending, time_ms, offsets);
      std::erase_if(pending, [&](const TopicPartition& key) {
        return offsets.at(key) || !offsets.at(key).error().is_retriable();
      });
      if (!pending.empty() && !backoff.wait()) break;
    }
    return offsets;
  }

 private:
  void query_leaders(const std::set<TopicPartition>& pending, int64_t time_ms,
                     LogOffsets& offsets) {
    const auto names = transformed(pending, &TopicPartition::topic);
    const auto topics = describe_topics(*client_, names);
    std::map<BrokerId, wire::ListOffsets> by_leader;
    for (const TopicPartition& key : pending) {
      const auto leader = find_leader(topics, key);
      offsets[key] = fail(leader ? Error{"its leader gave no offset"} : leader.error());
      if (!leader) continue;
      wire::add_partition(by_leader[*leader].topics, key.topic,
                          {.index = key.partition, .timestamp = time_ms});
    }
    BrokerRequests<wire::ListOffsets> requests(by_leader.begin(), by_leader.end());
    for (const auto& reply : client_->send_each(requests)) {
      if (reply) add_offsets(*reply, time_ms, offsets);
    }
  }

  static void add_offsets(const wire::ListOffsets::Response& reply, int64_t time_ms,
                          LogOffsets& offsets) {
    for (const auto& [topic, partitions] : reply.results) {
      for (const auto& [index, status, offset] : partitions) {
        if (!status.ok()) {
          offsets[{topic, index}] = fail(status.error("Describe on topic " + printable(topic)));
        } else if (offset >= 0 || (offset == no_later_record && time_ms >= 0)) {
          offsets[{topic, index}] = offset;
        }
      }
    }
  }

  std::shared_ptr<Client> client_;
};

}  // namespace

std::shared_ptr<OffsetReader> make_offset_reader(std::shared_ptr<Client> client) {
  return std::make_shared<AdminOffsetReader>(std::move(client));
}

}  // namespace topickeeper::kafka
