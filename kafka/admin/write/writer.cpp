#include "kafka/admin/write/writer.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/overloaded.h"
#include "cluster/expectation.h"
#include "cluster/resources/entities.h"
#include "kafka/admin/write/requests.h"

namespace topickeeper::kafka {
namespace {

using enum WriteOutcome::Kind;

// KRaft refuses a request that makes more than 10,000 metadata records.
constexpr size_t request_budget = 2000;
// So that a budget of our own records is half of a broker's default limit for a batch.
constexpr size_t record_bytes_per_unit = 256;

// A controller compares each delete with every ACL that it has, and does nothing else meanwhile.
constexpr size_t most_acls_deleted = 50;
constexpr size_t most_acls_created = 250;

size_t units_for(const AlterConfig& alter) {
  // A broker's config goes to that broker, so it goes alone.
  if (alter.resource.kind == ResourceKind::broker) return request_budget;
  if (alter.resource.kind != ResourceKind::acl) return alter.changes.size();
  const bool deletes = with_changes(acl_granted, alter.changes).empty();
  return request_budget / (deletes ? most_acls_deleted : most_acls_created) - 1;
}

// The share of a request's budget that a write takes.
size_t cost_of(const Write& write) {
  return 1 +
         std::visit(Overloaded{[](const CreateTopic& w) {
                                 return std::max<size_t>(w.partitions, w.assignment.size()) +
                                        w.config.size();
                               },
                               [](const AddPartitions& w) { return static_cast<size_t>(w.count); },
                               [](const AlterConfig& w) { return units_for(w); },
                               [](const Reassign& w) { return w.moves.size(); },
                               [](const CancelMoves& w) { return w.partitions.size(); },
                               [](const ElectLeaders& w) { return w.partitions.size(); },
                               [](const DeleteTopic&) { return size_t{0}; },
                               [](const PutStoreEntry& w) {
                                 return (w.resource.name.size() + w.to.value_or("").size()) /
                                        record_bytes_per_unit;
                               }},
                    write);
}

std::string acl_for(const Write& write) {
  const ResourceKey resource = resource_of(write);
  const std::string on = resource.kind == ResourceKind::topic ? to_string(resource) : "the cluster";
  if (resource.kind == ResourceKind::acl) return "Alter on the cluster";
  if (std::holds_alternative<CreateTopic>(write)) return "Create on " + on;
  if (std::holds_alternative<AddPartitions>(write)) return "Alter on " + on;
  if (std::holds_alternative<AlterConfig>(write)) return "AlterConfigs on " + on;
  if (std::holds_alternative<DeleteTopic>(write)) return "Delete on " + on;
  return "Alter on the cluster";
}

bool mentions(const wire::Status& status, std::string_view words) {
  return status.message.find(words) != std::string::npos;
}

bool request_too_large(const wire::Status& status) {
  return status.code == wire::code::policy_violation && mentions(status, "xcessively large");
}

WriteOutcome outcome_of(const Error& error) {
  return {!error.is_retriable() ? rejected : retry, error.message};
}

WriteOutcome outcome_of(const Write& write, const wire::Status& status) {
  if (status.ok()) return {};
  const Error error = status.error(acl_for(write));
  switch (status.code) {
    case wire::code::topic_exists:
    case wire::code::unknown_topic:
    case wire::code::unknown_topic_id:
    case wire::code::reassignment_in_progress:
      return {stale, error.message};
    case wire::code::invalid_partitions: {
      const bool grown = mentions(status, "already has") || mentions(status, "currently has");
      return {grown ? stale : rejected, error.message};
    }
    case wire::code::deletion_disabled:
      return {rejected, "the cluster has delete.topic.enable=false (TOPIC_DELETION_DISABLED)"};
    default:
      return outcome_of(error);
  }
}

// One call's writes, with the fresh read that they are checked against.
class WriteBatch {
 public:
  WriteBatch(AdminReader& reader, std::span<const Write> writes, const State& fresh,
             const TopicDescriptions& views)
      : reader_(reader), writes_(writes), fresh_(fresh), views_(views), outcomes_(writes.size()) {}

  std::vector<WriteOutcome> run() {
    std::map<std::pair<size_t, ResourceKind>, std::vector<size_t>> by_kind;
    for (size_t i = 0; i < writes_.size(); ++i) {
      if (auto outcome = why_not(writes_[i])) {
        outcomes_[i] = std::move(*outcome);
      } else {
        by_kind[{writes_[i].index(), resource_of(writes_[i]).kind}].push_back(i);
      }
    }
    for (const auto& [kind, positions] : by_kind) send_within_budget(positions);
    for (size_t i = 0; i < writes_.size(); ++i) {
      if (outcomes_[i].kind == accepted) track_moves(writes_[i]);
    }
    return std::move(outcomes_);
  }

