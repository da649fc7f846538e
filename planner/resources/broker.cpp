
#include "base/text.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/resources/entities.h"
#include "planner/resources/resource_type.h"

namespace topickeeper {
namespace broker_resource {
namespace {

constexpr std::string_view min_isr_key = "min.insync.replicas";

void compare(ResourceDiff& diff, const State& state, const Settings& settings) {
  // KRaft sets min.insync.replicas by itself, and may refuse to remove it.
  std::vector<std::string> kept = {std::string(min_isr_key)};
  // Removing a listener or a key store by omission could cut a broker off.
  for (const auto& [key, value] : state.config_of(diff.resource).value_or(ConfigMap())) {
    if (!check_unvalidated_entity_value(ResourceKind::broker, key, value)) kept.push_back(key);
  }
  compare_config(diff, state, std::move(kept), settings);
  // The broker exists whether or not it has a config, so this is never a create.
  if (diff.kind && diff.presence == Presence::present) diff.kind = ChangeKind::update;
}

bool raises_min_isr(const ConfigChange& change, const BrokerDefaults& defaults) {
  if (change.key != min_isr_key || !change.to) return false;
  const auto brokers = defaults.brokers_affected_by(default_broker_key());
  const ConfigMap today = change.from ? ConfigMap{{change.key, *change.from}} : ConfigMap();
  return parse_integer(*change.to) > EffectiveConfig{today, defaults}.min_in_sync(brokers);
}

PlacementResult<std::vector<Action>> actions(const ResourceDiff& diff,
                                             const ActionContext& context) {
  AlterConfig alter{diff.resource, {}, diff.config_changes};
  alter.accepted_losses.assign(context.accepted_losses.begin(), context.accepted_losses.end());

  // As on a topic, min.insync.replicas is raised only after the new replicas have been added.
  AlterConfig last{.resource = diff.resource, .stage = WriteStage::after_moves};
  const auto waits = [&](const ConfigChange& change) {
    return context.plan_adds_replicas && raises_min_isr(change, context.state.defaults);
  };
  std::ranges::copy_if(alter.changes, std::back_inserter(last.changes), waits);
  std::erase_if(alter.changes, waits);

  const auto is_default = [&](const std::string& key) {
    return context.changed_defaults.contains(std::string(topic_synonym_of(key).value_or("")));
  };
  std::vector<Action> actions;
  add_in_stages(std::move(alter), is_default,
                broker_id_of(diff.resource)
                    ? LayerStages{WriteStage::set_on_brokers, WriteStage::remove_from_brokers}
                    : LayerStages{WriteStage::cluster_default, WriteStage::cluster_default},
                actions);
  if (!last.changes.empty()) actions.emplace_back(std::move(last));
  return actions;
}

// A broker that rejects one key of a write ignores the other keys too. Over the Admin API only one
// broker validates the write, and another broker's pool may have a different size.
std::optional<Error> check_resize(const ResourceDiff& diff, const std::string& key,
                                  const BrokerDefaults& before, const BrokerDefaults& after) {
  const auto only = broker_id_of(diff.resource);
  for (const BrokerId id : before.brokers_affected_by(diff.resource)) {
    const auto from = parse_integer(trim(before.value_on(id, key).value_or("")));
    const auto to = parse_integer(trim(after.value_on(id, key).value_or("")));
    if (!from || !to || (*to >= *from / 2 && *to <= *from * 2)) continue;
    return Error{fmt::format("{} would reject {} going from {} to {}, since a thread pool "
                             "may only halve or double",
                             only ? "it" : to_string(broker_key(id)), key, *from, *to),
                 "change it in several steps"};
  }
  return std::nullopt;
}

// A key may be prefixed with a listener name, and after that with a SASL mechanism.
bool is_readable(const std::string& key, const BrokerDefaults& defaults) {
  const std::string_view plain = without_listener_prefix(key);
  const auto& readable = defaults.readable_keys;
  return readable.empty() || readable.contains(plain) ||
         (plain != key && readable.contains(plain.substr(plain.find('.') + 1)));
}

std::vector<ConfigProblem> check(const ResourceDiff& diff, const State& state,
                                 const BrokerDefaults& defaults_after) {
  std::vector<ConfigProblem> problems;
  for (const auto& [key, from, to] : diff.config_changes) {
    if (to && !from && !is_readable(key, state.defaults)) {
      problems.push_back(
          {key,
           {fmt::format("the brokers do not know {}, so they would never show its value", key),
            "check its spelling and the release; set a plugin's key with Kafka's own tool"}});
    } else if (is_thread_pool_size(key)) {
      if (auto error = check_resize(diff, key, state.defaults, defaults_after))
        problems.push_back({key, std::move(*error)});
    }
  }
  return problems;
}

}  // namespace
}  // namespace broker_resource

const ResourceType broker_type{.kind = ResourceKind::broker,
                               .noun = "broker",
                               .is_read_by_name = true,
                               .is_pruned = false,
                               .sets_defaults = true,
                               .effect_if_undeclared = "its configs stay",
                               .effect_of_removal = "cleared of its configs",
                               .compare = broker_resource::compare,
                               .actions = broker_resource::actions,
                               .check = broker_resource::check};

}  // namespace topickeeper
