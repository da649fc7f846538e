#include "planner/placement/replica_placer.h"

#include <algorithm>
#include <tuple>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

// One eligible broker while a topic is being placed.
struct Seat {
  BrokerId id = 0;
  int rack = 0;
  int replicas = 0;
  int leaders = 0;
  int topic_replicas = 0;
  int topic_leaders = 0;
  std::vector<int> follows{};  // by seat: this topic's partitions that it backs up for that leader
};

using Seats = Replicas;  // indexes into the pool; a partition's leader comes first

// Soft constraints rank the brokers that the hard ones leave. The lowest rank wins, and each
// element breaks the ties of those before it. A topic is spread before the cluster is evened, or
// one new broker would take all of a new topic's traffic.
auto leader_rank(const Seat& seat) {
  return std::tuple{seat.topic_leaders, seat.leaders, seat.topic_replicas, seat.replicas};
}

auto follower_rank(const Seat& seat, int same_rack, int leader) {
  return std::tuple{same_rack, seat.topic_replicas, seat.replicas, seat.follows[leader]};
}

class TopicPlacement {
 public:
  explicit TopicPlacement(std::vector<Seat> pool) : pool_(std::move(pool)) {}

  Assignment place(int count, int replication_factor) {
    std::vector<Seats> partitions(count);
    for (Seats& seats : partitions) {
      seats.reserve(replication_factor);
      const auto leader = std::ranges::min_element(pool_, {}, leader_rank);
      seats.push_back(static_cast<int>(leader - pool_.begin()));
      ++leader->leaders;
      ++leader->topic_leaders;
      tally(seats.front(), seats.front(), 1);
    }
    for (Seats& seats : partitions) {
      while (count_of(seats) < replication_factor) {
        seats.push_back(best_follower(seats, -1));
        tally(seats.back(), seats.front(), 1);
      }
    }
    // The last partitions can be cornered into a poor choice; earlier ones then make room, if any
    // broker is to spare.
    const int passes = count_of(pool_) > replication_factor ? 4 : 0;
    for (int pass = 0; pass < passes && improve(partitions); ++pass) {
    }
    for (Seats& seats : partitions) {
      for (int& seat : seats) seat = pool_[seat].id;
    }
    return partitions;
  }

 private:
  void tally(int seat, int leader, int sign) {
    pool_[seat].replicas += sign;
    pool_[seat].topic_replicas += sign;
    pool_[seat].follows[leader] += sign;
  }

  // The best seat beside `chosen`, of which `incumbent` (if any) is up for replacement.
  int best_follower(const Seats& chosen, int incumbent) const {
    const auto rank = [&](int seat) {
      const auto shares_rack = [&](int other) {
        return other != incumbent && pool_[other].rack == pool_[seat].rack;
      };
      return follower_rank(pool_[seat],
                           static_cast<int>(std::ranges::count_if(chosen, shares_rack)),
                           chosen.front());
    };
    int best = incumbent;
    auto best_rank = rank(std::max(best, 0));
    for (int seat = 0; seat < count_of(pool_); ++seat) {
      if (std::ranges::count(chosen, seat) > 0) continue;
      if (const auto seat_rank = rank(seat); best < 0 || seat_rank < best_rank) {
        best = seat;
        best_rank = seat_rank;
      }
    }
    return best;
  }

  bool improve(std::vector<Seats>& partitions) {
    bool changed = false;
    for (Seats& seats : partitions) {
      for (size_t i = 1; i < seats.size(); ++i) {
        tally(seats[i], seats.front(), -1);
        const int better = best_follower(seats, seats[i]);
        changed = changed || better != seats[i];
        seats[i] = better;
        tally(better, seats.front(), 1);
      }
    }
    return changed;
  }

  std::vector<Seat> pool_;
};

}  // namespace

ReplicaPlacer::ReplicaPlacer(const State& state, std::set<BrokerId> drained)
    : state_(state), roster_(Roster::of(state.brokers, std::move(drained))) {
  for (const auto& [id, broker] : state.brokers) load_[id];
  for (const auto& [name, topic] : state.topics) {
    if (topic.moving.empty() && !topic.deleting) {
      record(topic.assignment);
      continue;
    }
    record(topic.assignment, 0);
    if (!topic.deleting) record(topic.target_assignment());
  }
}

void ReplicaPlacer::record(const Assignment& assignment, int sign) {
  for (const Replicas& replicas : assignment) {
    for (const BrokerId id : replicas) {
      const auto [load, is_new] = load_.try_emplace(id);
      if (is_new) roster_.known.insert(id);
      load->second.replicas += sign;
    }
    if (!replicas.empty()) load_[replicas.front()].leaders += sign;
  }
}

PlacementResult<void> ReplicaPlacer::check_explicit(const Assignment& assignment) const {
  for (const Replicas& replicas : assignment) {
    if (auto known = roster_.check_known(replicas); !known) return known;
    for (const BrokerId id : replicas) {
      if (!roster_.drained.contains(id)) continue;
      return tl::unexpected(PlacementError{Rule::placement, fmt::format("broker {} is drained", id),
                                           "name another broker in replicaAssignment"});
    }
  }
  if (const auto down = state_.down_brokers(assignment); !down.empty()) {
    return tl::unexpected(
        PlacementError{Rule::busy, describe_down_brokers(down), "run again once it is back"});
  }
  return {};
}

PlacementResult<std::vector<BrokerId>> ReplicaPlacer::eligible(const std::vector<BrokerId>* allowed,
                                                               int needed) const {
  return roster_.eligible(allowed, needed);
}

Assignment ReplicaPlacer::place(const Assignment& existing, int count, int replication_factor,
                                const std::vector<BrokerId>& pool) const {
  std::vector<Seat> seats;
  std::map<std::string_view, int> racks;
  for (const BrokerId id : pool) {
    // A broker with no rack is a rack of its own.
    const std::string& rack = state_.brokers.at(id).rack;
    const int rack_index =
        rack.empty() ? count_of(seats) : racks.try_emplace(rack, count_of(seats)).first->second;
    seats.push_back({id, rack_index, load_.at(id).replicas, load_.at(id).leaders, 0, 0,
                     std::vector<int>(pool.size())});
  }
  for (const Replicas& replicas : existing) {
    for (const BrokerId id : replicas) {
      const auto seat = std::ranges::lower_bound(seats, id, {}, &Seat::id);
      if (seat == seats.end() || seat->id != id) continue;
      ++seat->topic_replicas;
      if (id == replicas.front()) ++seat->topic_leaders;
    }
  }
  return TopicPlacement(std::move(seats)).place(count, replication_factor);
}

}  // namespace topickeeper
