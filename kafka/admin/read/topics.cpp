#include "kafka/admin/read/topics.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/backoff.h"
#include "base/lookup.h"
#include "cluster/config/definitions.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {
namespace {

constexpr size_t max_topics_per_config_request = 1000;

TopicDescription changing_topic(std::string reason) {
  return {.error = Error{std::move(reason), "", ErrorCode::unavailable}};
}

TopicDescription to_description(wire::Metadata::Topic topic) {
  TopicDescription description{.id = topic.id};
  if (!topic.status.ok()) {
    description.error = topic.status.error("Describe on topic " + topic.name);
    return description;
  }
  std::ranges::sort(topic.partitions, {}, &wire::Metadata::Partition::index);
  for (wire::Metadata::Partition& partition : topic.partitions) {
    // Azure Event Hubs names a leader and no replicas.
    if (partition.replicas.empty() && partition.status.ok() && partition.leader != no_leader) {
      description.hides_replicas = true;
      partition.replicas = partition.in_sync = {partition.leader};
    }
    if (partition.index != count_of(description.assignment) || partition.replicas.empty()) break;
    std::ranges::sort(partition.in_sync);
    description.assignment.push_back(std::move(partition.replicas));
    description.leaders.push_back(std::max(partition.leader, no_leader));
    description.in_sync.push_back(std::move(partition.in_sync));
  }
  if (description.assignment.empty() || description.assignment.size() != topic.partitions.size())
    return changing_topic("the broker does not know all its partitions");
  return description;
}

void set_overrides(const wire::DescribeConfigs::ResourceResult& result, TopicDescription& topic) {
  if (!result.status.ok()) {
    topic.error = result.status.error("DescribeConfigs on topic " + result.name);
    return;
  }
  topic.error.reset();
  for (const wire::DescribeConfigs::Entry& entry : result.entries) {
    if (entry.value) topic.config[entry.key] = *entry.value;
  }
}

// `Features` tells the planner if the cluster has no such request.
bool should_describe_configs(Client& client, BrokerId broker, WithConfigs with_configs) {
  return with_configs == WithConfigs::yes && client.supports(broker, wire::DescribeConfigs::api);
}

// Collects DescribeConfigs requests so that they can be sent together, and copies the results into
// the topic descriptions.
class TopicConfigRequests {
 public:
  // Splits `topics` evenly among `brokers`. `topics` must stay valid until `send` returns.
  void add(TopicDescriptions& topics, std::span<const BrokerId> brokers) {
    const size_t per_request =
        std::min(topics.size() / brokers.size() + 1, max_topics_per_config_request);
    size_t count = 0;
    for (auto& [name, topic] : topics) {
      if (topic.error) continue;
      if (count++ % per_request == 0) {
        requests_.emplace_back(brokers[requests_.size() % brokers.size()],
                               wire::DescribeTopicOverrides());
        destinations_.push_back(&topics);
      }
      requests_.back().second.resources.push_back({wire::ConfigResource::topic, name});
      // This error stays only if the response leaves the topic out.
      topic.error = Error{"the broker did not return its configs", "", ErrorCode::invalid_response};
    }
  }

  Result<void> send(Client& client) {
    const auto replies = client.send_each(requests_);
    for (size_t i = 0; i < replies.size(); ++i) {
      if (!replies[i]) return fail(replies[i].error());
      for (const auto& result : replies[i]->results) {
        if (TopicDescription* topic = find_in(*destinations_[i], result.name))
          set_overrides(result, *topic);
      }
    }
    return {};
  }

