#include "kafka/admin/inspect/confirmation.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/resources/entities.h"
#include "kafka/admin/inspect/config_confirmation.h"
#include "kafka/admin/read/entities.h"
#include "kafka/admin/read/topics.h"

namespace topickeeper::kafka {
namespace {

// A broker reads each topic's configs from ZooKeeper while we wait.
constexpr size_t most_confirmed_per_request = 500;

// What the brokers are asked about a write.
enum class Subject { partitions, topic_config, broker_config, quota, acl };

std::optional<Subject> subject_of(const Write& write) {
  if (std::holds_alternative<CreateTopic>(write) || std::holds_alternative<AddPartitions>(write) ||
      std::holds_alternative<DeleteTopic>(write)) {
    return Subject::partitions;
  }
  const auto* alter = std::get_if<AlterConfig>(&write);
  if (!alter || std::ranges::all_of(alter->changes, &ConfigChange::is_unchanged))
    return std::nullopt;
  if (alter->resource.kind == ResourceKind::topic) return Subject::topic_config;
  if (alter->resource.kind == ResourceKind::broker) return Subject::broker_config;
  return alter->resource.kind == ResourceKind::quota ? Subject::quota : Subject::acl;
}

// The reason reads on from "broker 1 ".
Confirmation confirm_partitions(const Write& write, const TopicState* stored,
                                const TopicDescription* view) {
  using enum Confirmation::Kind;
  if (view && !view->unreadable.empty() && !view->unsettled)
    return {unavailable, "does not describe it: " + view->unreadable};
  if (std::holds_alternative<DeleteTopic>(write)) {
    const bool created_again = stored && !stored->deleting;
    return view && !created_again ? Confirmation{pending, "still lists it"} : Confirmation();
  }
  if (!stored) return {pending, "cannot serve it, since it no longer exists"};
  if (!view || view->unsettled || same_topic(stored->identity, {to_string(view->id)}) == false)
    return {pending, "does not serve it yet"};
  const auto* added = std::get_if<AddPartitions>(&write);
  for (size_t i = added ? added->existing.size() : 0; i < stored->assignment.size(); ++i) {
    if (i >= view->leaders.size() || view->leaders[i] == no_leader)
      return {pending, fmt::format("knows no leader of partition {} yet", i)};
  }
  return {};
}

class WriteConfirmer {
 public:
  using Positions = std::span<const size_t>;  // in `writes_`, all of one subject

  WriteConfirmer(Client& client, std::span<const Write* const> writes, const State& stored,
                 std::vector<Confirmation>& answers)
      : client_(client), writes_(writes), stored_(stored), answers_(answers) {
    for (const auto& [id, broker] : stored.brokers) brokers_.push_back(id);
  }

  void ask(Subject subject, Positions positions) {
    if (subject == Subject::quota) return ask_entities(ResourceKind::quota, positions);
    if (subject == Subject::acl) return ask_entities(ResourceKind::acl, positions);
    if (subject == Subject::broker_config) return ask_broker_configs(positions);
    while (!positions.empty()) {
      const Positions part =
          positions.first(std::min(positions.size(), most_confirmed_per_request));
      subject == Subject::partitions ? ask_partitions(part) : ask_topic_configs(part);
      positions = positions.subspan(part.size());
    }
  }

 private:
  using enum Confirmation::Kind;

  std::string name_at(size_t position) const { return resource_of(*writes_[position]).name; }

  void ask_partitions(Positions positions) {
    wire::Metadata request;
    request.topics.emplace();
    for (const size_t i : positions) request.topics->push_back({name_at(i)});
    auto replies = client_.ask_all(brokers_, request);
    for (size_t b = 0; b < replies.size(); ++b) {
      if (replies[b] && replies[b]->cluster_id != client_.cluster_id())
        replies[b] = fail("the address of broker {} leads to another cluster", brokers_[b]);
      if (!answered(replies[b], positions)) continue;
      const TopicDescriptions views = views_of(*replies[b]);
      const auto apis = client_.apis_of(brokers_[b]);
      const bool hides_denials = apis && infer_release(*apis) < KafkaVersion{1, 0};
      for (const size_t i : positions) {
        const std::string name = name_at(i);
        const TopicDescription* view = find_in(views, name);
        note(i, brokers_[b],
             !view && hides_denials
                 ? Confirmation{unavailable, "is too old to tell a missing topic from a denied one"}
                 : confirm_partitions(*writes_[i], find_in(stored_.topics, name), view));
      }
    }
  }

  void ask_topic_configs(Positions positions) {
    wire::DescribeConfigs request;
    ByName<size_t> position_of;
    for (const size_t i : positions) {
      std::vector<std::string> keys;
      for (const ConfigChange& change : std::get<AlterConfig>(*writes_[i]).changes)
        keys.push_back(change.key);
      request.resources.push_back({wire::topic_resource, name_at(i), std::move(keys)});
      position_of[name_at(i)] = i;
    }
    const auto replies = client_.ask_all(brokers_, request);
    for (size_t b = 0; b < replies.size(); ++b) {
      if (!answered(replies[b], positions)) continue;
      ByName<size_t> left_out = position_of;
      for (const auto& described : replies[b]->resources) {
        if (const auto asked = left_out.extract(described.name))
          note_configs(asked.mapped(), brokers_[b], wire::topic_override, described);
      }
      for (const auto& [name, i] : left_out) note(i, brokers_[b], {unavailable, "left it out"});
    }
  }

