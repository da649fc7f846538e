#include "cluster/resources/scram_user.h"

#include "base/lookup.h"
#include "cluster/store/entries.h"
#include "planner/resources/resource_type.h"

// Kafka cannot say which password a user has, so a store entry holds its `passwordVersion`.
namespace topickeeper {
namespace scram_user_resource {
namespace {

std::optional<std::string> stored_entry(const ResourceDiff& diff, const State& state) {
  return value_in(state.store_entries, password_entry_key(diff.resource).name);
}

// Null if the user is to be removed.
const std::string* declared_version(const ResourceDiff& diff) {
  const auto* version = find_in(diff.declared.values, password_version_key);
  return version && diff.presence == Presence::present ? &version->value : nullptr;
}

void compare(ResourceDiff& diff, const State& state, const Settings& /*settings*/) {
  const std::string* version = declared_version(diff);
  const auto live = state.config_of(diff.resource);
  if (!version || !live) return compare_config(diff, state, {}, {});
  const auto stored = stored_entry(diff, state);
  // Assuming the declared version would lose a rotation, if the entry is in another store.
  const auto entry = stored ? decode_password_entry(*stored) : PasswordEntry{"1"};
  if (state.store_denied || !entry) {
    diff.unreadable = {"the version of its password is unknown: " +
                       (entry ? *state.store_denied : entry.error().message)};
    return;
  }
  if (!live->empty() && entry->password_version == *version) return;
  diff.kind = live->empty() ? ChangeKind::create : ChangeKind::update;
  diff.config_changes = {{.key = std::string(password_version_key), .to = *version}};
  if (!live->empty()) diff.config_changes.front().from = entry->password_version;
  diff.config_before = *live;
  diff.config_after = scram_credential_set;
}

PlacementResult<std::vector<Action>> actions(const ResourceDiff& diff,
                                             const ActionContext& context) {
  if (diff.deletes()) return alter_config(diff, context);
  return std::vector<Action>{WritePassword{diff.resource, diff.entity->password_secret,
                                           diff.config_changes.front(),
                                           stored_entry(diff, context.state)}};
}

// The user was made by other means, so its password is taken to be the first version.
bool is_adopted(const ResourceDiff& diff, const State& state) {
  return declared_version(diff) && !diff.kind && !stored_entry(diff, state);
}

std::vector<std::string> warnings(const ResourceDiff& diff, const State& state) {
  if (!is_adopted(diff, state)) return {};
  return {diff.subject() + " already exists, and keeps its password until passwordVersion changes"};
}

std::optional<StoreUpdate> store_update(const ResourceDiff& diff, const State& state) {
  const ResourceKey key = password_entry_key(diff.resource);
  if (is_adopted(diff, state))
    return StoreUpdate{{key, {}, encode(PasswordEntry{*declared_version(diff)})}};
  const auto stored = stored_entry(diff, state);
  if (declared_version(diff) || !stored) return std::nullopt;
  return StoreUpdate{{key, stored}, diff.kind ? std::optional(diff.resource) : std::nullopt};
}

}  // namespace
}  // namespace scram_user_resource

const ResourceType scram_user_type{.kind = ResourceKind::scram_user,
                                   .noun = "SCRAM user",
                                   .effect_if_undeclared = "the user can still log in",
                                   .compare = scram_user_resource::compare,
                                   .actions = scram_user_resource::actions,
                                   .warnings = scram_user_resource::warnings,
                                   .store_update = scram_user_resource::store_update};

}  // namespace topickeeper
