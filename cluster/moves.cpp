#include "cluster/moves.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/data_loss.h"

namespace topickeeper {
namespace {

bool is_out_of_order(const Move& cancelled, const TopicState& live) {
  const int partition = cancelled.partition;
  return stage_of(cancelled, live) == MoveStage::diverged && !live.moving.contains(partition) &&
         partition >= 0 && partition < count_of(live.assignment) &&
         std::ranges::is_permutation(live.assignment[partition], cancelled.from);
}

Move reorder_of(const Move& cancelled, const TopicState& live) {
  return {cancelled.partition, live.assignment[cancelled.partition], cancelled.from};
}

// The replicas that the controller may want in sync before it ends the move.
Replicas awaited_replicas(const Move& move, const Capabilities& capabilities) {
  if (capabilities.moves_need_all_replicas_live || !capabilities.is_kraft()) return move.to;
  // KRaft changes the order of replicas at once.
  if (std::ranges::is_permutation(move.from, move.to)) return {};
  const bool shrinks = move.to.size() < move.from.size();
  return capabilities.moves_wait_only_for_new_replicas && !shrinks ? move.added() : move.to;
}

// KRaft rejects a target that names a cordoned broker, even one that has the replica already.
std::optional<BrokerId> cordoned_in_target(const std::string& topic, const Move& move,
                                           const State& state) {
  const TopicState* live = find_in(state.topics, topic);
  if (live && live->moving.contains(move.partition)) return std::nullopt;
  const auto found = std::ranges::find_first_of(move.to, state.cordoned);
  return found == move.to.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

MoveStage stage_of(const Move& move, const TopicState& live) {
  if (move.partition < 0 || move.partition >= count_of(live.assignment)) return MoveStage::diverged;
  if (const Replicas* target = find_in(live.moving, move.partition)) {
    // Kafka may list a running move's replicas in a different order.
    return std::ranges::is_permutation(*target, move.to) ? MoveStage::running : MoveStage::diverged;
  }
  const Replicas& replicas = live.assignment[move.partition];
  if (replicas == move.to) return MoveStage::moved;
  return replicas == move.from ? MoveStage::waiting : MoveStage::diverged;
}

std::optional<std::string> why_not_movable(const std::string& topic, const Move& move,
                                           const State& state) {
  const auto down = state.down_brokers({awaited_replicas(move, state.capabilities)});
  if (!down.empty())
    return fmt::format("partition {} cannot move while {}", move.partition,
                       describe_down_brokers(down));
  if (const auto cordoned = cordoned_in_target(topic, move, state)) {
    return fmt::format("partition {} cannot move to {} while broker {} is cordoned", move.partition,
                       to_string(move.to), *cordoned);
  }
  if (state.brokers.contains(state.health_of(topic, move.partition).leader)) return std::nullopt;
  const auto sources = state.down_brokers({move.from});
  return fmt::format("partition {} has no leader to copy from{}", move.partition,
                     sources.empty() ? "" : ", as " + describe_down_brokers(sources));
}

std::optional<std::string> why_below_min_isr(const std::string& topic, const Move& move,
                                             const State& state) {
  const Replicas& in_sync = state.health_of(topic, move.partition).in_sync;
  const auto after = std::ranges::count_if(
      move.to, [&](BrokerId id) { return contains(in_sync, id) || !contains(move.from, id); });
  const int64_t required =
      EffectiveConfig{state.topics.at(topic).config, state.defaults}.min_in_sync(move.to);
  if (after >= std::min<int64_t>({required, count_of(in_sync), count_of(move.to)}))
    return std::nullopt;
  return fmt::format("partition {} would be left with {} in sync and min.insync.replicas is {}",
                     move.partition, after, required);
}

bool reorder_would_lose_records(const std::string& topic, const Move& cancelled,
                                const State& state) {
  const TopicState& live = state.topics.at(topic);
  if (!is_out_of_order(cancelled, live)) return false;
  const Move back = reorder_of(cancelled, live);
  return !losses_of_moves({&back, 1}, {live.config, state.defaults}).found.empty();
}

std::optional<Move> reorder_after_cancel(const std::string& topic, const Move& cancelled,
                                         const State& state) {
  const TopicState& live = state.topics.at(topic);
  if (!is_out_of_order(cancelled, live) || reorder_would_lose_records(topic, cancelled, state))
    return std::nullopt;
  const Move back = reorder_of(cancelled, live);
  return why_not_movable(topic, back, state) ? std::nullopt : std::optional(back);
}

bool is_fully_cancelled(const std::string& topic, const Move& cancelled, const State& state) {
  const TopicState& live = state.topics.at(topic);
  if (stage_of(cancelled, live) == MoveStage::running) return !state.capabilities.cancels_moves;
  const Replicas* target = find_in(live.moving, cancelled.partition);
  const bool is_being_reordered = target && std::ranges::is_permutation(*target, cancelled.from);
  return !is_being_reordered &&
         (!is_out_of_order(cancelled, live) || reorder_would_lose_records(topic, cancelled, state));
}

}  // namespace topickeeper
