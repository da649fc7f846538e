#include "planner/placement/replica_placer.h"

#include <algorithm>

#include "base/lookup.h"

namespace topickeeper {
namespace {

// One eligible broker while a topic is being placed.
struct BrokerCandidate {
  BrokerId id = 0;
  int rack = 0;
  bool is_full = false;
  Load total{};
  Load of_topic{};
  std::vector<int> follows{};  // by leader: how many of the topic's partitions it follows there
};

// Soft constraints rank the brokers that pass the hard ones. The fields are compared in order, and
// the lowest rank wins. The topic's counts come before the totals, or one new broker would take all
// of a new topic's traffic.
struct LeaderRank {
  bool is_full = false;
  int topic_leaders = 0;
  int leaders = 0;
  int topic_replicas = 0;
  int replicas = 0;

  auto operator<=>(const LeaderRank&) const = default;
};

struct FollowerRank {
  int replicas_in_rack = 0;
  bool is_full = false;
  int topic_replicas = 0;
  int replicas = 0;
  int follows_same_leader = 0;

  auto operator<=>(const FollowerRank&) const = default;
};

LeaderRank leader_rank(const BrokerCandidate& broker) {
  return {.is_full = broker.is_full,
          .topic_leaders = broker.of_topic.leaders,
          .leaders = broker.total.leaders,
          .topic_replicas = broker.of_topic.replicas,
          .replicas = broker.total.replicas};
}

// Until `place` returns, its replica lists hold indexes into the pool instead of broker ids.
class TopicPlacer {
 public:
  explicit TopicPlacer(std::vector<BrokerCandidate> pool) : pool_(std::move(pool)) {}

  Assignment place(int count, int replication_factor) {
    Assignment partitions(count);
    for (Replicas& replicas : partitions) {
      const auto leader = std::ranges::min_element(pool_, {}, leader_rank);
      replicas.push_back(static_cast<int>(leader - pool_.begin()));
      ++leader->total.leaders;
      ++leader->of_topic.leaders;
      count_replica(replicas.front(), replicas.front(), 1);
    }
    for (Replicas& replicas : partitions) {
      while (count_of(replicas) < replication_factor) {
        replicas.push_back(best_follower(replicas, std::nullopt));
        count_replica(replicas.back(), replicas.front(), 1);
      }
    }
    // The last partitions may have had only poor choices left. If there is a spare broker, choosing
    // each follower again lets the earlier partitions make room.
    const int passes = count_of(pool_) > replication_factor ? 4 : 0;
    for (int pass = 0; pass < passes && improve_followers(partitions); ++pass) {
    }
    for (Replicas& replicas : partitions) {
      for (int& broker : replicas) broker = pool_[broker].id;
    }
    return partitions;
  }

 private:
  void count_replica(int broker, int leader, int delta) {
    pool_[broker].total.replicas += delta;
    pool_[broker].of_topic.replicas += delta;
    pool_[broker].follows[leader] += delta;
  }

  // The best broker to add to `chosen`, or to put in the place of `current`, which wins ties.
  int best_follower(const Replicas& chosen, std::optional<int> current) const {
    const auto rank = [&](int broker) {
      const BrokerCandidate& candidate = pool_[broker];
      const auto shares_rack = [&](int other) {
        return other != current && pool_[other].rack == candidate.rack;
      };
      return FollowerRank{
          .replicas_in_rack = static_cast<int>(std::ranges::count_if(chosen, shares_rack)),
          .is_full = candidate.is_full,
          .topic_replicas = candidate.of_topic.replicas,
          .replicas = candidate.total.replicas,
          .follows_same_leader = candidate.follows[chosen.front()]};
    };
    std::optional<int> best = current;
    FollowerRank best_rank = best ? rank(*best) : FollowerRank();
    for (int broker = 0; broker < count_of(pool_); ++broker) {
      if (contains(chosen, broker)) continue;
      if (const FollowerRank its_rank = rank(broker); !best || its_rank < best_rank) {
        best = broker;
        best_rank = its_rank;
      }
    }
    return best.value();
  }

  bool improve_followers(Assignment& partitions) {
    bool changed = false;
    for (Replicas& replicas : partitions) {
      for (size_t i = 1; i < replicas.size(); ++i) {
        count_replica(replicas[i], replicas.front(), -1);
        const int better = best_follower(replicas, replicas[i]);
        changed = changed || better != replicas[i];
        replicas[i] = better;
        count_replica(better, replicas.front(), 1);
      }
    }
    return changed;
  }

  std::vector<BrokerCandidate> pool_;
};

}  // namespace

ReplicaPlacer::ReplicaPlacer(const State& state, std::set<BrokerId> drained,
                             ExcludedBrokers excluded, const DiskRoom& room)
    : state_(state),
      eligibility_(BrokerEligibility::of(state.brokers, std::move(drained), std::move(excluded))) {
  for (const auto& [id, broker] : state.brokers) load_[id];
  for (const auto& [id, left] : room) {
    if (left < 0) full_.insert(id);
  }
  for (const auto& [name, topic] : state.topics) {
    for (const Replicas& replicas : topic.assignment)
      eligibility_.known.insert(replicas.begin(), replicas.end());
    if (!topic.deleting) add_load(topic.target_assignment());
  }
}

void ReplicaPlacer::change_load(const Assignment& assignment, int delta) {
  for (const Replicas& replicas : assignment) {
    eligibility_.known.insert(replicas.begin(), replicas.end());
    for (const BrokerId id : replicas) load_[id].replicas += delta;
    if (!replicas.empty()) load_[replicas.front()].leaders += delta;
  }
}

PlacementResult<void> ReplicaPlacer::check_explicit(const Assignment& assignment) const {
  for (const Replicas& replicas : assignment) {
    if (auto known = eligibility_.check_known(replicas); !known) return known;
    for (const BrokerId id : replicas) {
      if (eligibility_.drained.contains(id)) {
        return tl::unexpected(PlacementError{Rule::placement,
                                             fmt::format("broker {} is drained", id),
                                             "name another broker in replicaAssignment"});
      }
      if (const Exclusion* why = find_in(eligibility_.excluded, id))
        return tl::unexpected(
            PlacementError{Rule::placement, describe_exclusion(id, *why), why->hint});
    }
  }
  if (const auto down = state_.down_brokers(assignment); !down.empty()) {
    return tl::unexpected(
        PlacementError{Rule::busy, describe_down_brokers(down), "run again once it is back"});
  }
  return {};
}

Assignment ReplicaPlacer::place(const Assignment& existing, int count, int replication_factor,
                                const std::vector<BrokerId>& pool) const {
  std::vector<BrokerCandidate> candidates;
  std::map<std::string_view, int> racks;
  for (const BrokerId id : pool) {
    // A broker with no rack counts as a rack of its own.
    const std::string& rack = state_.brokers.at(id).rack;
    const int index = count_of(candidates);
    candidates.push_back(
        {.id = id,
         .rack = rack.empty() ? index : racks.try_emplace(rack, index).first->second,
         .is_full = full_.contains(id),
         .total = load_.at(id),
         .follows = std::vector<int>(pool.size())});
  }
  for (const Replicas& replicas : existing) {
    for (const BrokerId id : replicas) {
      const auto broker = std::ranges::lower_bound(candidates, id, {}, &BrokerCandidate::id);
      if (broker == candidates.end() || broker->id != id) continue;
      ++broker->of_topic.replicas;
      if (id == replicas.front()) ++broker->of_topic.leaders;
    }
  }
  return TopicPlacer(std::move(candidates)).place(count, replication_factor);
}

}  // namespace topickeeper
