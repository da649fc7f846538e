#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/backoff.h"
#include "reconciler/source/source.h"
#include "report/status/status.h"

namespace topickeeper {

// What keeps the daemon from acting on a plan at once: a failing resource backs off, a delete
// waits, and a value that keeps being changed back is left alone for a while. All in memory, so a
// restart errs towards waiting longer for a delete, and trying sooner for the rest.
class Restraint {
 public:
  struct Hold {
    Drift::State state{};
    std::string reason{};
    Instant until{};
  };

  // A resource that is declared differently now gets a fresh start. `before` may be null.
  void revise(const Revision* before, const Revision& after);

  // Why one resource's actions must wait, if they must.
  std::optional<Hold> hold(const ResourceChange& change, Duration delete_after, Instant now);

  void ended(const Action& action, const Outcome& outcome, Instant now);

  // Every other resource matches its manifest.
  void only_these_differ(const std::set<ResourceKey>& resources, Instant now);

  // Whether it matched its present declaration at some time, so that a difference is drift.
  bool has_drifted(const ResourceKey& resource) const { return !revised_.contains(resource); }

  // Why its last try failed, if it did.
  const std::string* failure_of(const ResourceKey& resource) const;

 private:
  struct Failing {
    std::string reason{};
    Instant next_try{};
    Backoff backoff{std::chrono::seconds(1), std::chrono::minutes(5)};
  };
  struct Correction {
    Instant at;
    size_t undone;  // a hash of the value that was put right
  };
  struct Doomed {
    TopicIdentity identity;
    Instant since;
  };

  std::optional<Hold> conflict(const Action& action, Instant now);

  std::set<ResourceKey> revised_;
  std::map<ResourceKey, Failing> failing_;
  std::map<ResourceKey, Doomed> doomed_;
  std::map<ResourceKey, std::vector<Correction>> corrections_;
};

}  // namespace topickeeper
