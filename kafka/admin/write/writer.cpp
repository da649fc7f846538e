#include "kafka/admin/write/writer.h"

#include <algorithm>
#include <map>
#include <optional>
#include <variant>

#include "base/lookup.h"
#include "base/overloaded.h"
#include "cluster/expectation.h"
#include "cluster/resources/entities.h"
#include "kafka/admin/entities/handler.h"
#include "kafka/admin/write/requests.h"

namespace topickeeper::kafka {
namespace {

using enum WriteOutcome::Kind;

// A KRaft controller writes one metadata record for each new topic, new partition and config value,
// and no more than this many for one request.
constexpr size_t max_records_per_request = 10'000;
// Each write has a cost, which is roughly its number of records. Writes share a request up to this
// total.
constexpr size_t request_budget = 2000;
// With this, a full request of store entries is about half of the default message.max.bytes.
constexpr size_t entry_bytes_per_unit = 256;

size_t units_for(const AlterConfig& alter) {
  // A broker's config change is sent to that broker, so it needs a request of its own.
  if (alter.resource.kind == ResourceKind::broker) return request_budget;
  const EntityHandler* handler = find_handler(alter.resource.kind);
  return handler ? request_budget / handler->batch_size(alter) - 1 : alter.changes.size();
}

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
                                        entry_bytes_per_unit;
                               }},
                    write);
}

std::string required_acl(const Write& write) {
  const ResourceKey resource = resource_of(write);
  const std::string on = resource.kind == ResourceKind::topic ? to_string(resource) : "the cluster";
  if (const EntityHandler* handler = find_handler(resource.kind))
    return std::string(handler->required_acl);
  if (std::holds_alternative<CreateTopic>(write)) return "Create on " + on;
  if (std::holds_alternative<AddPartitions>(write)) return "Alter on " + on;
  if (std::holds_alternative<AlterConfig>(write)) return "AlterConfigs on " + on;
  if (std::holds_alternative<DeleteTopic>(write)) return "Delete on " + on;
  return "Alter on the cluster";
}

WriteOutcome outcome_of(const Error& error) {
  return {error.is_retriable() ? retry : rejected, error.message};
}

WriteOutcome outcome_of(const Write& write, const wire::Status& status) {
  if (status.ok()) return {};
  const Error error = status.error(required_acl(write));
  if (status.is_request_too_large()) return {too_large, error.message};
  if (status.is_partition_count_already_reached()) return {stale, error.message};
  switch (status.code) {
    case wire::code::topic_already_exists:
    case wire::code::unknown_topic_or_partition:
    case wire::code::unknown_topic_id:
    case wire::code::reassignment_in_progress:
      return {stale, error.message};
    case wire::code::topic_deletion_disabled:
      return {rejected, "the cluster has delete.topic.enable=false (TOPIC_DELETION_DISABLED)"};
    default:
      return outcome_of(error);
  }
}

// Checks the writes of one call against a fresh read, and sends those that pass, grouped by type.
class WriteBatch {
 public:
  WriteBatch(AdminReader& reader, std::span<const Write> writes, const AdminState& fresh)
      : reader_(reader), writes_(writes), fresh_(fresh), outcomes_(writes.size()) {}

  std::vector<WriteOutcome> run() {
    std::map<std::pair<size_t, ResourceKind>, std::vector<size_t>> by_kind;
    for (size_t i = 0; i < writes_.size(); ++i) {
      if (auto outcome = precheck(writes_[i])) {
        outcomes_[i] = std::move(*outcome);
      } else {
        by_kind[{writes_[i].index(), resource_of(writes_[i]).kind}].push_back(i);
      }
    }
    for (const auto& [kind, indexes] : by_kind) send_within_budget(indexes);
    for (size_t i = 0; i < writes_.size(); ++i) {
      if (outcomes_[i].kind == accepted) track_moves(writes_[i]);
    }
    return std::move(outcomes_);
  }

 private:
  using Indexes = std::span<const size_t>;  // into `writes_`, all of one type and resource kind

  // The outcome of a write that should not be sent.
  std::optional<WriteOutcome> precheck(const Write& write) const {
    const ResourceKey resource = resource_of(write);
    if (resource.kind == ResourceKind::topic) {
      if (const Error* error = find_in(fresh_.topic_errors, resource.name))
        return outcome_of(*error);
    } else if (is_entity(resource.kind)) {
      if (const auto config = fresh_.state.config_of(resource); !config)
        return outcome_of(config.error());
    } else if (fresh_.state.store_denied) {
      return WriteOutcome{rejected, *fresh_.state.store_denied};
    }
    if (auto difference = mismatch(write, fresh_.state)) return WriteOutcome{stale, *difference};
    // Kafka 3.9 would add as many of the partitions as fit, and then report an error.
    const bool adds_partitions =
        std::holds_alternative<CreateTopic>(write) || std::holds_alternative<AddPartitions>(write);
    if (adds_partitions && fresh_.state.capabilities.is_kraft() &&
        cost_of(write) > max_records_per_request)
      return WriteOutcome{too_large, "it needs more metadata records than one request may make"};
    // Skip a write that changes nothing, so that it does not create the store topic.
    if (const auto* put = std::get_if<PutStoreEntry>(&write); put && put->from == put->to)
      return WriteOutcome();
    return std::nullopt;
  }

