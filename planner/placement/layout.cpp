#include "planner/placement/layout.h"

#include <algorithm>
#include <optional>

#include "base/lookup.h"

namespace topickeeper::placement {
namespace {

// A broker's seats are listed topic by topic. Steps of a prime larger than the list visit each
// once, in an order that mixes the topics.
constexpr int sampling_stride = 1'000'000'007;

int cost_of_move(const Seating& seating, int from, int to) {
  return (contains(seating.home, from) ? 1 : 0) - (contains(seating.home, to) ? 1 : 0);
}

}  // namespace

bool Seating::is_on(int broker) const {
  return contains(movable, broker) || contains(fixed, broker);
}

Layout::Layout(std::vector<int> racks, Census census, std::span<Seating> seatings)
    : racks_(std::move(racks)),
      census_(std::move(census)),
      seatings_(seatings),
      held_(racks_.size()),
      cursors_(racks_.size()),
      ways_(racks_.size() * racks_.size() * 3),
      in_rack_(racks_.size()),
      taken_(racks_.size()),
      at_home_(racks_.size()) {
  for (int index = 0; index < count_of(seatings_); ++index) {
    for (const int broker : seatings_[index].movable) held_[broker].push_back(index);
    count_ways(seatings_[index], 1);
  }
}

Move Layout::choose(int from, int to, int cost, int sample) {
  const std::vector<int>& held = held_[from];
  // Reading in order is several times faster, and will do if all are to be compared anyway.
  const int step = sample >= count_of(held) ? 1 : sampling_stride % count_of(held);
  int& place = cursors_[from];
  std::optional<Move> best;
  for (int left = ways_[way(from, to, cost)], seen = 0; left > 0 && (!best || seen < sample);
       ++seen) {
    place = (place + step) % count_of(held);
    const Seating& seating = seatings_[held[place]];
    if (cost_of_move(seating, from, to) != cost || !allows(seating, from, to)) continue;
    --left;
    const Harm harm = harm_of(seating, from, to, cost);
    if (!best || harm < best->harm) best = Move{from, to, place, harm};
  }
  return best.value();
}

void Layout::apply(const Move& move) {
  std::vector<int>& held = held_[move.from];
  const int index = held[move.place];
  held[move.place] = held.back();
  held.pop_back();
  held_[move.to].push_back(index);

  Seating& seating = seatings_[index];
  count_ways(seating, -1);
  std::replace(seating.movable.begin(), seating.movable.end(), move.from, move.to);
  count_ways(seating, 1);
  census_.count(seating.topic, move.from, seating.sole, -1);
  census_.count(seating.topic, move.to, seating.sole, 1);
}

void Layout::undo(const Move& last) { apply({last.to, last.from, movable_on(last.to) - 1}); }

bool Layout::allows(const Seating& seating, int from, int to) const {
  int lead = 0;  // of the rack that is left over the rack that is entered
  for (const auto* seats : {&seating.fixed, &seating.movable}) {
    for (const int seat : *seats) {
      if (seat == to) return false;
      if (racks_[seat] == racks_[from]) ++lead;
      if (racks_[seat] == racks_[to]) --lead;
    }
  }
  if (racks_[from] != racks_[to] && lead <= 0) return false;
  return count_of(seating.pool) == brokers() ||
         std::binary_search(seating.pool.begin(), seating.pool.end(), to);
}

// Unevenness is half the sum of the squared counts.
Harm Layout::harm_of(const Seating& seating, int from, int to, int cost) const {
  return {seating.sole ? census_.sole(to) - census_.sole(from) + 1 : 0,
          census_.of_topic(seating.topic, to) - census_.of_topic(seating.topic, from) + 1,
          cost * seating.bytes};
}

// Agrees with `allows`, but looks facts up in tables: most of a large plan's time is spent here.
void Layout::count_ways(const Seating& seating, int sign) {
  const auto mark = [&](int by) {
    for (const auto* seats : {&seating.fixed, &seating.movable}) {
      for (const int seat : *seats) {
        in_rack_[racks_[seat]] += by;
        taken_[seat] += by;
      }
    }
    for (const int broker : seating.home) at_home_[broker] = by > 0 ? 1 : 0;
  };
  mark(1);
  for (const int from : seating.movable) {
    const int rack = racks_[from];
    const int crowd = in_rack_[rack];
    int* const row = &ways_[way(from, 0, at_home_[from])];
    for (const int to : seating.pool) {
      const bool keeps_spread = racks_[to] == rack || in_rack_[racks_[to]] < crowd;
      if (keeps_spread && taken_[to] == 0) row[3 * to - at_home_[to]] += sign;
    }
  }
  mark(-1);
}

}  // namespace topickeeper::placement
