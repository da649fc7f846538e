#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/backoff.h"
#include "base/clock.h"
#include "planner/plan.h"
#include "report/status/status.h"

// The reasons for which the daemon waits before it acts on a planned change. Their state is only in
// memory, so after a restart a delete waits longer, and everything else is tried sooner.
namespace topickeeper {

// Why the actions of one resource must wait, and until when.
struct Hold {
  Drift::State state{};
  std::string reason{};
  Instant until{};
};

class RetryBackoff {
 public:
  void failed(const Action& action, const Outcome& outcome, Instant now);
  std::optional<Hold> hold(const ResourceKey& resource, Instant now) const;
  // Null unless an action on the resource has failed.
  const std::string* last_failure(const ResourceKey& resource) const;

  void reset(const ResourceKey& resource) { failures_.erase(resource); }
  void reset_all_but(const std::set<ResourceKey>& resources);

 private:
  struct Failure {
    std::string reason{};
    Instant next_try{};
    Backoff backoff{std::chrono::seconds(1), std::chrono::minutes(5)};
  };

  std::map<ResourceKey, Failure> failures_;
};

// Delays each delete, so that there is time to revert the commit that asked for it.
class DeleteDelay {
 public:
  // The delay starts when this first sees the delete. Any other kind of change cancels it.
  std::optional<Hold> hold(const ResourceChange& change, Duration delay, Instant now);

  void reset(const ResourceKey& resource) { pending_.erase(resource); }
  void reset_all_but(const std::set<ResourceKey>& resources);

 private:
  struct PendingDelete {
    TopicIdentity identity;
    Instant since;
  };

  std::map<ResourceKey, PendingDelete> pending_;
};

// Leaves a resource alone for a while if a concurrent writer keeps changing it back.
class FlapDetector {
 public:
  void corrected(const Action& action, Instant now);
  std::optional<Hold> hold(const ResourceChange& change, Instant now) const;

  void reset(const ResourceKey& resource) { corrections_.erase(resource); }
  void reset_expired(Instant now);

 private:
  struct Correction {
    Instant at;
    size_t replaced;  // a hash of the value that was replaced
  };

  std::map<ResourceKey, std::vector<Correction>> corrections_;  // oldest first, and never empty
};

}  // namespace topickeeper
