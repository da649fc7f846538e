#include "kafka/admin/read/reader.h"

#include <algorithm>
#include <utility>

#include "base/backoff.h"
#include "base/lookup.h"
#include "cluster/expectation.h"
#include "kafka/wire/messages/configs.h"
#include "kafka/wire/messages/replicas.h"

namespace topickeeper::kafka {
namespace {

TopicHealth health_of(const TopicDescription& topic, size_t partitions) {
  TopicHealth health(partitions);
  for (size_t i = 0; i < std::min(partitions, topic.leaders.size()); ++i)
    health[i] = {topic.leaders[i], topic.in_sync[i]};
  return health;
}

void add_health(std::span<const std::string> names, const TopicDescriptions& described,
                State& state) {
  for (const std::string& name : names) {
    const TopicState* topic = find_in(state.topics, name);
    if (!topic) continue;
    const size_t partitions = topic->assignment.size();
    const TopicDescription* description = find_in(described, name);
    state.health[name] =
        description ? health_of(*description, partitions) : TopicHealth(partitions);
  }
}

TopicFields replicas_and_configs() { return {.config_keys = std::nullopt}; }

// The fields that show a write's result and, unless it was accepted, whether it may be made.
TopicFields fields_for(const SentWrite& sent) {
  if (const auto* create = std::get_if<CreateTopic>(sent.write))
    return {.config_keys = keys_of(create->config)};
  if (const auto* alter = std::get_if<AlterConfig>(sent.write)) {
    if (!sent.accepted) return {.replicas = false, .config_keys = std::nullopt};
    return {.replicas = false, .config_keys = transformed(alter->changes, &ConfigChange::key)};
  }
  return {.replicas = !sent.accepted || !std::holds_alternative<DeleteTopic>(*sent.write)};
}

struct ResourcesByType {
  explicit ResourcesByType(std::span<const ResourceKey> resources) {
    for (const ResourceKey& resource : std::set(resources.begin(), resources.end())) {
      if (resource.kind == ResourceKind::topic) topics.push_back(resource.name);
      if (resource.kind == ResourceKind::store_entry) store_entries.push_back(resource.name);
      if (is_entity(resource.kind)) entities.insert(resource);
    }
  }

