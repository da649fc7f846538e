#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "cluster/store/entries.h"

namespace topickeeper {

// A move entry, as found in the store.
struct RecordedMoves {
  std::string topic{};
  int slot = 0;
  std::string stored{};
  Result<MoveEntry> entry{};
  bool runner_alive = false;

  ResourceKey key() const { return move_entry_key(topic, slot); }
};

// Every move entry in `state`. `now` is in milliseconds since 1970.
std::vector<RecordedMoves> recorded_moves(const State& state, int64_t now);

// The readable entries of one topic. It does not look at heartbeats.
std::vector<MoveEntry> move_entries_of(const State& state, std::string_view topic);

// The topic that an item of `move_entries` is about.
std::string_view topic_of_move_item(std::string_view item);

// When each runner's heartbeat lapses, by the runner's id.
ByName<int64_t> heartbeats(const State& state);

// The throttles that moves depend on.
struct ThrottlesInUse {
  // A broker has one rate for all of its moves, so it gets the lowest that any of them was given.
  std::map<BrokerId, int64_t> rates{};
  ByName<std::vector<Move>> running{};  // by topic
  ByName<std::vector<Move>> queued{};   // those that a live runner may start at any moment

  // `moves` is `running` or `queued`. A move that copies nothing, or has no rate, needs no
  // throttle.
  void add(ByName<std::vector<Move>>& moves, const std::string& topic, const Move& move,
           int64_t bytes_per_second);

  bool includes(const ResourceKey& resource) const;
};

// `state` must hold the topic of each entry whose runner is not alive.
ThrottlesInUse throttles_in_use(std::span<const RecordedMoves> recorded, const State& state);

}  // namespace topickeeper
