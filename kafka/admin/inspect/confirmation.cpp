#include "kafka/admin/inspect/confirmation.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>

#include "base/lookup.h"
#include "cluster/resources/entities.h"
#include "kafka/admin/read/entities.h"
#include "kafka/admin/read/topics.h"

namespace topickeeper::kafka {
namespace {

// Requests are kept small, because a broker reads each topic's configs from ZooKeeper to answer.
constexpr size_t max_topics_per_confirmation = 500;

enum class ConfirmationQuery { partitions, topic_config, broker_config, entity };

std::optional<ConfirmationQuery> query_for(const Write& write) {
  if (std::holds_alternative<CreateTopic>(write) || std::holds_alternative<AddPartitions>(write) ||
      std::holds_alternative<DeleteTopic>(write)) {
    return ConfirmationQuery::partitions;
  }
  const auto* alter = std::get_if<AlterConfig>(&write);
  if (!alter || std::ranges::all_of(alter->changes, &ConfigChange::is_unchanged))
    return std::nullopt;
  if (alter->resource.kind == ResourceKind::topic) return ConfirmationQuery::topic_config;
  if (alter->resource.kind == ResourceKind::broker) return ConfirmationQuery::broker_config;
  return ConfirmationQuery::entity;
}

// The reason completes a sentence that starts with "broker 1 ".
Confirmation confirm_partitions(const Write& write, const TopicState* stored,
                                const TopicDescription* description) {
  using enum Confirmation::Kind;
  if (description && description->error && !description->is_changing())
    return {unavailable, "does not describe it: " + description->error->message};
  if (std::holds_alternative<DeleteTopic>(write)) {
    const bool recreated = stored && !stored->deleting;
    return description && !recreated ? Confirmation{pending, "still lists it"} : Confirmation();
  }
  if (!stored) return {pending, "cannot serve it, since it no longer exists"};
  if (!description || description->is_changing() ||
      same_topic(stored->identity, {to_string(description->id)}) == false)
    return {pending, "does not serve it yet"};
  const auto* added = std::get_if<AddPartitions>(&write);
  for (size_t i = added ? added->existing.size() : 0; i < stored->assignment.size(); ++i) {
    if (i >= description->leaders.size() || description->leaders[i] == no_leader)
      return {pending, fmt::format("knows no leader of partition {} yet", i)};
  }
  return {};
}

class WriteConfirmer {
 public:
  using Indexes = std::span<const size_t>;  // into `writes_`, all with the same query and kind

  WriteConfirmer(Client& client, std::span<const Write* const> writes, const State& stored,
                 std::vector<Confirmation>& confirmations)
      : client_(client), writes_(writes), stored_(stored), confirmations_(confirmations) {}

  void confirm(ConfirmationQuery query, Indexes indexes) {
    if (query == ConfirmationQuery::entity) return check_entities(indexes);
    if (query == ConfirmationQuery::broker_config) return check_broker_configs(indexes);
    while (!indexes.empty()) {
      const Indexes part = indexes.first(std::min(indexes.size(), max_topics_per_confirmation));
      query == ConfirmationQuery::partitions ? check_partitions(part) : check_topic_configs(part);
      indexes = indexes.subspan(part.size());
    }
  }

 private:
  using enum Confirmation::Kind;

  std::string name_at(size_t index) const { return resource_of(*writes_[index]).name; }
  bool is_default_broker(size_t index) const {
    return resource_of(*writes_[index]) == default_broker_key();
  }

  void check_partitions(Indexes indexes) {
    const auto names = transformed(indexes, [&](size_t i) { return name_at(i); });
    auto replies = client_.send_to_all(brokers_, wire::Metadata::for_topics(names));
    for (size_t b = 0; b < replies.size(); ++b) {
      if (replies[b] && replies[b]->cluster_id != client_.cluster_id())
        replies[b] = fail("the address of broker {} leads to another cluster", brokers_[b]);
      if (!check_reply(replies[b], indexes)) continue;
      const TopicDescriptions descriptions = to_descriptions(std::move(*replies[b]));
      const auto apis = client_.api_versions_of(brokers_[b]);
      const bool hides_denials = apis && infer_release(*apis) < KafkaVersion{1, 0};
      for (const size_t i : indexes) {
        const std::string name = name_at(i);
        const TopicDescription* description = find_in(descriptions, name);
        report(
            i, brokers_[b],
            !description && hides_denials
                ? Confirmation{unavailable, "is too old to tell a missing topic from a denied one"}
                : confirm_partitions(*writes_[i], find_in(stored_.topics, name), description));
      }
    }
  }

  void check_topic_configs(Indexes indexes) {
    wire::DescribeConfigs request;
    ByName<size_t> index_of;
    for (const size_t i : indexes) {
      auto keys = transformed(std::get<AlterConfig>(*writes_[i]).changes, &ConfigChange::key);
      request.resources.push_back({wire::ConfigResource::topic, name_at(i), std::move(keys)});
      index_of[name_at(i)] = i;
    }
    const auto replies = client_.send_to_all(brokers_, request);
    for (size_t b = 0; b < replies.size(); ++b) {
      if (!check_reply(replies[b], indexes)) continue;
      ByName<size_t> missing = index_of;
      for (const auto& result : replies[b]->results) {
        if (const auto asked = missing.extract(result.name))
          check_configs(asked.mapped(), brokers_[b], wire::ConfigSource::dynamic_topic, result);
      }
      for (const auto& [name, i] : missing) report(i, brokers_[b], {unavailable, "left it out"});
    }
  }

