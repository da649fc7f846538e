#pragma once

#include <optional>
#include <string>

#include "cluster/state.h"
#include "cluster/writes.h"

// What the planner, the executor and the back ends all need to agree on about one move.
namespace topickeeper {

enum class MoveStage {
  waiting,
  running,
  moved,
  diverged,  // the partition is somewhere else, or on its way there
};

MoveStage stage_of(const Move& move, const TopicState& live);

// Why Kafka could not carry the move through now, if so: it needs a live leader and live
// destinations. `state` must hold the topic's health.
std::optional<std::string> why_not_movable(const std::string& topic, const Move& move,
                                           const State& state);

// Why the move would leave fewer in-sync replicas than the topic needs and has, if it would.
std::optional<std::string> why_below_min_isr(const std::string& topic, const Move& move,
                                             const State& state);

}  // namespace topickeeper
