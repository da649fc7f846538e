#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/lookup.h"
#include "planner/placement/partition_placement.h"

namespace topickeeper::placement {

// Decides between transfers that are equal in balance and cost. Each field is what the transfer
// adds. They are compared in order, and less is better.
struct TieBreak {
  int64_t single_replica_imbalance = 0;
  int64_t topic_imbalance = 0;
  int64_t bytes_copied = 0;

  auto operator<=>(const TieBreak&) const = default;
  TieBreak operator+(const TieBreak& other) const;
  bool is_improvement() const { return *this < TieBreak(); }
};

// One step of the search: a replica goes to another broker. It is valid until a replica leaves
// `from`.
struct Transfer {
  int from = 0;
  int to = 0;
  int position = 0;  // among the movable replicas on `from`
  TieBreak tie_break{};
};

// Which broker holds each replica, and which transfers are allowed. The cost of a transfer is the
// change in the number of replicas to copy: 1 if it leaves one of the partition's original brokers
// for a new one, -1 if it does the reverse, and otherwise 0.
class Layout {
 public:
  static constexpr int no_transfer = 2;  // above every real cost

  // `counts` already includes `placements`, which are changed in place.
  Layout(std::vector<int> racks, ReplicaCounts counts, std::span<PartitionPlacement> placements);

  int brokers() const { return static_cast<int>(racks_.size()); }
  int load(int broker) const { return counts_.load(broker); }
  int movable_on(int broker) const { return static_cast<int>(movable_[broker].size()); }

  bool has_transfer(int from, int to, int cost) const {
    return transfers_[transfer_index(from, to, cost)] > 0;
  }

  // The cost of the cheapest transfer, or `no_transfer`.
  int cost(int from, int to) const {
    int least = -1;
    while (least < no_transfer && !has_transfer(from, to, least)) ++least;
    return least;
  }

  // The transfer with the best tie-break among `sample` replicas on `from`. If none of those can
  // go, it is the next one that can. Precondition: has_transfer(from, to, cost).
  Transfer best_transfer(int from, int to, int cost, int sample);

  void apply(const Transfer& transfer);
  void undo(const Transfer& last);

 private:
  size_t transfer_index(int from, int to, int cost) const {
    return (from * racks_.size() + to) * 3 + cost + 1;
  }

  TieBreak tie_break_of(const PartitionPlacement& placement, int from, int to, int cost) const;
  void count_transfers(const PartitionPlacement& placement, int delta);

  std::vector<int> racks_;
  ReplicaCounts counts_;
  std::span<PartitionPlacement> placements_;
  std::vector<std::vector<int>> movable_;  // by broker: placements with a movable replica there
  std::vector<int> cursors_;               // by broker: where the last sample of movable_ ended
  std::vector<int> transfers_;             // how many placements allow each transfer at each cost

  // Scratch space for count_transfers. It is all zero between calls.
  std::vector<int> replicas_in_rack_;
  std::vector<int> has_replica_;
  std::vector<int> is_original_;
};

}  // namespace topickeeper::placement
