#include "reconciler/daemon/owner_status.h"

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {

ByName<int> count_topics_by_owner(const Desired& desired) {
  ByName<int> counts;
  for (const TopicSpec& spec : desired.topics) ++counts[spec.owner];
  return counts;
}

std::vector<OwnerStatus> owner_statuses(const Revision& revision,
                                        const ByName<int>& topics_by_owner,
                                        const DaemonStatus& status) {
  ByName<OwnerStatus> owners;
  for (const auto& [name, load] : revision.desired.owners) {
    if (!load.is_selected) continue;
    OwnerStatus& owner =
        owners[name] = {.name = name,
                        .sync = SyncState::in_sync,
                        .revision = revision.name_for(name).id,
                        .declared_topics = value_in(topics_by_owner, name).value_or(0)};
    if (!load.errors.empty()) owner.problem = printable(first_error(load.errors).message);
    if (owner.problem || status.cluster_problem || status.source_problem)
      owner.sync = SyncState::error;
  }
  if (owners.empty()) return {};
  const auto count = [&](const std::string& name, int OwnerStatus::*field, SyncState at_least) {
    OwnerStatus* owner = find_in(owners, name);
    if (!owner) return;
    ++(owner->*field);
    owner->sync = std::max(owner->sync, at_least);
  };
  for (const Unmanaged& one : status.unmanaged)
    count(one.owner, &OwnerStatus::unmanaged, SyncState::in_sync);
  for (const Drift& drift : status.drift)
    count(drift.owner, &OwnerStatus::drifted,
          drift.state == Drift::State::failing ? SyncState::error : SyncState::out_of_sync);
  std::set<std::pair<std::string, ResourceKey>> refused;
  for (const Refusal& refusal : status.refusals) {
    if (refused.emplace(refusal.owner, refusal.resource).second)
      count(refusal.owner, &OwnerStatus::refused, SyncState::out_of_sync);
  }

  for (const OwnerStatus& before : status.owners) {
    if (OwnerStatus* owner = find_in(owners, before.name))
      owner->applied_revision = before.applied_revision;
  }
  return transformed(owners, [](const auto& named) {
    OwnerStatus owner = named.second;
    if (owner.sync == SyncState::in_sync) owner.applied_revision = owner.revision;
    return owner;
  });
}

}  // namespace topickeeper
