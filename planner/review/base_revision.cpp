#include "planner/review/base_revision.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
#include <tuple>

#include "base/lookup.h"
#include "base/overloaded.h"
#include "cluster/config/definitions.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"
#include "planner/diff.h"
#include "planner/resources/resource_type.h"
#include "spec/limits.h"

namespace topickeeper {
namespace {

// The inputs to a topic's placement. These are compared instead of the chosen brokers, which also
// depend on the rest of the plan.
std::string placement_inputs(const std::string& topic, const PlannedRevision& revision) {
  const std::set<BrokerId> drained = revision.options.drained();
  std::string text = to_string(Replicas(drained.begin(), drained.end()));
  const TopicSpec* spec = revision.desired.find(topic);
  if (!spec) return text;
  if (spec->replication_factor) text += std::to_string(spec->replication_factor->value);
  if (spec->brokers) text += to_string(spec->brokers->value);
  for (const Replicas& replicas : spec->assignment ? spec->assignment->value : Assignment())
    text += to_string(replicas);
  return text;
}

// One string for each thing that an action does. Equal effects give equal strings.
std::vector<std::string> effects_of(const Action& action, const PlannedRevision& revision) {
  const ResourceKey resource = resource_of(action);
  std::vector<std::string> effects;
  const auto add = [&](const std::string& what) {
    effects.push_back(fmt::format("{} {} {}", type_name(action), to_string(resource), what));
  };
  const auto add_changes = [&](const std::vector<ConfigChange>& changes) {
    for (const ConfigChange& change : changes)
      add(change.key + (change.to ? "=" + *change.to : ""));
  };
  std::visit(Overloaded{
                 [&](const CreateTopic& create) {
                   add(fmt::format("{} {} {}", create.partitions, create.config.size(),
                                   placement_inputs(create.topic, revision)));
                   add_changes(diff_configs({}, create.config));
                 },
                 [&](const AddPartitions& grow) { add(std::to_string(grow.count)); },
                 [&](const AlterConfig& alter) { add_changes(alter.changes); },
                 [&](const Reassign& reassign) { add(placement_inputs(reassign.topic, revision)); },
                 [&](const Claim& claim) { add(claim.owner); },
                 [&](const WritePassword& write) { add_changes({write.version}); },
                 [&](const auto&) { add(""); },
             },
             action);
  return effects;
}

// `identity` gives equal values for an item in the branch's plan and the same item in the base's.
template <typename Item, typename Identity>
std::vector<Origin> origins_of(const std::vector<Item>& branch, const std::vector<Item>& base,
                               Identity identity) {
  std::set<decltype(identity(base.front()))> known;
  for (const Item& item : base) known.insert(identity(item));
  return transformed(branch, [&](const Item& item) {
    return known.contains(identity(item)) ? Origin::existing : Origin::branch;
  });
}

std::tuple<ResourceKey, Rule, std::string> refusal_identity(const Refusal& refusal) {
  return {refusal.resource, refusal.rule, refusal.key};
}

// Most warnings come from no rule, so their text is all that identifies them.
std::string_view warning_identity(const Warning& warning) { return warning.message; }

void find_undeclared(const PlannedRevision& branch, const Desired& base, Origins& origins) {
  base.for_each([&](const auto& spec) {
    const ResourceKey resource = key_of(spec);
    if (spec.presence != Presence::present || branch.desired.mentions(resource) ||
        branch.plan.stopped_owners.contains(spec.owner) ||
        find_by(branch.desired.rejected, resource, &RejectedDeclaration::resource))
      return;
    if (resource.kind == ResourceKind::topic)
      return origins.undeclared_topics.push_back(resource.name);
    const auto& changes = branch.plan.changes;
    const auto change =
        std::ranges::lower_bound(changes, resource, std::less(), &ResourceChange::resource);
    if (change == changes.end() || change->resource != resource ||
        change->kind != ChangeKind::remove)
      origins.undeclared_others.push_back(resource);
  });
}

// No manifest can name a negative broker id, so no per-broker config applies to assumed brokers.
constexpr BrokerId first_assumed_broker = std::numeric_limits<BrokerId>::min();

// Higher than any realistic min.insync.replicas, so an unstated count causes no refusal.
constexpr int assumed_replicas = 9;

// A count that the base omits cannot be known, so it is assumed to equal the branch's.
TopicState assumed_state(const TopicSpec& before, const TopicSpec* after) {
  const auto count = [&](std::optional<Located<int>> TopicSpec::*field, int if_unstated) {
    if (before.*field) return (before.*field)->value;
    return after && after->*field ? (after->*field)->value : if_unstated;
  };
  const int partitions = count(&TopicSpec::partitions, 1);
  // Each revision is within the limit, but one's partitions with the other's factor may not be.
  Replicas replicas(std::min<int64_t>(count(&TopicSpec::replication_factor, assumed_replicas),
                                      spec::max_total_replicas / partitions));
  std::iota(replicas.begin(), replicas.end(), first_assumed_broker);
  return {
      .identity = {before.name},
      .assignment = before.assignment ? before.assignment->value : Assignment(partitions, replicas),
      .config = wanted_config(before.config, {}, {})};
}

// Assumes that the brokers' static configs are Kafka's built-in defaults.
BrokerDefaults assumed_defaults(const State& state) {
  ConfigMap built_in;
  for (const catalogue::Definition& entry : catalogue::definitions()) {
    const auto key = broker_synonym_of(entry.key);
    if (key && entry.builtin) built_in.emplace(*key, *entry.builtin);
  }
  BrokerDefaults defaults{.cluster = *state.config_of(default_broker_key())};
  for (const auto& [id, broker] : state.brokers)
    defaults.brokers[id] = {*state.config_of(broker_key(id)), built_in};
  return defaults;
}

}  // namespace

State assumed_state(const Desired& base, const Settings& base_settings, const Desired& branch,
                    const Settings& settings) {
  // Without kafkaVersion, the release is unknown, so writes are not checked against one.
  const bool checks_release = !settings.zookeeper.empty() && settings.kafka_version;
  State state{.capabilities = {.validates_configs = !checks_release,
                               .uses_zookeeper = !settings.zookeeper.empty()},
              .brokers = {{first_assumed_broker, {}}}};
  const auto store_owner = [&](const auto& spec, const TopicIdentity& identity) {
    const std::string& owner = spec.owner.empty() ? base_settings.owner : spec.owner;
    if (!owner.empty())
      state.store_entries[owner_entry_key(key_of(spec)).name] = encode(OwnerEntry{owner, identity});
  };
  for (const TopicSpec& spec : base.topics) {
    if (spec.presence != Presence::present) continue;
    const TopicState& topic = state.topics[spec.name] = assumed_state(spec, branch.find(spec.name));
    for (const BrokerId id : brokers_in(topic.assignment)) state.brokers[id];
    store_owner(spec, topic.identity);
  }
  for (const ResourceType* type : resource_types()) {
    if (is_entity(type->kind)) state.configs[all_of_kind(type->kind)] = ConfigMap();
  }
  for (const EntitySpec& spec : base.entities) {
    if (spec.presence != Presence::present) continue;
    state.configs[spec.resource] = wanted_config(spec.config, {}, {});
    store_owner(spec, {});
    if (const auto* version = find_in(spec.config.values, password_version_key))
      state.store_entries[password_entry_key(spec.resource).name] =
          encode(PasswordEntry{version->value});
  }
  for (const TopicSpec& spec : branch.topics) {
    if (!spec.assignment) continue;
    for (const BrokerId id : brokers_in(spec.assignment->value)) state.brokers[id];
  }
  for (const EntitySpec& spec : branch.entities) {
    if (const auto id = broker_id_of(spec.resource)) state.brokers[*id];
  }
  state.defaults = assumed_defaults(state);
  return state;
}

Plan with_origins(const PlannedRevision& branch, const PlannedRevision& base,
                  const std::optional<std::string>& base_problem) {
  Plan plan = branch.plan;
  if (base_problem) plan.warnings.push_back({{}, *base_problem});
  std::set<std::string> known;
  for (const Action& action : base.plan.actions()) {
    for (std::string& effect : effects_of(action, base)) known.insert(std::move(effect));
  }
  Origins origins{
      .refusals = origins_of(branch.plan.refusals, base.plan.refusals, refusal_identity),
      .warnings = origins_of(plan.warnings, base.plan.warnings, warning_identity)};
  find_undeclared(branch, base.desired, origins);
  for (const auto& [owner, errors] : plan.stopped_owners) {
    const Diagnostics* before = find_in(base.plan.stopped_owners, owner);
    if (before &&
        std::ranges::equal(errors, *before, {}, &Diagnostic::message, &Diagnostic::message))
      origins.stopped_owners.insert(owner);
  }
  for (const Action& action : branch.plan.actions()) {
    const auto is_known = [&](const std::string& effect) { return known.contains(effect); };
    origins.actions.push_back(std::ranges::all_of(effects_of(action, branch), is_known)
                                  ? Origin::existing
                                  : Origin::branch);
  }
  // If the branch edits a resource, even an existing refusal now holds back the branch's change.
  for (size_t i = 0; i < origins.refusals.size(); ++i) {
    const ResourceKey& resource = branch.plan.refusals[i].resource;
    if (branch.desired.presence_of(resource) &&
        branch.desired.owner_of(resource) == branch.plan.refusals[i].owner &&
        !same_desired_state(base.desired, branch.desired, resource))
      origins.refusals[i] = Origin::branch;
  }
  plan.origins = std::move(origins);
  return plan;
}

bool has_own_actions(const Plan& plan) {
  return plan.origins ? contains(plan.origins->actions, Origin::branch) : !plan.changes.empty();
}

bool has_own_refusals(const Plan& plan) {
  return plan.origins ? contains(plan.origins->refusals, Origin::branch) : !plan.refusals.empty();
}

bool has_own_errors(const Plan& plan) {
  return plan.stopped_owners.size() > (plan.origins ? plan.origins->stopped_owners.size() : 0);
}

}  // namespace topickeeper
