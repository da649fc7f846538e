#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster/state.h"

namespace topickeeper {

// What `pause` and `resume` report about a glob.
struct PauseStatus {
  bool is_paused = false;
  std::vector<std::string> other_globs{};  // that are paused, sorted
  int64_t matching_topics = 0;
};

// `via_brokers` is the same cluster as read through the Admin API, and may be null.
PauseStatus pause_status(const std::string& glob, const State& state, const State* via_brokers,
                         int64_t now);

}  // namespace topickeeper
