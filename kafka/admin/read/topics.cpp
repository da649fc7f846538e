#include "kafka/admin/read/topics.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <utility>

#include "base/backoff.h"
#include "base/lookup.h"
#include "cluster/config/definitions.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {
namespace {

constexpr size_t max_topics_per_config_request = 1000;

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
bool can_describe_configs(Client& client, BrokerId broker) {
  return client.supports(broker, wire::DescribeConfigs::api);
}

// Collects DescribeConfigs requests so that they can be sent together, and copies the results into
// the topic descriptions.
class TopicConfigRequests {
 public:
  // Splits `topics` evenly among `brokers`. `topics` must stay valid until `send` returns.
  // Without `queries`, every override of every topic is asked for.
  void add(TopicDescriptions& topics, std::span<const BrokerId> brokers,
           const TopicQueries* queries = nullptr) {
    const size_t per_request =
        std::min(topics.size() / brokers.size() + 1, max_topics_per_config_request);
    size_t count = 0;
    for (auto& [name, topic] : topics) {
      const TopicFields* fields = queries ? &queries->at(name) : nullptr;
      if (topic.error || (fields && !fields->has_configs())) continue;
      if (count++ % per_request == 0) {
        requests_.emplace_back(brokers[requests_.size() % brokers.size()],
                               wire::DescribeTopicOverrides());
        destinations_.push_back(&topics);
      }
      requests_.back().second.resources.push_back(
          {wire::ConfigResource::topic, name, fields ? fields->config_keys : std::nullopt});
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

Result<TopicsByBroker> describe_on_each_broker(Client& client, std::span<const BrokerId> brokers,
                                               const TopicQueries& queries) {
  auto replies = client.send_to_all(brokers, wire::Metadata::for_topics(keys_of(queries)));
  TopicsByBroker by_broker;
  for (size_t i = 0; i < replies.size(); ++i) {
    if (!replies[i]) return fail(replies[i].error());
    if (replies[i]->cluster_id != client.cluster_id())
      return fail("the address of broker {} leads to another cluster", brokers[i]);
    TopicDescriptions& topics = by_broker[brokers[i]] = to_descriptions(std::move(*replies[i]));
    // Old brokers describe every topic.
    std::erase_if(topics, [&](const auto& topic) { return !queries.contains(topic.first); });
  }
  return by_broker;
}

// Null stands for a topic that does not exist. Only the configs in `fields` have been read.
bool same_fields(const TopicDescription* a, const TopicDescription* b, const TopicFields& fields) {
  if (!a || !b) return a == b;
  const auto reason = [](const TopicDescription* topic) {
    return topic->error ? std::optional(topic->error->message) : std::nullopt;
  };
  // Leaders that stand in for the replicas change as leaders do.
  const bool same_replicas = a->hides_replicas ? a->assignment.size() == b->assignment.size()
                                               : a->assignment == b->assignment;
  return a->id == b->id && reason(a) == reason(b) && a->config == b->config &&
         (!fields.replicas || same_replicas) && (!fields.leaders || a->leaders == b->leaders);
}

// Keeps the worse of the two views of each partition.
void merge_health(TopicDescription& kept, const TopicDescription& other) {
  for (size_t i = 0; i < std::min(kept.leaders.size(), other.leaders.size()); ++i) {
    if (other.leaders[i] == no_leader || kept.leaders[i] == kept.assignment[i].front())
      kept.leaders[i] = other.leaders[i];
    std::erase_if(kept.in_sync[i], [&](BrokerId id) { return !contains(other.in_sync[i], id); });
  }
}

// Moves out of `by_broker` the description that all brokers have. Returns nullopt if they agree
// that the topic does not exist.
std::optional<TopicDescription> extract_agreed(TopicsByBroker& by_broker, const std::string& name,
                                               const TopicFields& fields) {
  auto& [first_broker, first_topics] = *by_broker.begin();
  TopicDescription* first = find_in(first_topics, name);
  for (const auto& [broker, topics] : by_broker | std::views::drop(1)) {
    const TopicDescription* other = find_in(topics, name);
    if (!same_fields(first, other, fields))
      return changing_topic(
          fmt::format("brokers {} and {} disagree about it", first_broker, broker));
    if (first) merge_health(*first, *other);
  }
  if (!first) return std::nullopt;
  return std::move(*first);
}

Result<TopicDescriptions> try_compare_topics(Client& client, const TopicQueries& queries,
                                             ZooKeeperConfigs source) {
  const auto brokers = client.reachable_brokers();
  if (!brokers) return fail(brokers.error());
  auto by_broker = describe_on_each_broker(client, *brokers, queries);
  if (!by_broker) return fail(by_broker.error());

  const auto reads_zookeeper = [&](BrokerId id) {
    return client.api_versions_of(id).map(uses_zookeeper).value_or(false) &&
           can_describe_configs(client, id);
  };
  const bool asks_one_broker =
      source == ZooKeeperConfigs::from_one_broker && std::ranges::all_of(*brokers, reads_zookeeper);
  TopicConfigRequests to_compare;
  for (auto& [broker, topics] : *by_broker) {
    if (!asks_one_broker && can_describe_configs(client, broker))
      to_compare.add(topics, std::array{broker}, &queries);
  }
  if (auto sent = to_compare.send(client); !sent) return fail(sent.error());

  TopicDescriptions agreed;
  for (const auto& [name, fields] : queries) {
    if (auto topic = extract_agreed(*by_broker, name, fields)) agreed[name] = std::move(*topic);
  }
  TopicConfigRequests shared;
  if (asks_one_broker) shared.add(agreed, *brokers, &queries);
  return shared.send(client).map([&] { return std::move(agreed); });
}

}  // namespace

TopicDescription changing_topic(std::string reason) {
  return {.error = Error{std::move(reason), "", ErrorCode::unavailable}};
}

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
  if (with_configs == WithConfigs::yes && can_describe_configs(client, brokers->front()))
    config_requests.add(topics, *brokers);
  if (auto sent = config_requests.send(client); !sent) return fail(sent.error());
  return topics;
}

TopicQueries queries_for(std::span<const std::string> names, const TopicFields& fields) {
  TopicQueries queries;
  for (const std::string& name : names) queries.emplace(name, fields);
  return queries;
}

Result<TopicDescriptions> compare_topics(Client& client, const TopicQueries& queries,
                                         ZooKeeperConfigs source) {
  if (queries.empty()) return TopicDescriptions();
  return retrying(client.timeouts().retry,
                  [&] { return try_compare_topics(client, queries, source); });
}

Result<TopicDescriptions> describe_until_agreed(
    Client& client, TopicQueries queries,
    const std::function<Result<TopicDescriptions>(const TopicQueries&)>& describe) {
  Result<TopicDescriptions> topics;
  client.await_agreement([&] {
    auto described = describe(queries);
    if (!described) {
      topics = std::move(described);
      return true;
    }
    for (const auto& [name, fields] : queries) topics->erase(name);
    topics->merge(*described);
    std::erase_if(queries, [&](const auto& query) {
      const TopicDescription* topic = find_in(*topics, query.first);
      return !topic || !topic->is_changing();
    });
    return queries.empty();
  });
  return topics;
}

Result<TopicDescriptions> describe_topics(Client& client, std::span<const std::string> names,
                                          const TopicFields& fields) {
  return describe_until_agreed(
      client, queries_for(names, fields),
      [&](const TopicQueries& queries) { return compare_topics(client, queries); });
}

Result<std::optional<TopicDescription>> describe_topic(Client& client, const std::string& name) {
  auto topics = describe_topics(client, std::array{name});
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
