#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/glob_index.h"
#include "cluster/state.h"
#include "cluster/store/entries.h"
#include "planner/options.h"
#include "planner/plan.h"

// A pause stops topickeeper from changing resources. Times are milliseconds since 1970.
namespace topickeeper {

inline constexpr int64_t undecodable_pause_end = std::numeric_limits<int64_t>::max();

// The unexpired pauses in both stores. An entry that cannot be decoded pauses everything, because
// we cannot tell what it covers.
std::vector<PauseEntry> active_pauses(const State& state, int64_t now);

class Pauses {
 public:
  Pauses(const State& state, const PlanOptions& options);

  // Returns "paused" or "paused for another 3h", or nothing if the resource is not paused. Globs
  // match topic names, so only a pause of everything covers other kinds. `spec` may be null.
  std::optional<std::string> describe(const ResourceKey& resource,
                                      const TopicSpec* spec = nullptr) const;
  bool is_paused(const ResourceKey& resource, const TopicSpec* spec = nullptr) const {
    return describe(resource, spec).has_value();
  }

 private:
  const PlanOptions& options_;
  std::vector<PauseEntry> stored_;
  GlobIndex globs_;  // of `stored_`
};

// Stores `pause`, or lifts the pause of that glob if `until` is 0. Also removes expired pauses.
Plan plan_pause(const PauseEntry& pause, const State& state, int64_t now);

struct PauseStatus {
  bool is_paused = false;
  std::vector<std::string> other_globs{};  // that are paused, sorted
  int64_t matching_topics = 0;
};

// `via_brokers` is the same cluster as read through the Admin API, and may be null.
PauseStatus pause_status(const std::string& glob, const State& state, const State* via_brokers,
                         int64_t now);

}  // namespace topickeeper