  std::vector<std::string> topics;
  std::vector<std::string> store_entries;
  std::set<ResourceKey> entities;
};

}  // namespace

Result<void> AdminReader::refresh_reassignments() {
  return retrying(client_->timeouts().retry, [&] {
    return client_->refresh().and_then([&] { return reassignments_.refresh(*client_); });
  });
}

// Replica lists need a list of reassignments both before and after them; see `read_all_topics`.
Result<void> AdminReader::refresh_for(const TopicQueries& queries) {
  if (std::ranges::any_of(queries, [](const auto& query) { return query.second.replicas; }))
    return refresh_reassignments();
  if (!queries.empty()) return {};  // describing them refreshes the brokers
  return retrying(client_->timeouts().retry, [&] { return client_->refresh(); });
}

// A topic that still shows a finished move counts as changing.
Result<TopicDescriptions> AdminReader::read_topics_once(const TopicQueries& queries,
                                                        ZooKeeperConfigs source) {
  auto topics = compare_topics(*client_, queries, source);
  const auto shows_replicas = [&](const auto& topic) {
    return !topic.second.error && queries.at(topic.first).replicas;
  };
  if (!topics || std::ranges::none_of(*topics, shows_replicas)) return topics;
  if (auto refreshed = refresh_reassignments(); !refreshed) return fail(refreshed.error());
  for (auto& topic : *topics) {
    if (shows_replicas(topic) &&
        reassignments_.shows_finished_move(topic.first, topic.second.assignment))
      topic.second = changing_topic("the brokers still show a move that has ended");
  }
  return topics;
}

Result<TopicDescriptions> AdminReader::read_agreed_topics(TopicQueries queries) {
  return describe_until_agreed(*client_, std::move(queries), [&](const TopicQueries& left) {
    return read_topics_once(left, ZooKeeperConfigs::from_every_broker);
  });
}

// Lists reassignments both before and after the topics, to notice a move that ends in between.
Result<TopicDescriptions> AdminReader::read_all_topics(const ListingRequest& listing) {
  if (auto refreshed = refresh_reassignments(); !refreshed) return fail(refreshed.error());
  // A service without this request is still usable. Old Kafka has ZooKeeper instead.
  const ApiVersionRanges apis = client_->any_api_versions();
  const auto lacking = why_unsupported(apis, wire::DescribeConfigs::api);
  if (lacking && listing.with_configs && uses_zookeeper(apis)) return fail(*lacking);
  auto topics = retrying(client_->timeouts().retry, [&] {
    return describe_all_topics(*client_, listing.wanted,
                               listing.with_configs ? WithConfigs::yes : WithConfigs::no);
  });
  if (!topics) return topics;
  if (auto refreshed = refresh_reassignments(); !refreshed) return fail(refreshed.error());

  std::vector<std::string> changing;
  for (const auto& [name, topic] : *topics) {
    if (topic.is_changing() || reassignments_.shows_finished_move(name, topic.assignment))
      changing.push_back(name);
  }
  auto agreed = read_agreed_topics(queries_for(changing, replicas_and_configs()));
  if (!agreed) return agreed;
  for (const std::string& name : changing) topics->erase(name);
  topics->merge(*agreed);
  return topics;
}

// The list of configs changes only with an upgrade.
void AdminReader::learn_unlisted_configs(const std::string& readable_topic) {
  ApiVersionRanges apis = client_->any_api_versions();
  if (apis == unlisted_for_ || why_unsupported(apis, wire::DescribeConfigs::api)) return;
  if (auto unlisted = find_unlisted_configs(*client_, readable_topic)) {
    unlisted_configs_ = std::move(*unlisted);
    unlisted_for_ = std::move(apis);
  }
}

Features AdminReader::features_of(const ApiVersionRanges& apis,
                                  const TopicDescriptions& topics) const {
  Features features{.unlisted_configs = unlisted_configs_};
  if (!apis.empty()) features.missing = missing_features(apis);
  if (std::ranges::any_of(topics, [](const auto& topic) { return topic.second.hides_replicas; })) {
    for (const Feature feature : {Feature::replica_lists, Feature::reassignments})
      features.missing.emplace(feature, Error{"the cluster reports no replicas"});
  }
  return features;
}

State AdminReader::to_state(TopicDescriptions&& topics) {
  State state{.cluster_id = client_->cluster_id(), .brokers = client_->brokers()};
  state.principal = client_->principal();
  const ApiVersionRanges apis = client_->any_api_versions();
  state.capabilities = {.validates_configs = true,
                        .reads_lag = true,
                        .places_replicas = true,
                        .hides_topics = true,
                        .cancels_moves = client_->supports(client_->controller(),
                                                           wire::AlterPartitionReassignments::api),
                        .uses_zookeeper = uses_zookeeper(apis),
                        .moves_wait_only_for_new_replicas = is_at_least_4_3(apis),
                        .lists_health = true,
                        .features = features_of(apis, topics)};
  if (uses_zookeeper(apis)) state.release.at_most = infer_release(apis);
  for (auto& [name, description] : topics) {
    TopicState topic{.identity = {to_string(description.id)},
                     .assignment = std::move(description.assignment),
                     .config = std::move(description.config)};
    if (description.error) topic.unreadable = description.error->message;
    reassignments_.add_moves(name, topic);
    state.topics.emplace(name, std::move(topic));
  }
  return state;
}

Result<State> AdminReader::read_cluster() {
  auto topics = read_all_topics({});
  if (!topics) return fail(topics.error());
  if (auto read = store_.catch_up(); !read) return fail(read.error());
  const auto readable =
      std::ranges::find_if(*topics, [](const auto& topic) { return !topic.second.error; });
  if (readable != topics->end()) learn_unlisted_configs(readable->first);
  State state = to_state(std::move(*topics));
  state.store_entries = store_.entries();
  if (store_.denied()) state.store_denied = store_.denied()->message;
  return state;
}

Result<State> AdminReader::read_listing(const ListingRequest& listing) {
  auto topics = read_all_topics(listing);
  if (!topics) return fail(topics.error());
  ByName<TopicHealth> health;
  for (const auto& [name, topic] : *topics)
    health[name] = health_of(topic, topic.assignment.size());
  State state = to_state(std::move(*topics));
  state.health = std::move(health);
  return state;
}

Result<State> AdminReader::read_resources(std::span<const ResourceKey> resources) {
  const ResourcesByType wanted(resources);
  TopicQueries queries = queries_for(wanted.topics, replicas_and_configs());
  auto topics =
      refresh_for(queries).and_then([&] { return read_agreed_topics(std::move(queries)); });
  if (!topics) return fail(topics.error());
  State state = to_state(std::move(*topics));
  client_->await_agreement([&] {
    state.configs.clear();
    return read_entities(*client_, wanted.entities, state);
  });
  if (auto read = read_store_entries(wanted.store_entries, state); !read) return fail(read.error());
  return state;
}

Result<WriteResults> AdminReader::read_results(std::span<const SentWrite> writes) {
  client_->take_unreached();
  return read_for_writes(writes).map([&](AdminState read) {
    WriteResults results{std::move(read.state)};
    if (const auto unreached = client_->take_unreached()) results.unreached = unreached->message;
    return results;
  });
}

Result<AdminState> AdminReader::read_for_writes(std::span<const SentWrite> writes) {
  std::vector<ResourceKey> resources;
  TopicQueries queries;
  for (const SentWrite& sent : writes) {
    add_resources_to_check(*sent.write, resources);
    const ResourceKey resource = resource_of(*sent.write);
    if (resource.kind != ResourceKind::topic) continue;
    const auto [query, is_first] = queries.emplace(resource.name, fields_for(sent));
    if (!is_first) query->second = replicas_and_configs();
  }
  auto topics = refresh_for(queries).and_then(
      [&] { return read_topics_once(queries, ZooKeeperConfigs::from_one_broker); });
  if (!topics) return fail(topics.error());

  AdminState result;
  const std::string* configured = nullptr;
  for (const auto& [name, topic] : *topics) {
    result.topic_ids[name] = topic.id;
    if (topic.error) result.topic_errors[name] = *topic.error;
    if (!topic.error && queries.at(name).has_configs()) configured = &name;
  }
  // A plan for an empty cluster had no topic to learn them from.
  if (configured) learn_unlisted_configs(*configured);
  ByName<TopicHealth> health;
  for (const SentWrite& sent : writes) {
    const std::string name = resource_of(*sent.write).name;
    if (const TopicDescription* topic = sent.with_health ? find_in(*topics, name) : nullptr)
      health[name] = health_of(*topic, topic->assignment.size());
  }
  State& state = result.state = to_state(std::move(*topics));
  state.health = std::move(health);
  const ResourcesByType wanted(resources);
  read_entities(*client_, wanted.entities, state);
  if (auto read = read_store_entries(wanted.store_entries, state); !read) return fail(read.error());
  return result;
}

// A name that ends in '/' selects every entry with that prefix.
Result<void> AdminReader::read_store_entries(const std::vector<std::string>& names, State& state) {
  if (names.empty()) return {};
  if (auto read = store_.catch_up(); !read) return read;
  if (store_.denied()) state.store_denied = store_.denied()->message;
  const ByName<std::string>& all = store_.entries();
  for (const std::string& name : names) {
    for (auto it = all.lower_bound(name); it != all.end(); ++it) {
      if (name.ends_with('/') ? !it->first.starts_with(name) : it->first != name) break;
      state.store_entries.insert(*it);
    }
  }
  return {};
}

Result<void> AdminReader::read_health(std::span<const std::string> names, State& state) {
  return describe_topics(*client_, names, {}).map([&](const auto& described) {
    add_health(names, described, state);
  });
}

Result<void> AdminReader::read_recent_health(std::span<const std::string> names, State& state) {
  return describe_all_topics(*client_, {}, WithConfigs::no).map([&](const auto& described) {
    add_health(names, described, state);
  });
}

}  // namespace topickeeper::kafka
