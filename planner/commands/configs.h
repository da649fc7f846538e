#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/state.h"
#include "spec/arguments.h"
#include "spec/desired.h"

namespace topickeeper {

enum class EntityType { topics, clients, users, brokers, ips };

// The values of --entity-type, in the order of `EntityType`.
inline constexpr std::array<std::string_view, 5> entity_type_names = {"topics", "clients", "users",
                                                                      "brokers", "ips"};

struct EntitySelector {
  EntityType type{};
  std::string name{};  // `default_entity`, or empty for every entity of the type
};

// One selector, or one for a user and one for a client.
using EntitySelection = std::vector<EntitySelector>;

using ConfigListing = std::map<ResourceKey, ConfigMap>;

// The other functions need a selection that is not empty and passes this check.
Result<void> check_entity_selection(const EntitySelection& selection);

// The resources whose configs `list_configs` needs in `State::configs`. Topics need none.
std::vector<ResourceKey> configs_to_read(const EntitySelection& selection, const State& state);

Result<ConfigListing> list_configs(const EntitySelection& selection, const State& state);

// Each selector must have a name. Invalid keys and values are added to `diagnostics`.
Result<Desired> declare_config_change(const EntitySelection& selection,
                                      const ConfigArguments& arguments, const State& state,
                                      std::span<const std::string> extra_configs,
                                      Diagnostics& diagnostics);

}  // namespace topickeeper