 private:
  using Positions = std::span<const size_t>;  // in `writes_`, all of one kind

  std::optional<WriteOutcome> why_not(const Write& write) const {
    const ResourceKey resource = resource_of(write);
    if (resource.kind == ResourceKind::topic) {
      const TopicDescription* view = find_in(views_, resource.name);
      if (view && !view->unreadable.empty())
        return WriteOutcome{view->unsettled ? retry : rejected, view->unreadable};
    } else if (is_entity(resource.kind)) {
      if (const auto config = fresh_.config_of(resource); !config)
        return outcome_of(config.error());
    } else if (!fresh_.store_denied.empty()) {
      return WriteOutcome{rejected, fresh_.store_denied};
    }
    if (auto difference = mismatch(write, fresh_)) return WriteOutcome{stale, *difference};
    // There may be no store topic, and this is no reason to create one.
    if (const auto* put = std::get_if<PutStoreEntry>(&write); put && put->from == put->to)
      return WriteOutcome();
    return std::nullopt;
  }

  void send_within_budget(Positions positions) {
    while (!positions.empty()) {
      size_t count = 1;
      size_t cost = cost_of(writes_[positions.front()]);
      for (; count < positions.size(); ++count) {
        cost += cost_of(writes_[positions[count]]);
        if (cost > request_budget) break;
      }
      send(positions.first(count));
      positions = positions.subspan(count);
    }
  }

  void send(Positions positions) {
    // Each further request might take as long to fail.
    if (lost_) return give_up(positions, *lost_);
    std::visit([&](const auto& first) { send_like(first, positions); }, writes_[positions.front()]);
  }

  void send_like(const PutStoreEntry& /*first*/, Positions positions) {
    std::vector<wire::Record> records;
    for (const size_t i : positions) {
      const auto& put = std::get<PutStoreEntry>(writes_[i]);
      records.push_back({put.resource.name, put.to});
    }
    if (const auto stored = reader_.store().append(records); !stored)
      give_up(positions, stored.error());
  }

  template <typename Change>
  void send_like(const Change& /*first*/, Positions positions) {
    std::vector<const Change*> changes;
    for (const size_t i : positions) changes.push_back(&std::get<Change>(writes_[i]));
    if constexpr (std::is_same_v<Change, DeleteTopic>) {
      judge(positions, send_changes(reader_.client(), changes, views_));
    } else {
      judge(positions, send_changes(reader_.client(), changes));
    }
  }

  void judge(Positions positions, const Statuses& statuses) {
    if (!statuses) return give_up(positions, statuses.error());
    std::vector<size_t> too_many;
    for (const size_t i : positions) {
      const wire::Status* status = find_in(*statuses, resource_of(writes_[i]).name);
      if (status && request_too_large(*status) && positions.size() > 1) too_many.push_back(i);
      outcomes_[i] = status ? outcome_of(writes_[i], *status)
                            : WriteOutcome{retry, "the broker's reply left it out"};
    }
    const size_t half = too_many.size() / 2;
    for (const Positions part :
         {Positions(too_many).first(half), Positions(too_many).subspan(half)}) {
      if (!part.empty()) send(part);
    }
  }

  void give_up(Positions positions, const Error& error) {
    for (const size_t i : positions) outcomes_[i] = outcome_of(error);
    if (error.is_retriable() && !lost_) lost_ = error;
  }

  // A small move can end before any listing shows it.
  void track_moves(const Write& write) {
    if (const auto* reassign = std::get_if<Reassign>(&write)) {
      for (const Move& move : reassign->moves) {
        Replicas both = move.added();
        both.insert(both.end(), move.from.begin(), move.from.end());
        if (both.size() > move.to.size())
          reader_.moves().expect_passing(reassign->topic, move.partition, both);
      }
    } else if (const auto* cancel = std::get_if<CancelMoves>(&write)) {
      const TopicState& topic = fresh_.topics.at(cancel->topic);
      for (const auto& [partition, adding] : topic.adding) {
        if (adding.empty() || !contains(cancel->partitions, partition)) continue;
        reader_.moves().expect_passing(cancel->topic, partition, topic.assignment[partition]);
      }
    }
  }

  AdminReader& reader_;
  std::span<const Write> writes_;
  const State& fresh_;
  const TopicDescriptions& views_;
  std::vector<WriteOutcome> outcomes_;
  std::optional<Error> lost_;  // of the request after which no other is sent
};

}  // namespace

std::vector<WriteOutcome> AdminWriter::write(std::span<const Write> writes) {
  TopicDescriptions views;
  const auto fresh = reader_->read_resources(resources_to_check(writes), views);
  if (!fresh) return {writes.size(), outcome_of(fresh.error())};
  return WriteBatch(*reader_, writes, *fresh, views).run();
}

}  // namespace topickeeper::kafka
