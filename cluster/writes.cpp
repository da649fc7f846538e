#include "cluster/writes.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "cluster/resources/entities.h"

namespace topickeeper {

Replicas Move::added() const {
  Replicas added = to;
  std::erase_if(added, [&](BrokerId id) { return contains(from, id); });
  return added;
}

std::string describe(const Write& write) {
  const auto verb = Overloaded{
      [](const CreateTopic&) -> std::string { return "create"; },
      [](const AddPartitions& add) {
        return fmt::format("add {} to", counted(add.count, "partition"));
      },
      [](const AlterConfig& alter) -> std::string {
        if (!has_config_keys(alter.resource.kind) && !alter.changes.empty())
          return alter.changes.front().to ? "add" : "remove";
        std::vector<std::string> keys;
        std::ranges::transform(alter.changes, std::back_inserter(keys), &ConfigChange::key);
        return fmt::format("change {} on", join_some(keys));
      },
      [](const Reassign& reassign) {
        if (reassign.follow_up) return std::string("update the throttles of");
        if (reassign.moves.empty()) return std::string("finish the move of");
        return fmt::format("move {} of", counted(count_of(reassign.moves), "partition"));
      },
      [](const CancelMoves&) -> std::string { return "cancel the moves of"; },
      [](const ElectLeaders&) -> std::string { return "elect the preferred leaders of"; },
      [](const DeleteTopic&) -> std::string { return "delete"; },
      [](const PutStoreEntry& put) -> std::string { return put.to ? "write" : "remove"; },
  };
  return fmt::format("{} {}", std::visit(verb, write), to_string(resource_of(write)));
}

const StoreEntryValue* guard_of(const Write& write) {
  return std::visit(
      [](const auto& change) -> const StoreEntryValue* {
        if constexpr (requires { change.only_while; }) {
          if (change.only_while) return &*change.only_while;
        }
        return nullptr;
      },
      write);
}

std::vector<ConfigChange> diff_configs(const ConfigMap& from, const ConfigMap& to) {
  std::vector<ConfigChange> changes;
  for (const auto& [key, value] : to) {
    const std::string* old = find_in(from, key);
    if (old && (*old == value || same_config_value(key, *old, value))) continue;
    changes.push_back({key, value_in(from, key), value});
  }
  for (const auto& [key, value] : from) {
    if (!to.contains(key)) changes.push_back({key, value, std::nullopt});
  }
  std::ranges::sort(changes, {}, &ConfigChange::key);
  return changes;
}

ConfigMap with_changes(ConfigMap config, const std::vector<ConfigChange>& changes) {
  for (const ConfigChange& change : changes) {
    if (change.to) {
      config[change.key] = *change.to;
    } else {
      config.erase(change.key);
    }
  }
  return config;
}

}  // namespace topickeeper
