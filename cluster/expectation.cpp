#include "cluster/expectation.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "cluster/moves.h"

namespace topickeeper {
namespace {

using Mismatch = std::optional<std::string>;

Mismatch mismatch_of(const CreateTopic& create, const State& fresh) {
  const TopicState* live = find_in(fresh.topics, create.topic);
  if (live) return live->deleting ? "it is being deleted" : "it already exists";
  if (const auto down = fresh.down_brokers(create.assignment); !down.empty()) {
    return describe_down_brokers(down);
  }
  return std::nullopt;
}

Mismatch mismatch_of(const AddPartitions& add, const State& fresh) {
  const TopicState* live = find_in(fresh.topics, add.topic);
  if (auto problem = identity_mismatch(live, add.identity)) return problem;
  if (!live->moving.empty()) return "its replicas are being moved";
  if (live->assignment.size() != add.existing.size()) {
    return fmt::format("it has {}, not {}", counted(count_of(live->assignment), "partition"),
                       add.existing.size());
  }
  if (live->assignment != add.existing) return "its replicas have moved";
  if (const auto down = fresh.down_brokers(add.added); !down.empty())
    return describe_down_brokers(down);
  return std::nullopt;
}

Mismatch store_entry_mismatch(const ResourceKey& entry, const std::optional<std::string>& expected,
                              const State& fresh) {
  if (value_in(fresh.store_entries, entry.name) == expected) return std::nullopt;
  return "another run has changed " + to_string(entry);
}

Mismatch mismatch_of(const AlterConfig& alter, const State& fresh) {
  const auto config = config_to_alter(alter, fresh);
  if (!config) return config.error().message;
  if (alter.password) return std::nullopt;
  std::vector<ConfigChange> expected_values = alter.changes;
  for (ConfigChange& change : expected_values) change.to = change.from;
  auto differences = diff_configs(*config, with_changes(*config, expected_values));
  if (differences.empty() && alter.expected) {
    differences = diff_configs(*config, *alter.expected);
    std::erase_if(differences, [](const ConfigChange& c) { return is_throttle_config(c.key); });
  }
  if (differences.empty()) return std::nullopt;
  return describe_differences(differences);
}

Mismatch mismatch_of(const Reassign& reassign, const State& fresh) {
  const TopicState* live = find_in(fresh.topics, reassign.topic);
  if (auto problem = identity_mismatch(live, reassign.identity)) return problem;
  if (fresh.reassignment_requested) return "another reassignment is running";
  for (const Move& move : reassign.moves) {
    if (stage_of(move, *live) != MoveStage::waiting) {
      return fmt::format("partition {} is no longer on {}", move.partition, to_string(move.from));
    }
    if (const auto down = fresh.down_brokers({move.added()}); !down.empty())
      return describe_down_brokers(down);
  }
  return std::nullopt;
}

Mismatch mismatch_of(const CancelMoves& cancel, const State& fresh) {
  const TopicState* live = find_in(fresh.topics, cancel.topic);
  if (auto problem = identity_mismatch(live, {})) return problem;
  const auto is_moving = [&](int partition) { return live->moving.contains(partition); };
  if (std::ranges::none_of(cancel.partitions, is_moving)) return "nothing is moving";
  for (const Move& move : cancel.recorded) {
    if (is_moving(move.partition) && stage_of(move, *live) != MoveStage::running)
      return fmt::format("partition {} has begun another move", move.partition);
  }
  return std::nullopt;
}

Mismatch mismatch_of(const ElectLeaders& elect, const State& fresh) {
  return identity_mismatch(find_in(fresh.topics, elect.topic), elect.identity);
}

Mismatch mismatch_of(const PutStoreEntry& put, const State& fresh) {
  return store_entry_mismatch(put.resource, put.from, fresh);
}

Mismatch mismatch_of(const DeleteTopic& deletion, const State& fresh) {
  const TopicState* live = find_in(fresh.topics, deletion.topic);
  if (auto problem = identity_mismatch(live, deletion.identity)) return problem;
  if (!live->moving.empty()) return "its replicas are being moved";
  if (count_of(live->assignment) != deletion.partitions) return "it has gained partitions";
  return std::nullopt;
}

}  // namespace

void add_resources_to_check(const Write& write, std::vector<ResourceKey>& resources) {
  resources.push_back(resource_of(write));
  if (const StoreEntryValue* guard = guard_of(write)) resources.push_back(guard->store_entry);
}

std::vector<ResourceKey> resources_to_check(std::span<const Write> writes) {
  std::vector<ResourceKey> resources;
  resources.reserve(writes.size());
  for (const Write& write : writes) add_resources_to_check(write, resources);
  return resources;
}

Mismatch guard_mismatch(const Write& write, const State& fresh) {
  const StoreEntryValue* guard = guard_of(write);
  return guard ? store_entry_mismatch(guard->store_entry, guard->value, fresh) : std::nullopt;
}

Mismatch mismatch(const Write& write, const State& fresh) {
  if (auto changed = guard_mismatch(write, fresh)) return changed;
  return std::visit([&](const auto& held) { return mismatch_of(held, fresh); }, write);
}

Mismatch identity_mismatch(const TopicState* live, const TopicIdentity& expected) {
  if (!live) return "it no longer exists";
  if (live->unreadable) return live->unreadable;
  if (live->deleting) return "it is being deleted";
  if (same_topic(live->identity, expected) == false) return "it was deleted and created again";
  return std::nullopt;
}

Mismatch usage_mismatch(const DeleteTopic& deletion, const State& fresh) {
  const TopicUsage usage = value_in(fresh.usage, deletion.topic).value_or(TopicUsage());
  if (!deletion.even_if_nonempty && usage.records != 0) return "it now " + usage.describe_records();
  const bool idle = usage.active_groups && usage.active_groups->empty();
  if (!deletion.even_if_in_use && !idle) return "it now " + usage.describe_readers();
  return std::nullopt;
}

Result<ConfigMap> config_to_alter(const AlterConfig& alter, const State& fresh) {
  if (alter.resource.kind == ResourceKind::topic) {
    const auto problem =
        identity_mismatch(find_in(fresh.topics, alter.resource.name), alter.identity);
    if (problem) return fail("{}", *problem);
  }
  return fresh.config_of(alter.resource);
}

std::string describe_differences(const std::vector<ConfigChange>& changes) {
  std::vector<std::string> parts;
  parts.reserve(changes.size());
  for (const ConfigChange& change : changes) {
    parts.push_back(fmt::format("{} is {}, not {}", change.key, change.from.value_or("unset"),
                                change.to.value_or("unset")));
  }
  return join(parts, "; ");
}

}  // namespace topickeeper
