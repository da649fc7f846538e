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

// What the state that is planned against rests on. A rule runs only if it has the facts.
enum class PlanBasis {
  none,      // every declared resource counts as new
  declared,  // an earlier revision of the manifests, taken to have been applied
  live,      // a cluster, or a snapshot of one
};

// What a plan is about.
struct Scope {
  std::vector<std::string> only{};                   // globs; if any, only the topics that match
  std::optional<std::set<ResourceKey>> resources{};  // if set, only these
  bool finishes_moves = true;                        // that an earlier run left
  PlanBasis basis = PlanBasis::live;

  bool selects(std::string_view topic) const;
  bool selects(const ResourceKey& resource) const;
  bool is_narrowed() const { return resources || !only.empty(); }
};

// What a run consents to besides the rules that `allow` names.
struct Consent {
  std::set<Rule> implied{};  // by typing a command that can mean nothing else
  bool during_pause = false;
};

struct PlanOptions {
  Settings settings{};  // with flags and variables already laid over the file
  Scope scope{};
  Consent consent{};
  std::map<BrokerId, BrokerId> replacements{};  // old to new
  int64_t now = 0;  // milliseconds since 1970, to tell which pauses have expired
  bool rebalance = false;

  // For Kafka's commands, which do what their flags say and no more. Typing one is consent, and a
  // pause is there so that someone can work by hand.
  static PlanOptions for_command(Settings settings);

  bool allows(Rule rule) const;

  // Managed services forbid explicit assignments, so one is given only where it is needed.
  bool lets_broker_place(const TopicSpec& spec, const State& state) const;
  bool is_internal(std::string_view topic) const;
  std::set<BrokerId> drained() const;  // with those being replaced
};

// Just what `desired` declares.
Scope scope_of(const Desired& desired);

}  // namespace topickeeper