  void check_broker_configs(Indexes indexes) {
    BrokerRequests<wire::DescribeConfigs> requests;
    std::vector<std::vector<size_t>> writes_by_request;
    for (const BrokerId id : brokers_) {
      std::vector<size_t> for_broker;
      std::ranges::copy_if(indexes, std::back_inserter(for_broker), [&](size_t i) {
        return is_default_broker(i) || name_at(i) == std::to_string(id);
      });
      if (for_broker.empty()) continue;
      requests.emplace_back(id, broker_config_request(broker_key(id)));
      writes_by_request.push_back(std::move(for_broker));
    }
    for (const size_t i : indexes) {
      const auto is_asked = [&](const auto& for_broker) { return contains(for_broker, i); };
      if (std::ranges::none_of(writes_by_request, is_asked))
        report(i, {unavailable, fmt::format("broker {} is down", name_at(i))});
    }
    auto replies = client_.send_each(requests);
    for (size_t b = 0; b < replies.size(); ++b) {
      if (replies[b] && replies[b]->results.empty())
        replies[b] = fail("broker {} did not return its configs", requests[b].first);
      if (!check_reply(replies[b], writes_by_request[b])) continue;
      for (const size_t i : writes_by_request[b]) {
        check_configs(i, requests[b].first,
                      is_default_broker(i) ? wire::ConfigSource::dynamic_default_broker
                                           : wire::ConfigSource::dynamic_broker,
                      replies[b]->results.front());
      }
    }
  }

  void check_entities(Indexes indexes) {
    const ResourceKind kind = resource_of(*writes_[indexes.front()]).kind;
    const auto descriptions = find_handler(kind)->describe(client_, brokers_);
    for (size_t b = 0; b < descriptions.size(); ++b) {
      if (!check_reply(descriptions[b], indexes)) continue;
      for (const size_t i : indexes) {
        const ConfigMap config =
            value_in(*descriptions[b], resource_of(*writes_[i])).value_or(ConfigMap());
        for (const ConfigChange& change : stored_changes(i)) {
          if (value_in(config, change.key) != change.to)
            report(i, brokers_[b], {pending, "does not show it yet"});
        }
      }
    }
  }

  void check_configs(size_t index, BrokerId broker, wire::ConfigSource source,
                     const wire::DescribeConfigs::ResourceResult& result) {
    if (!result.status.ok()) {
      const std::string resource =
          source == wire::ConfigSource::dynamic_topic ? "topic " + result.name : "the cluster";
      const Error error = result.status.error("DescribeConfigs on " + resource);
      // Brokers before 1.0 report a denied topic as missing, but they do not support this request,
      // so a retriable error cannot be a hidden denial.
      return report(
          index, broker,
          {error.is_retriable() ? pending : unavailable, "does not describe it: " + error.message});
    }
    for (const ConfigChange& change : stored_changes(index))
      report(index, broker, confirm_config(change, source, result));
  }

  // The write's changes, with each target value replaced by the value that is stored now.
  std::vector<ConfigChange> stored_changes(size_t index) {
    const auto& alter = std::get<AlterConfig>(*writes_[index]);
    const auto config = stored_.config_of(alter.resource);
    if (!config) {
      report(index, {unavailable, config.error().message});
      return {};
    }
    std::vector<ConfigChange> changes = alter.changes;
    for (ConfigChange& change : changes) change.to = value_in(*config, change.key);
    std::erase_if(changes, std::mem_fn(&ConfigChange::is_unchanged));
    return changes;
  }

  // If the request failed, reports that for each of `indexes` and returns false.
  template <typename T>
  bool check_reply(const Result<T>& reply, Indexes indexes) {
    if (reply) return true;
    for (const size_t i : indexes)
      report(i, {Confirmation::Kind::unavailable, reply.error().message});
    return false;
  }

  void report(size_t index, BrokerId broker, const Confirmation& confirmation) {
    if (confirmation.kind != confirmed)
      report(index, {confirmation.kind, fmt::format("broker {} {}", broker, confirmation.reason)});
  }

  // Keeps the worst answer: `pending` over `unavailable`, and either over `confirmed`.
  void report(size_t index, Confirmation confirmation) {
    Confirmation& kept = confirmations_[index];
    if (kept.kind == confirmed || (kept.kind == unavailable && confirmation.kind == pending))
      kept = std::move(confirmation);
  }

  Client& client_;
  std::span<const Write* const> writes_;
  const State& stored_;
  std::vector<Confirmation>& confirmations_;
  std::vector<BrokerId> brokers_ = keys_of(stored_.brokers);
};

}  // namespace

std::vector<Confirmation> confirm_writes(const std::function<Result<Client*>()>& connect,
                                         std::span<const Write* const> writes,
                                         const State& stored) {
  std::vector<Confirmation> confirmations(writes.size());
  std::map<std::pair<ConfirmationQuery, ResourceKind>, std::vector<size_t>> by_query;
  for (size_t i = 0; i < writes.size(); ++i) {
    if (const auto query = query_for(*writes[i]))
      by_query[{*query, resource_of(*writes[i]).kind}].push_back(i);
  }
  if (by_query.empty()) return confirmations;
  const auto client = connect();
  for (const auto& [query, indexes] : by_query) {
    if (client) {
      WriteConfirmer(**client, writes, stored, confirmations).confirm(query.first, indexes);
      continue;
    }
    for (const size_t i : indexes)
      confirmations[i] = {Confirmation::Kind::unavailable, client.error().message};
  }
  return confirmations;
}

}  // namespace topickeeper::kafka