  void send_within_budget(Indexes indexes) {
    while (!indexes.empty()) {
      size_t count = 1;
      size_t cost = cost_of(writes_[indexes.front()]);
      for (; count < indexes.size(); ++count) {
        cost += cost_of(writes_[indexes[count]]);
        if (cost > request_budget) break;
      }
      send(indexes.first(count));
      indexes = indexes.subspan(count);
    }
  }

  void send(Indexes indexes) {
    // After one retriable failure, send nothing more. Each request could wait for its full timeout.
    if (retriable_failure_) return fail_writes(indexes, *retriable_failure_);
    std::visit([&](const auto& first) { send_as(first, indexes); }, writes_[indexes.front()]);
  }

  void send_as(const PutStoreEntry& /*first*/, Indexes indexes) {
    std::vector<wire::Record> records;
    for (const size_t i : indexes) {
      const auto& put = std::get<PutStoreEntry>(writes_[i]);
      records.push_back({put.resource.name, put.to});
    }
    if (const auto stored = reader_.store().append(records); !stored)
      fail_writes(indexes, stored.error());
  }

  template <typename WriteType>
  void send_as(const WriteType& /*first*/, Indexes indexes) {
    auto typed = transformed(indexes, [&](size_t i) { return &std::get<WriteType>(writes_[i]); });
    if constexpr (std::is_same_v<WriteType, DeleteTopic>) {
      set_outcomes(indexes, send_writes(reader_.client(), typed, fresh_.topic_ids));
    } else {
      set_outcomes(indexes, send_writes(reader_.client(), typed));
    }
  }

  // Writes that Kafka refused because the request was too large are sent again in two halves.
  void set_outcomes(Indexes indexes, const Statuses& statuses) {
    if (!statuses) return fail_writes(indexes, statuses.error());
    std::vector<size_t> to_split;
    for (const size_t i : indexes) {
      const wire::Status* status = find_in(*statuses, resource_of(writes_[i]).name);
      if (status && status->is_request_too_large() && indexes.size() > 1) to_split.push_back(i);
      outcomes_[i] = status ? outcome_of(writes_[i], *status)
                            : WriteOutcome{retry, "the broker's reply left it out"};
    }
    const size_t half = to_split.size() / 2;
    for (const Indexes part : {Indexes(to_split).first(half), Indexes(to_split).subspan(half)}) {
      if (!part.empty()) send(part);
    }
  }

  void fail_writes(Indexes indexes, const Error& error) {
    for (const size_t i : indexes) outcomes_[i] = outcome_of(error);
    if (error.is_retriable() && !retriable_failure_) retriable_failure_ = error;
  }

  // A small move can finish before it is ever listed, so the tracker is told about it here.
  void track_moves(const Write& write) {
    if (const auto* reassign = std::get_if<Reassign>(&write)) {
      for (const Move& move : reassign->moves) {
        Replicas both = move.added();
        both.insert(both.end(), move.from.begin(), move.from.end());
        if (both.size() > move.to.size())
          reader_.reassignments().track_move(reassign->topic, move.partition, both);
      }
    } else if (const auto* cancel = std::get_if<CancelMoves>(&write)) {
      const TopicState& topic = fresh_.state.topics.at(cancel->topic);
      for (const auto& [partition, adding] : topic.adding) {
        if (adding.empty() || !contains(cancel->partitions, partition)) continue;
        reader_.reassignments().track_move(cancel->topic, partition, topic.assignment[partition]);
      }
    }
  }

  AdminReader& reader_;
  std::span<const Write> writes_;
  const AdminState& fresh_;
  std::vector<WriteOutcome> outcomes_;
  std::optional<Error> retriable_failure_;
};

}  // namespace

std::vector<WriteOutcome> AdminWriter::write(std::span<const Write> writes) {
  const auto fresh = reader_->read_for_writes(
      transformed(writes, [](const Write& write) { return SentWrite{&write}; }));
  if (!fresh) return {writes.size(), outcome_of(fresh.error())};
  return WriteBatch(*reader_, writes, *fresh).run();
}

}  // namespace topickeeper::kafka
