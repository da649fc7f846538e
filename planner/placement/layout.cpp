#include "planner/placement/layout.h"

#include <utility>

#include "planner/placement/constraints.h"

namespace topickeeper::placement {
namespace {

// A broker's replicas are listed topic by topic. Stepping by a prime that is larger than the list
// visits each of them once, in an order that mixes the topics.
constexpr int sampling_stride = 1'000'000'007;

}  // namespace

TieBreak TieBreak::operator+(const TieBreak& other) const {
  return {single_replica_imbalance + other.single_replica_imbalance,
          topic_imbalance + other.topic_imbalance, bytes_copied + other.bytes_copied};
}

Layout::Layout(std::vector<int> racks, ReplicaCounts counts,
               std::span<PartitionPlacement> placements)
    : racks_(std::move(racks)),
      counts_(std::move(counts)),
      placements_(placements),
      movable_(racks_.size()),
      cursors_(racks_.size()),
      transfers_(racks_.size() * racks_.size() * 3),
      replicas_in_rack_(racks_.size()),
      has_replica_(racks_.size()),
      is_original_(racks_.size()) {
  for (int index = 0; index < count_of(placements_); ++index) {
    for (const int broker : placements_[index].movable) movable_[broker].push_back(index);
    count_transfers(placements_[index], 1);
  }
}

Transfer Layout::best_transfer(int from, int to, int cost, int sample) {
  const std::vector<int>& movable = movable_[from];
  // The order does not need mixing if the sample covers the whole list.
  const int step = sample >= count_of(movable) ? 1 : sampling_stride % count_of(movable);
  int& position = cursors_[from];
  int remaining = transfers_[transfer_index(from, to, cost)];
  std::optional<Transfer> best;
  for (int seen = 0; remaining > 0 && (!best || seen < sample); ++seen) {
    position = (position + step) % count_of(movable);
    const PartitionPlacement& placement = placements_[movable[position]];
    if (placement.added_copies(from, to) != cost ||
        broken_constraint({racks_, placement, from, to}))
      continue;
    --remaining;
    const TieBreak tie_break = tie_break_of(placement, from, to, cost);
    if (!best || tie_break < best->tie_break) best = Transfer{from, to, position, tie_break};
  }
  return best.value();
}

void Layout::apply(const Transfer& transfer) {
  std::vector<int>& movable = movable_[transfer.from];
  const int index = movable[transfer.position];
  movable[transfer.position] = movable.back();
  movable.pop_back();
  movable_[transfer.to].push_back(index);

  PartitionPlacement& placement = placements_[index];
  count_transfers(placement, -1);
  std::ranges::replace(placement.movable, transfer.from, transfer.to);
  count_transfers(placement, 1);
  counts_.remove(placement.topic, transfer.from, placement.replication_factor);
  counts_.add(placement.topic, transfer.to, placement.replication_factor);
}

void Layout::undo(const Transfer& last) { apply({last.to, last.from, movable_on(last.to) - 1}); }

// Imbalance is half the sum of the squared counts, so a transfer adds `to - from + 1` to it.
TieBreak Layout::tie_break_of(const PartitionPlacement& placement, int from, int to,
                              int cost) const {
  const int topic = placement.topic;
  TieBreak added{.topic_imbalance = counts_.of_topic(topic, to) - counts_.of_topic(topic, from) + 1,
                 .bytes_copied = cost * placement.bytes};
  if (placement.replication_factor == 1)
    added.single_replica_imbalance =
        counts_.single_replicas(to) - counts_.single_replicas(from) + 1;
  return added;
}

// Adds `delta` to the count of each transfer that breaks no constraint. It uses tables instead of
// asking `broken_constraint`, because a large plan spends most of its time here.
void Layout::count_transfers(const PartitionPlacement& placement, int delta) {
  const auto mark = [&](int by) {
    for (const auto* brokers : {&placement.fixed, &placement.movable}) {
      for (const int broker : *brokers) {
        replicas_in_rack_[racks_[broker]] += by;
        has_replica_[broker] += by;
      }
    }
    for (const int broker : placement.original) is_original_[broker] = by > 0 ? 1 : 0;
  };
  mark(1);
  for (const int from : placement.movable) {
    const int rack = racks_[from];
    const int in_source_rack = replicas_in_rack_[rack];
    const int cost_of_leaving = is_original_[from];
    for (const int to : placement.eligible) {
      if (keeps_rack_spread(racks_[to] == rack, in_source_rack, replicas_in_rack_[racks_[to]]) &&
          has_replica_[to] == 0)
        transfers_[transfer_index(from, to, cost_of_leaving - is_original_[to])] += delta;
    }
  }
  mark(-1);
}

}  // namespace topickeeper::placement
