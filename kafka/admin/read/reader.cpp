#include "kafka/admin/read/reader.h"

#include <algorithm>
#include <utility>

#include "base/backoff.h"
#include "base/lookup.h"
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

}  // namespace

Result<void> AdminReader::refresh_reassignments() {
  return retrying(client_->timeouts().retry, [&] {
    return client_->refresh().and_then([&] { return reassignments_.refresh(*client_); });
  });
}

// Replaces the named topics in `topics`. A topic that still shows a finished move is read again.
Result<void> AdminReader::read_named_topics(std::vector<std::string> names,
                                            TopicDescriptions& topics) {
  for (RetryTimer backoff(client_->timeouts().retry); !names.empty();) {
    auto described = describe_topics(*client_, names, WithConfigs::yes);
    if (!described) return fail(described.error());
    if (auto refreshed = refresh_reassignments(); !refreshed) return refreshed;
    for (const std::string& name : std::exchange(names, {})) {
      topics.erase(name);
      TopicDescription* topic = find_in(*described, name);
      if (!topic) continue;
      if (reassignments_.shows_finished_move(name, topic->assignment)) names.push_back(name);
      topics[name] = std::move(*topic);
    }
    if (!names.empty() && !backoff.wait()) break;
  }
  return {};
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
  if (auto read = read_named_topics(std::move(changing), *topics); !read) return fail(read.error());
  return topics;
}

Features AdminReader::features_of(const ApiVersionRanges& apis, const TopicDescriptions& topics) {
  const auto readable =
      std::ranges::find_if(topics, [](const auto& topic) { return !topic.second.error; });
  // The list of configs changes only with an upgrade.
  if (apis != unlisted_for_ && readable != topics.end()) {
    if (auto unlisted = find_unlisted_configs(*client_, readable->first)) {
      unlisted_configs_ = std::move(*unlisted);
      unlisted_for_ = apis;
    }
  }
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
  return read_for_write(resources).map([](AdminState read) { return std::move(read.state); });
}

Result<AdminState> AdminReader::read_for_write(std::span<const ResourceKey> resources) {
  std::vector<std::string> topic_names;
  std::vector<std::string> entry_names;
  std::set<ResourceKey> entities;
  for (const ResourceKey& resource : std::set(resources.begin(), resources.end())) {
    if (resource.kind == ResourceKind::topic) topic_names.push_back(resource.name);
    if (resource.kind == ResourceKind::store_entry) entry_names.push_back(resource.name);
    if (is_entity(resource.kind)) entities.insert(resource);
  }
  TopicDescriptions topics;
  Result<void> read = topic_names.empty()
                          ? retrying(client_->timeouts().retry, [&] { return client_->refresh(); })
                          : refresh_reassignments();
  if (read) read = read_named_topics(std::move(topic_names), topics);
  if (!read) return fail(read.error());

  AdminState result;
  for (const auto& [name, topic] : topics) {
    result.topic_ids[name] = topic.id;
    if (topic.error) result.topic_errors[name] = *topic.error;
  }
  result.state = to_state(std::move(topics));
  read_entities(*client_, entities, result.state);
  if (read = read_store_entries(entry_names, result.state); !read) return fail(read.error());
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
  return describe_topics(*client_, names, WithConfigs::no).map([&](const auto& described) {
    add_health(names, described, state);
  });
}

Result<void> AdminReader::read_recent_health(std::span<const std::string> names, State& state) {
  return describe_all_topics(*client_, {}, WithConfigs::no).map([&](const auto& described) {
    add_health(names, described, state);
  });
}

}  // namespace topickeeper::kafka