 private:
  BrokerRequests<wire::DescribeTopicOverrides> requests_;
  std::vector<TopicDescriptions*> destinations_;  // one for each request
};

using TopicsByBroker = std::map<BrokerId, TopicDescriptions>;

Result<TopicsByBroker> describe_on_each_broker(Client& client, std::span<const std::string> names,
                                               WithConfigs with_configs) {
  const auto brokers = client.reachable_brokers();
  if (!brokers) return fail(brokers.error());
  auto replies = client.send_to_all(*brokers, wire::Metadata::for_topics(names));

  TopicsByBroker by_broker;
  TopicConfigRequests config_requests;
  for (size_t i = 0; i < replies.size(); ++i) {
    if (!replies[i]) return fail(replies[i].error());
    const BrokerId broker = (*brokers)[i];
    if (replies[i]->cluster_id != client.cluster_id())
      return fail("the address of broker {} leads to another cluster", broker);
    by_broker[broker] = to_descriptions(std::move(*replies[i]));
    if (should_describe_configs(client, broker, with_configs))
      config_requests.add(by_broker[broker], std::array{broker});
  }
  if (auto sent = config_requests.send(client); !sent) return fail(sent.error());
  return by_broker;
}

// Null stands for a topic that does not exist.
bool same_description(const TopicDescription* a, const TopicDescription* b) {
  if (!a || !b) return a == b;
  const auto reason = [](const TopicDescription* topic) {
    return topic->error ? std::optional(topic->error->message) : std::nullopt;
  };
  return a->id == b->id && a->assignment == b->assignment && a->leaders == b->leaders &&
         a->in_sync == b->in_sync && a->config == b->config && reason(a) == reason(b);
}

// Moves out of `by_broker` the description that all brokers have. Returns nullopt if they agree
// that the topic does not exist.
std::optional<TopicDescription> extract_agreed(TopicsByBroker& by_broker, const std::string& name) {
  auto& [first_broker, first_topics] = *by_broker.begin();
  TopicDescription* first = find_in(first_topics, name);
  for (const auto& [broker, topics] : by_broker) {
    if (same_description(first, find_in(topics, name))) continue;
    return changing_topic(fmt::format("brokers {} and {} disagree about it", first_broker, broker));
  }
  if (!first) return std::nullopt;
  return std::move(*first);
}

}  // namespace

TopicDescriptions to_descriptions(wire::Metadata::Response metadata) {
  TopicDescriptions topics;
  for (wire::Metadata::Topic& topic : metadata.topics) {
    const int16_t code = topic.status.code;
    if (code == wire::code::unknown_topic_or_partition || code == wire::code::invalid_topic)
      continue;
    TopicDescription& description = topics[topic.name];
    description = to_description(std::move(topic));
  }
  return topics;
}

Result<TopicDescriptions> describe_all_topics(Client& client, const TopicFilter& wanted,
                                              WithConfigs with_configs) {
  const auto brokers = client.reachable_brokers();
  if (!brokers) return fail(brokers.error());
  auto metadata = client.send(brokers->front(), wire::Metadata());
  if (!metadata) return fail(metadata.error());
  TopicDescriptions topics = to_descriptions(std::move(*metadata));
  std::erase_if(topics, [&](const auto& topic) { return wanted && !wanted(topic.first); });
  TopicConfigRequests config_requests;
  if (should_describe_configs(client, brokers->front(), with_configs))
    config_requests.add(topics, *brokers);
  if (auto sent = config_requests.send(client); !sent) return fail(sent.error());
  return topics;
}

Result<TopicDescriptions> describe_topics(Client& client, std::span<const std::string> names,
                                          WithConfigs with_configs) {
  TopicDescriptions topics;
  std::vector<std::string> pending(names.begin(), names.end());
  std::ranges::sort(pending);
  pending.erase(std::unique(pending.begin(), pending.end()), pending.end());
  for (RetryTimer backoff(client.timeouts().retry); !pending.empty();) {
    auto by_broker = describe_on_each_broker(client, pending, with_configs);
    if (!by_broker) {
      if (!by_broker.error().is_retriable() || !backoff.wait()) return fail(by_broker.error());
      continue;
    }
    for (const std::string& name : std::exchange(pending, {})) {
      topics.erase(name);
      auto topic = extract_agreed(*by_broker, name);
      if (!topic) continue;
      if (topic->is_changing()) pending.push_back(name);
      topics[name] = std::move(*topic);
    }
    if (!pending.empty() && !backoff.wait()) break;
  }
  return topics;
}

Result<std::optional<TopicDescription>> describe_topic(Client& client, const std::string& name) {
  auto topics = describe_topics(client, std::array{name}, WithConfigs::no);
  if (!topics) return fail(topics.error());
  if (topics->empty()) return std::nullopt;
  return std::move(topics->begin()->second);
}

Result<std::set<std::string>> find_unlisted_configs(Client& client, const std::string& topic) {
  const auto brokers = client.reachable_brokers();
  if (!brokers) return fail(brokers.error());
  const auto reply =
      client.send(brokers->front(), wire::DescribeConfigs{{{wire::ConfigResource::topic, topic}}});
  if (!reply) return fail(reply.error());
  if (reply->results.empty()) return fail("the broker did not return its configs");
  const auto& result = reply->results.front();
  if (!result.status.ok()) return fail(result.status.error());
  std::set<std::string> unlisted;
  for (const catalogue::Definition& definition : catalogue::definitions()) {
    if (!definition.internal) unlisted.emplace(definition.key);
  }
  for (const auto& entry : result.entries) unlisted.erase(entry.key);
  return unlisted;
}

}  // namespace topickeeper::kafka