  void ask_broker_configs(Positions positions) {
    Addressed<wire::DescribeConfigs> requests;
    std::vector<std::vector<size_t>> concerned;  // for each request
    for (const BrokerId id : brokers_) {
      std::vector<size_t> theirs;
      std::ranges::copy_if(positions, std::back_inserter(theirs), [&](size_t i) {
        return name_at(i) == default_entity || name_at(i) == std::to_string(id);
      });
      if (theirs.empty()) continue;
      requests.emplace_back(id, broker_config_request(std::to_string(id)));
      concerned.push_back(std::move(theirs));
    }
    for (const size_t i : positions) {
      const auto is_asked = [&](const auto& theirs) { return contains(theirs, i); };
      if (std::ranges::none_of(concerned, is_asked))
        note(i, {unavailable, fmt::format("broker {} is down", name_at(i))});
    }
    auto replies = client_.ask_each(requests);
    for (size_t b = 0; b < replies.size(); ++b) {
      if (replies[b] && replies[b]->resources.empty())
        replies[b] = fail("broker {} did not return its configs", requests[b].first);
      if (!answered(replies[b], concerned[b])) continue;
      for (const size_t i : concerned[b]) {
        const bool is_default = name_at(i) == default_entity;
        note_configs(i, requests[b].first,
                     is_default ? wire::cluster_default : wire::broker_override,
                     replies[b]->resources.front());
      }
    }
  }

  void ask_entities(ResourceKind kind, Positions positions) {
    const auto views = view_on_brokers(client_, brokers_, kind);
    for (size_t b = 0; b < views.size(); ++b) {
      if (!answered(views[b], positions)) continue;
      for (const size_t i : positions) {
        const ConfigMap shown = value_in(*views[b], resource_of(*writes_[i])).value_or(ConfigMap());
        for (const ConfigChange& change : stored_changes(i)) {
          if (value_in(shown, change.key) != change.to)
            note(i, brokers_[b], {pending, "does not show it yet"});
        }
      }
    }
  }

  void note_configs(size_t position, BrokerId broker, int8_t source,
                    const wire::DescribeConfigs::Described& described) {
    if (!described.status.ok()) {
      const std::string resource =
          source == wire::topic_override ? "topic " + described.name : "the cluster";
      const Error error = described.status.error("DescribeConfigs on " + resource);
      // Before 1.0, where a denial passes for a missing topic, this request is not supported.
      return note(position, broker,
                  {!error.is_retriable() ? unavailable : pending,
                   "does not describe it: " + error.message});
    }
    for (const ConfigChange& change : stored_changes(position))
      note(position, broker, confirm_config(change, source, described));
  }

  // The write's changes, each to the value that is stored now.
  std::vector<ConfigChange> stored_changes(size_t position) {
    const auto& alter = std::get<AlterConfig>(*writes_[position]);
    const auto config = stored_.config_of(alter.resource);
    if (!config) {
      note(position, {unavailable, config.error().message});
      return {};
    }
    std::vector<ConfigChange> changes = alter.changes;
    for (ConfigChange& change : changes) change.to = value_in(*config, change.key);
    std::erase_if(changes, std::mem_fn(&ConfigChange::is_unchanged));
    return changes;
  }

  template <typename T>
  bool answered(const Result<T>& reply, Positions positions) {
    if (reply) return true;
    for (const size_t i : positions)
      note(i, {Confirmation::Kind::unavailable, reply.error().message});
    return false;
  }

  void note(size_t position, BrokerId broker, const Confirmation& answer) {
    if (answer.kind != confirmed)
      note(position, {answer.kind, fmt::format("broker {} {}", broker, answer.reason)});
  }

  // One broker that does not show the write outweighs any that cannot be asked.
  void note(size_t position, Confirmation answer) {
    Confirmation& kept = answers_[position];
    if (kept.kind == confirmed || (kept.kind == unavailable && answer.kind == pending))
      kept = std::move(answer);
  }

  Client& client_;
  std::span<const Write* const> writes_;
  const State& stored_;
  std::vector<Confirmation>& answers_;
  std::vector<BrokerId> brokers_;
};

}  // namespace

std::vector<Confirmation> confirm_writes(const std::function<Result<Client*>()>& connect,
                                         std::span<const Write* const> writes,
                                         const State& stored) {
  std::vector<Confirmation> answers(writes.size());
  std::map<Subject, std::vector<size_t>> by_subject;
  for (size_t i = 0; i < writes.size(); ++i) {
    if (const auto subject = subject_of(*writes[i])) by_subject[*subject].push_back(i);
  }
  if (by_subject.empty()) return answers;
  const auto client = connect();
  for (const auto& [subject, positions] : by_subject) {
    if (client) {
      WriteConfirmer(**client, writes, stored, answers).ask(subject, positions);
      continue;
    }
    for (const size_t i : positions)
      answers[i] = {Confirmation::Kind::unavailable, client.error().message};
  }
  return answers;
}

}  // namespace topickeeper::kafka
