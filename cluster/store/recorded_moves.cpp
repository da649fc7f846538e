#include "cluster/store/recorded_moves.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/moves.h"
#include "cluster/resources/entities.h"

namespace topickeeper {

std::string_view topic_of_move_item(std::string_view item) {
  return item.substr(0, item.find(move_slot_separator));
}

ByName<int64_t> heartbeats(const State& state) {
  ByName<int64_t> until;
  for (const auto& [id, data] : entries_in(state.store_entries, heartbeat_entries)) {
    if (const auto entry = decode_heartbeat_entry(data)) until[id] = entry->until;
  }
  return until;
}

std::vector<RecordedMoves> recorded_moves(const State& state, int64_t now) {
  const ByName<int64_t> alive_until = heartbeats(state);
  std::vector<RecordedMoves> all;
  for (const auto& [item, data] : entries_in(state.store_entries, move_entries)) {
    RecordedMoves& recorded =
        all.emplace_back(RecordedMoves{.topic = std::string(topic_of_move_item(item)),
                                       .stored = std::string(data),
                                       .entry = decode_move_entry(data)});
    if (recorded.topic != item)
      recorded.slot =
          static_cast<int>(parse_integer(item.substr(recorded.topic.size() + 1)).value_or(0));
    if (recorded.entry && recorded.entry->runner)
      recorded.runner_alive = now < value_in(alive_until, *recorded.entry->runner).value_or(0);
  }
  return all;
}

std::vector<MoveEntry> move_entries_of(const State& state, std::string_view topic) {
  std::vector<MoveEntry> found;
  for (const auto& [rest, data] : entries_in(state.store_entries, move_entry_key(topic).name)) {
    if (!topic_of_move_item(rest).empty()) continue;  // a topic with a longer name
    if (auto entry = decode_move_entry(data)) found.push_back(std::move(*entry));
  }
  return found;
}

void ThrottlesInUse::add(ByName<std::vector<Move>>& moves, const std::string& topic,
                         const Move& move, int64_t bytes_per_second) {
  if (bytes_per_second == 0 || move.added().empty()) return;
  moves[topic].push_back(move);
  for (const Replicas* replicas : {&move.from, &move.to}) {
    for (const BrokerId id : *replicas) {
      int64_t& rate = rates.try_emplace(id, bytes_per_second).first->second;
      rate = std::min(rate, bytes_per_second);
    }
  }
}

bool ThrottlesInUse::includes(const ResourceKey& resource) const {
  if (resource.kind == ResourceKind::topic)
    return running.contains(resource.name) || queued.contains(resource.name);
  const auto id = broker_id_of(resource);
  return id && rates.contains(*id);
}

ThrottlesInUse throttles_in_use(std::span<const RecordedMoves> recorded, const State& state) {
  ThrottlesInUse in_use;
  for (const RecordedMoves& one : recorded) {
    if (!one.entry) continue;
    const MoveEntry& entry = *one.entry;
    const TopicState* live = find_in(state.topics, one.topic);
    // If the topic cannot be read, any of its moves may be running.
    const auto stage = [&](const Move& move) {
      if (!live) return MoveStage::waiting;
      return live->unreadable ? MoveStage::running : stage_of(move, *live);
    };
    // Someone else's move may leave the partition where it was, and the runner then starts its own.
    const auto may_yet_start = [&](const Move& move) {
      return stage(move) == MoveStage::waiting || live->moving.contains(move.partition);
    };
    for (const Move& move : entry.moves) {
      if (stage(move) == MoveStage::running) {
        in_use.add(in_use.running, one.topic, move, entry.throttle);
      } else if (one.runner_alive && may_yet_start(move)) {
        in_use.add(in_use.queued, one.topic, move, entry.throttle);
      }
    }
    for (const Move& move : entry.cancelled) {
      if (stage(move) == MoveStage::running || (!live && one.runner_alive))
        in_use.add(in_use.running, one.topic, move, entry.throttle);
    }
  }
  return in_use;
}

}  // namespace topickeeper
