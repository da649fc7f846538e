#pragma once

#include <string>
#include <vector>

#include "cluster/state.h"
#include "cluster/store/entries.h"
#include "planner/options.h"
#include "planner/plan.h"

// The emergency brake. Times are milliseconds since 1970.
namespace topickeeper {

// Those of either store. A record that cannot be read pauses everything, since it may have meant
// to.
std::vector<PauseEntry> active_pauses(const State& state, int64_t now);

// Tells which resources are to be left as they are, and why.
class Pauses {
 public:
  Pauses(const State& state, const PlanOptions& options);

  // "paused", or "paused for another 3h". Empty if it is not. A glob names topics, so only a pause
  // of everything covers the other kinds. `spec` may be null.
  std::string describe(const ResourceKey& resource, const TopicSpec* spec = nullptr) const;
  bool cover(const ResourceKey& resource, const TopicSpec* spec = nullptr) const {
    return !describe(resource, spec).empty();
  }

 private:
  const PlanOptions& options_;
  std::vector<PauseEntry> recorded_;
};

// Records `pause`, or with no `until` lifts the pause of that glob. Also clears expired ones.
Plan plan_pause(const PauseEntry& pause, const State& state, int64_t now);

}  // namespace topickeeper
