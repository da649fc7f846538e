#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "spec/desired.h"
#include "spec/settings/settings.h"

namespace topickeeper {

// Where the state that a plan is made against comes from, in order of how much it tells. Each rule
// says which basis it needs.
enum class PlanBasis {
  none,      // every declared resource counts as new
  declared,  // an earlier revision of the manifests, assumed to have been applied
  live,      // a cluster, or a snapshot of one
};

// The part of the cluster that is planned again after an earlier plan of everything.
struct ChangedResources {
  std::set<std::string, std::less<>> topics{};
  std::set<ResourceKind> entity_kinds{};  // all entities of a kind are read at once

  bool empty() const { return topics.empty() && entity_kinds.empty(); }
};

struct Scope {
  std::vector<std::string> only{};  // if not empty, only the topics that match these globs
  std::optional<std::set<ResourceKey>> resources{};  // if set, only these
  bool finishes_moves = true;                        // resume the moves that an earlier run left
  PlanBasis basis = PlanBasis::live;
  // If set, the plan has what a plan of everything would have for these resources, and no warning
  // about the whole cluster. Only `scope_of_changes` knows which sets can be planned like that.
  std::optional<ChangedResources> changed{};

  bool selects(std::string_view topic) const;
  bool selects(const ResourceKey& resource) const;
  // Whether the run leaves the other resources to someone else.
  bool is_narrowed() const { return resources || !only.empty(); }

  // These take time in proportion to `changed`, if that is set.
  std::vector<const TopicSpec*> topics_in(const Desired& desired) const;
  std::vector<const EntitySpec*> entities_in(const Desired& desired) const;
  void for_each(const Desired& desired, const auto& visit) const {
    for (const TopicSpec* spec : topics_in(desired)) visit(*spec);
    for (const EntitySpec* spec : entities_in(desired)) visit(*spec);
  }
  // The live topics among `changed`, or all of them if that is not set.
  std::vector<const ByName<TopicState>::value_type*> changed_topics_in(const State& state) const;
};

// What a run permits in addition to the rules that `allow` names.
struct Consent {
  std::set<Rule> implied{};  // rules that are waived because the command asks for exactly that
  bool during_pause = false;
};

// How a run treats the moves that earlier runs have recorded.
struct ResumeOptions {
  bool any_owner = false;          // also resumes the abandoned moves of other owners
  bool replaces_throttle = false;  // uses the throttle of the settings, not the recorded one
  std::optional<std::string>
      runner_id{};  // a daemon's own heartbeat does not keep it from its moves
};

struct PlanOptions {
  Settings settings{};  // after flags and environment variables have been applied
  Scope scope{};
  Consent consent{};
  std::map<BrokerId, BrokerId> replacements{};  // old to new
  int64_t now = 0;  // milliseconds since 1970, to tell which pauses and heartbeats have expired
  bool rebalance = false;  // as `settings.rebalance` says
  ResumeOptions resume{};
  std::optional<double> rebalance_trigger{};  // see RebalanceGoal
  std::optional<int64_t> max_bytes{};         // to copy
  std::set<BrokerId> demoted{};
  bool reports_health = false;  // warn of declared topics that are offline or below min ISR

  // Options for the Kafka-style commands, which do only what their flags say. Typing such a command
  // counts as consent. Pauses do not stop it, because a pause exists so that people can work by
  // hand.
  static PlanOptions for_command(Settings settings);

  bool allows(Rule rule) const;

  // Managed services forbid explicit assignments, so the broker places a topic whenever it can.
  // It avoids cordoned brokers by itself, but knows nothing of drains.
  bool lets_broker_place(const TopicSpec& spec, const State& state) const;
  bool is_internal(std::string_view topic) const;
  // Whether it asks for moves of topics that no manifest declares.
  bool moves_any_topic() const { return rebalance || !demoted.empty() || !drained().empty(); }
  std::set<BrokerId> drained() const;  // includes the brokers that are being replaced
};

// A scope of exactly the resources that `desired` declares. It does not resume moves.
Scope scope_of(const Desired& desired);

}  // namespace topickeeper
