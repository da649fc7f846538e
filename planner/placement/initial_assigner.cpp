#include "planner/placement/initial_assigner.h"

namespace topickeeper::placement {
namespace {

// Each rank is a list of soft constraints. Its fields are compared in order, and the lowest wins.

enum class ReplicaHealth { in_sync, out_of_sync, down, down_and_out_of_sync };

// Which replicas to keep when the replication factor goes down.
struct KeepRank {
  ReplicaHealth health{};
  int replicas_in_rack = 0;
  bool is_not_leader = false;
  bool is_not_preferred_leader = false;
  int topic_replicas = 0;
  int replicas = 0;

  auto operator<=>(const KeepRank&) const = default;
};

// Which broker gets a partition's next replica. The topic's count comes before the total, or one
// empty broker would take all of the first topics.
struct DestinationRank {
  int replicas_in_rack = 0;
  bool needs_copy = false;
  bool is_not_replacement = false;
  int topic_replicas = 0;
  int replicas = 0;

  auto operator<=>(const DestinationRank&) const = default;
};

bool lacks_replicas(const PartitionPlacement& placement) {
  return count_of(placement.fixed) + count_of(placement.movable) < placement.replication_factor;
}

// The broker of lowest rank that has no replica of the partition yet. Ties go to the first.
template <typename Rank>
std::optional<int> best_unused(const PartitionPlacement& placement, std::span<const int> brokers,
                               Rank rank) {
  std::optional<int> best;
  decltype(rank(0)) best_rank{};
  for (const int broker : brokers) {
    if (placement.has_replica_on(broker)) continue;
    if (const auto its_rank = rank(broker); !best || its_rank < best_rank) {
      best = broker;
      best_rank = its_rank;
    }
  }
  return best;
}

template <typename T>
const T* entry_for(const std::vector<T>* by_partition, int partition) {
  if (!by_partition || partition >= count_of(*by_partition)) return nullptr;
  return &(*by_partition)[partition];
}

}  // namespace

PartitionPlacement InitialAssigner::assign(int topic, int partition) {
  const ExistingTopic& existing = request_.topics[topic];
  const Replicas& current = (*existing.current)[partition];
  const int factor = existing.replication_factor.value_or(count_of(current));
  PartitionPlacement placement{.topic = topic,
                               .partition = partition,
                               .replication_factor = factor,
                               .eligible = eligible_for(existing)};
  if (const int64_t* bytes = entry_for(existing.bytes, partition)) placement.bytes = *bytes;
  if (existing.traffic)
    placement.traffic = value_in(*existing.traffic, partition).value_or(PartitionTraffic());
  for (const int broker : index_.numbers(current)) {
    counts_.remove(topic, broker, count_of(current));
    if (index_.may_hold(broker, existing) && !contains(placement.original, broker))
      placement.original.push_back(broker);
  }

  if (count_of(placement.original) > factor) {
    choose_replicas_to_keep(placement);
  } else {
    placement.fixed = placement.original;
  }
  const Brokers replacements = replacement_brokers(current, existing);
  if (request_.rebalance) {
    // A rebalance may move every replica that could also be put back.
    std::erase_if(placement.fixed, [&](int broker) { return index_.takes_replicas(broker); });
    placement.movable.clear();
    placement.eligible = eligible_for(existing);
  } else {
    for (const int broker : replacements) {
      if (lacks_replicas(placement) && !placement.has_replica_on(broker))
        placement.fixed.push_back(broker);
    }
  }
  add_missing_replicas(placement, replacements);

  for (const int broker : placement.fixed) counts_.add(topic, broker, factor);
  for (const int broker : placement.movable) counts_.add(topic, broker, factor);
  return placement;
}

const Brokers& InitialAssigner::eligible_for(const ExistingTopic& topic) {
  const auto [entry, is_new] = eligible_by_allowed_.try_emplace(topic.allowed);
  if (is_new) entry->second = index_.eligible_for(topic);
  return entry->second;
}

Brokers InitialAssigner::replacement_brokers(const Replicas& current,
                                             const ExistingTopic& topic) const {
  Brokers brokers;
  for (const BrokerId id : current) {
    const BrokerId* replacement = find_in(request_.replacements, id);
    if (!replacement || !request_.live.contains(*replacement)) continue;
    const int broker = index_.number(*replacement);
    if (index_.may_hold(broker, topic)) brokers.push_back(broker);
  }
  return brokers;
}

int InitialAssigner::replicas_in_rack_of(int broker, const PartitionPlacement& placement) const {
  const std::vector<int>& racks = index_.racks();
  const auto shares_rack = [&](int other) { return racks[other] == racks[broker]; };
  return static_cast<int>(std::ranges::count_if(placement.fixed, shares_rack) +
                          std::ranges::count_if(placement.movable, shares_rack));
}

// A kept follower stays movable, so that balancing can keep an equally healthy one instead.
void InitialAssigner::choose_replicas_to_keep(PartitionPlacement& placement) {
  const ExistingTopic& existing = request_.topics[placement.topic];
  const PartitionHealth* health = entry_for(existing.health, placement.partition);
  const BrokerId preferred = (*existing.current)[placement.partition].front();
  const auto health_of = [&](int broker) {
    const bool in_sync = !health || contains(health->in_sync, index_.id(broker));
    if (index_.is_live(broker))
      return in_sync ? ReplicaHealth::in_sync : ReplicaHealth::out_of_sync;
    return in_sync ? ReplicaHealth::down : ReplicaHealth::down_and_out_of_sync;
  };
  const auto leads = [&](int broker) { return health && health->leader == index_.id(broker); };
  const auto rank = [&](int broker) {
    return KeepRank{.health = health_of(broker),
                    .replicas_in_rack = replicas_in_rack_of(broker, placement),
                    .is_not_leader = !leads(broker),
                    .is_not_preferred_leader = index_.id(broker) != preferred,
                    .topic_replicas = counts_.of_topic(placement.topic, broker),
                    .replicas = counts_.load(broker)};
  };
  while (lacks_replicas(placement))
    placement.fixed.push_back(best_unused(placement, placement.original, rank).value());

  const ReplicaHealth worst_kept = health_of(placement.fixed.back());
  std::erase_if(placement.original, [&](int broker) { return health_of(broker) > worst_kept; });
  Brokers& eligible = eligible_after_decrease_.emplace_back();
  for (const int broker : placement.original) {
    if (health_of(broker) < worst_kept || !index_.takes_replicas(broker)) continue;
    if (leads(broker) || index_.id(broker) == preferred) continue;
    eligible.push_back(broker);
    if (std::erase(placement.fixed, broker) > 0) placement.movable.push_back(broker);
  }
  std::ranges::sort(eligible);
  placement.eligible = eligible;
}

void InitialAssigner::add_missing_replicas(PartitionPlacement& placement,
                                           const Brokers& replacements) const {
  const auto rank = [&](int broker) {
    return DestinationRank{.replicas_in_rack = replicas_in_rack_of(broker, placement),
                           .needs_copy = !contains(placement.original, broker),
                           .is_not_replacement = !contains(replacements, broker),
                           .topic_replicas = counts_.of_topic(placement.topic, broker),
                           .replicas = counts_.load(broker)};
  };
  while (lacks_replicas(placement)) {
    // No broker ranks better than a live original one in an unused rack, so try those first.
    std::optional<int> best = best_unused(placement, placement.original, rank);
    if (!best || replicas_in_rack_of(*best, placement) > 0 || !index_.takes_replicas(*best))
      best = best_unused(placement, placement.eligible, rank);
    placement.movable.push_back(best.value());
  }
}

}  // namespace topickeeper::placement
