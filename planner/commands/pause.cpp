#include "planner/commands/pause.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "planner/pauses.h"

namespace topickeeper {

PauseStatus pause_status(const std::string& glob, const State& state, const State* via_brokers,
                         int64_t now) {
  std::set<std::string> globs;
  for (const State* source : {&state, via_brokers}) {
    if (!source) continue;
    for (const PauseEntry& pause : active_pauses(*source, now)) globs.insert(pause.glob);
  }
  const bool is_paused = globs.erase(glob) > 0;
  const auto matches = [&](const auto& topic) { return matches_glob(glob, topic.first); };
  return {.is_paused = is_paused,
          .other_globs = {globs.begin(), globs.end()},
          .matching_topics = std::ranges::count_if(state.topics, matches)};
}

}  // namespace topickeeper
