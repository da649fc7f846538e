#pragma once

#include <optional>
#include <string>

#include "cluster/state.h"
#include "cluster/writes.h"

// Questions about one move that the planner, the executor and the back ends must answer alike.
namespace topickeeper {

enum class MoveStage {
  waiting,
  running,
  moved,
  diverged,  // the partition is on, or is moving to, other replicas than planned
};

MoveStage stage_of(const Move& move, const TopicState& live);

// Explains why Kafka could not complete the move now. A move needs a live leader and live
// destination brokers, and often the replicas that stay must be live too. Precondition: `state`
// holds the topic's health.
std::optional<std::string> why_not_movable(const std::string& topic, const Move& move,
                                           const State& state);

// Explains why the move would leave too few in-sync replicas: fewer than min.insync.replicas, and
// also fewer than the partition has now.
std::optional<std::string> why_below_min_isr(const std::string& topic, const Move& move,
                                             const State& state);

// Whether a cancelled move's replicas are in another order than at first, and the original leader
// keeps fewer records than the present one. The order then stays.
bool reorder_would_lose_records(const std::string& topic, const Move& cancelled,
                                const State& state);

// The move that puts a cancelled move's replicas back in their original order, if they are in
// another and can be reordered now. Precondition: `state` holds the topic's health.
std::optional<Move> reorder_after_cancel(const std::string& topic, const Move& cancelled,
                                         const State& state);

// Whether nothing is left to do, now or later, to take a cancelled move back.
bool is_fully_cancelled(const std::string& topic, const Move& cancelled, const State& state);

}  // namespace topickeeper
