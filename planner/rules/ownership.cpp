
#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "planner/rules/checks.h"
#include "spec/owners/boundary.h"

namespace topickeeper::checks {
namespace {

// An owner that declares only a replication factor accepts any brokers.
bool owner_accepts_move(const ResourceDiff& diff, const State& state) {
  const TopicDiff& topic = diff.topic;
  if (!topic.moves || topic.grows || !diff.config_changes.empty() ||
      owner_declares_placement(diff.resource, state))
    return false;
  return std::ranges::equal(topic.live->target_assignment(), topic.replica_counts(), {},
                            count_of<Replicas>);
}

// Whether the settings and manifests show that the `recorded` owner has given the resource up. That
// can be known only of one of `owners`.
bool has_given_up(const std::string& recorded, const ResourceKey& resource,
                  const RuleContext& context) {
  const Settings& settings = context.options.settings;
  const OwnerLoad* load = find_in(context.desired.owners, recorded);
  // If it still declared the resource, one of the two declarations would have been rejected.
  return load && (!load->incomplete || authority_over(resource, settings.owners.at(recorded),
                                                      settings) < Authority::owner);
}

}  // namespace

RuleViolations grantees_acl(const ResourceDiff& diff, const RuleContext& context) {
  if (!diff.deletes() || !diff.entity->is_grantees) return {};
  const auto recorded = recorded_owner(diff.resource, context.state).value_or(std::nullopt);
  if (recorded && (recorded == diff.owner || diff.entity->shared_with.contains(*recorded)))
    return {};
  return {{fmt::format("{} is outside the boundary of '{}', which did not create it",
                       diff.subject(), diff.owner),
           "remove only the ACLs on the topic", diff.where}};
}

RuleViolations other_owner(const ResourceDiff& diff, const RuleContext& context) {
  const std::string us(diff.owner);
  const bool claims = !us.empty() && diff.presence == Presence::present;
  if (!claims && !diff.kind) return {};

  const auto& denied = context.state.store_denied;
  if (diff.deletes() && diff.presence == Presence::absent && denied) {
    return {{fmt::format("{} may have an owner or be paused: {}", diff.subject(), *denied), "",
             diff.where}};
  }
  auto owner = recorded_owner(diff.resource, context.state);
  if (!owner) {
    return {{fmt::format("the record of who owns {} cannot be read: {}", diff.subject(),
                         owner.error().message),
             "", diff.where}};
  }
  if (diff.deletes() && owner->value_or(us) == us)
    owner = owner_in_store_topic(diff.resource, context.state);
  if (!*owner || *owner == us || leaves_owner_as_is(diff, **owner) ||
      has_given_up(**owner, diff.resource, context))
    return {};
  const std::string belongs = fmt::format("{} belongs to the owner '{}'", diff.subject(), **owner);
  if (!context.options.consent.implied.contains(Rule::other_owner)) {
    return {{belongs,
             us.empty() ? "if that is you, pass --owner"
                        : "they can let go of it with state: unmanaged",
             diff.where}};
  }
  if (owner_accepts_move(diff, context.state)) return {};
  return {{.message = fmt::format("{}, whose next apply or daemon will undo this; to hold that "
                                  "off, run: topickeeper pause {} --for 4h",
                                  belongs, diff.topic.spec ? diff.resource.name : "'*'"),
           .needs_explicit_waiver = diff.presence == Presence::absent}};
}

RuleViolations mass_delete(const ResourceDiff& diff, const RuleContext& context) {
  const Orphans& orphans = context.orphans;
  if (!diff.deletes() || !orphans.verified.contains(diff.resource)) return {};
  const std::string& owner = orphans.verified.at(diff.resource);
  const Orphans::Count& count = (diff.topic.spec ? orphans.topics : orphans.others).at(owner);
  if (!count.is_mass_prune()) return {};
  const std::string all = fmt::format(", which is all that '{}' owns", owner);
  return {{fmt::format("{} is among {} being pruned{}", diff.subject(),
                       counted(count.pruned, diff.topic.spec ? "topic" : "resource"),
                       count.pruned < count.owned ? "" : all),
           "check that no manifest is missing"}};
}

}  // namespace topickeeper::checks
