#include "kafka/admin/read/reader.h"

#include <set>

#include "base/backoff.h"
#include "base/lookup.h"
#include "kafka/admin/read/entities.h"
#include "kafka/wire/messages/replicas.h"

namespace topickeeper::kafka {
namespace {

TopicHealth health_of(const TopicDescription& view, size_t partitions) {
  TopicHealth health(partitions);
  for (size_t i = 0; i < std::min(partitions, view.leaders.size()); ++i) {
    health[i] = {view.leaders[i], view.in_sync[i]};
  }
  return health;
}

bool brokers_use_zookeeper(Client& client) {
  // There is a connection to the controller already, unless it cannot be reached.
  if (const auto apis = client.apis_of(client.controller())) return uses_zookeeper(*apis);
  for (const auto& [id, broker] : client.brokers()) {
    if (const auto apis = client.apis_of(id)) return uses_zookeeper(*apis);
  }
  return false;
}

}  // namespace

Result<void> AdminReader::list_moves() {
  return retrying(client_->patience().overall, [&] {
    const auto refreshed = client_->refresh();
    return refreshed ? moves_.list(*client_) : refreshed;
  });
}

// Reads the named topics into `views`, again for as long as they lag behind the list of moves.
Result<void> AdminReader::settle(std::vector<std::string> names, TopicDescriptions& views) {
  for (Backoff backoff(client_->patience().overall); !names.empty();) {
    auto agreed = view_agreed_topics(*client_, names, Configs::with);
    if (!agreed) return fail(agreed.error());
    if (auto listed = list_moves(); !listed) return listed;
    for (const std::string& name : std::exchange(names, {})) {
      views.erase(name);
      TopicDescription* view = find_in(*agreed, name);
      if (!view) continue;
      if (moves_.lags(name, view->assignment)) names.push_back(name);
      views[name] = std::move(*view);
    }
    if (!names.empty() && !backoff.wait()) break;
  }
  return {};
}

State AdminReader::state_of(TopicDescriptions&& views) {
  const auto supports = [&](const wire::Api& api) {
    return client_->supports(client_->controller(), api);
  };
  State state{.cluster_id = client_->cluster_id(), .brokers = client_->brokers()};
  state.principal = client_->principal();
  state.capabilities = {.validates_configs = true,
                        .reads_lag = true,
                        .places_replicas = true,
                        .hides_topics = true,
                        .cancels_moves = supports(wire::AlterPartitionReassignments::api),
                        .uses_zookeeper = brokers_use_zookeeper(*client_)};
  for (auto& [name, view] : views) {
    TopicState topic{.identity = {to_string(view.id)},
                     .assignment = std::move(view.assignment),
                     .config = std::move(view.config),
                     .unreadable = std::move(view.unreadable)};
    moves_.add_moves(name, topic);
    state.topics.emplace_hint(state.topics.end(), name, std::move(topic));
  }
  return state;
}

// Moves are listed before the topics as well as after, so that one that ends between is noticed.
Result<TopicDescriptions> AdminReader::view_topics(const ListingRequest& listing) {
  if (auto listed = list_moves(); !listed) return fail(listed.error());
  auto views = retrying(client_->patience().overall, [&] {
    return view_all_topics(*client_, listing.wanted,
                           listing.with_configs ? Configs::with : Configs::without);
  });
  if (!views) return fail(views.error());
  if (auto listed = list_moves(); !listed) return fail(listed.error());

  std::vector<std::string> changing;
  for (const auto& [name, view] : *views) {
    if (view.unsettled || moves_.lags(name, view.assignment)) changing.push_back(name);
  }
  if (auto settled = settle(changing, *views); !settled) return fail(settled.error());
  return views;
}

Result<State> AdminReader::read_cluster() {
  auto views = view_topics({});
  if (!views) return fail(views.error());
  if (auto read = store_.catch_up(); !read) return fail(read.error());
  State state = state_of(std::move(*views));
  state.store_entries = store_.store_entries();
  state.store_denied = store_.denied();
  return state;
}

Result<State> AdminReader::read_listing(const ListingRequest& listing) {
  auto views = view_topics(listing);
  if (!views) return fail(views.error());
  ByName<TopicHealth> health;
  for (const auto& [name, view] : *views)
    health.emplace_hint(health.end(), name, health_of(view, view.assignment.size()));
  State state = state_of(std::move(*views));
  state.health = std::move(health);
  return state;
}

Result<State> AdminReader::read_resources(std::span<const ResourceKey> resources) {
  TopicDescriptions views;
  return read_resources(resources, views);
}

Result<State> AdminReader::read_resources(std::span<const ResourceKey> resources,
                                          TopicDescriptions& views) {
  std::vector<std::string> topics;
  std::vector<std::string> records;
  std::set<ResourceKey> entities;
  for (const ResourceKey& resource : std::set(resources.begin(), resources.end())) {
    switch (resource.kind) {
      case ResourceKind::topic:
        topics.push_back(resource.name);
        break;
      case ResourceKind::store_entry:
        records.push_back(resource.name);
        break;
      case ResourceKind::broker:
      case ResourceKind::quota:
      case ResourceKind::acl:
        entities.insert(resource);
        break;
    }
  }
  Result<void> read =
      topics.empty() ? retrying(client_->patience().overall, [&] { return client_->refresh(); })
                     : list_moves();
  if (read) read = settle(topics, views);
  if (!read) return fail(read.error());
  State state = state_of(TopicDescriptions(views));
  view_entities(*client_, entities, state);
  if (read = read_records(records, state); !read) return fail(read.error());
  return state;
}

Result<void> AdminReader::read_records(const std::vector<std::string>& names, State& state) {
  if (names.empty()) return {};
  if (auto read = store_.catch_up(); !read) return read;
  state.store_denied = store_.denied();
  const ByName<std::string>& all = store_.store_entries();
  for (const std::string& name : names) {
    for (auto it = all.lower_bound(name); it != all.end(); ++it) {
      if (name.ends_with('/') ? !it->first.starts_with(name) : it->first != name) break;
      state.store_entries.insert(*it);
    }
  }
  return {};
}

Result<void> AdminReader::read_health(std::span<const std::string> names, State& state) {
  const auto views = view_agreed_topics(*client_, names, Configs::without);
  if (!views) return fail(views.error());
  for (const std::string& name : names) {
    const TopicState* topic = find_in(state.topics, name);
    if (!topic) continue;
    const TopicDescription* view = find_in(*views, name);
    state.health[name] =
        view ? health_of(*view, topic->assignment.size()) : TopicHealth(topic->assignment.size());
  }
  return {};
}

}  // namespace topickeeper::kafka
