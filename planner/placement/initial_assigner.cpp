#include "planner/placement/initial_assigner.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/lookup.h"

namespace topickeeper::placement {
namespace {

int seats_in(const Seating& seating) { return count_of(seating.fixed) + count_of(seating.movable); }

// The broker of lowest rank that has no seat yet; the first, among equals.
template <typename Rank>
std::optional<int> best_vacant(const Seating& seating, std::span<const int> brokers, Rank rank) {
  std::optional<int> best;
  decltype(rank(0)) best_rank{};
  for (const int broker : brokers) {
    if (seating.is_on(broker)) continue;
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

Seating Usher::seat(int topic, int partition) {
  const ExistingTopic& resident = request_.topics[topic];
  const Replicas& current = (*resident.current)[partition];
  const int size = resident.replication_factor.value_or(count_of(current));
  Seating seating{.topic = topic, .partition = partition, .sole = size == 1};
  seating.pool = pool_of(resident);
  if (const int64_t* bytes = entry_for(resident.bytes, partition)) seating.bytes = *bytes;
  for (const int broker : site_.numbers(current)) {
    census_.count(topic, broker, current.size() == 1, -1);
    if (site_.may_stay(broker, resident) && !contains(seating.home, broker)) {
      seating.home.push_back(broker);
    }
  }

  if (count_of(seating.home) > size) {
    shrink(seating, size);
  } else {
    seating.fixed = seating.home;
  }
  const Brokers heirs = heirs_of(current, resident);
  if (request_.rebalance) {
    // Everything on a live broker is open again.
    std::erase_if(seating.fixed, [&](int broker) { return site_.is_live(broker); });
    seating.movable.clear();
    seating.pool = pool_of(resident);
  } else {
    for (const int heir : heirs) {
      if (seats_in(seating) < size && !seating.is_on(heir)) seating.fixed.push_back(heir);
    }
  }
  fill(seating, size, heirs);

  for (const int broker : seating.fixed) census_.count(topic, broker, seating.sole, 1);
  for (const int broker : seating.movable) census_.count(topic, broker, seating.sole, 1);
  return seating;
}

const Brokers& Usher::pool_of(const ExistingTopic& topic) {
  const auto [entry, is_new] = pools_.try_emplace(topic.allowed);
  if (is_new) entry->second = site_.pool(topic);
  return entry->second;
}

Brokers Usher::heirs_of(const Replicas& current, const ExistingTopic& topic) const {
  Brokers heirs;
  for (const BrokerId id : current) {
    const BrokerId* heir = find_in(request_.replacements, id);
    if (!heir || !request_.live.contains(*heir)) continue;
    if (site_.may_stay(site_.number(*heir), topic)) heirs.push_back(site_.number(*heir));
  }
  return heirs;
}

int Usher::rack_mates(const Seating& seating, int broker) const {
  const std::vector<int>& racks = site_.racks();
  int mates = 0;
  for (const int seat : seating.fixed) mates += racks[seat] == racks[broker] ? 1 : 0;
  for (const int seat : seating.movable) mates += racks[seat] == racks[broker] ? 1 : 0;
  return mates;
}

// Chooses the replicas that survive a decrease. Those that could as well be others stay movable.
void Usher::shrink(Seating& seating, int size) {
  const ExistingTopic& resident = request_.topics[seating.topic];
  const PartitionHealth* health = entry_for(resident.health, seating.partition);
  const BrokerId preferred = (*resident.current)[seating.partition].front();
  const auto staleness = [&](int broker) {
    const bool in_sync = !health || contains(health->in_sync, site_.id(broker));
    return (in_sync ? 0 : 1) + (site_.is_live(broker) ? 0 : 2);
  };
  const auto leads = [&](int broker) { return health && health->leader == site_.id(broker); };
  const auto rank = [&](int broker) {
    return std::array{staleness(broker),
                      rack_mates(seating, broker),
                      leads(broker) ? 0 : 1,
                      site_.id(broker) == preferred ? 0 : 1,
                      census_.of_topic(seating.topic, broker),
                      census_.load(broker)};
  };
  while (seats_in(seating) < size) {
    seating.fixed.push_back(best_vacant(seating, seating.home, rank).value());
  }

  const int stalest_kept = staleness(seating.fixed.back());
  std::erase_if(seating.home, [&](int broker) { return staleness(broker) > stalest_kept; });
  Brokers& pool = survivor_pools_.emplace_back();
  for (const int broker : seating.home) {
    if (staleness(broker) < stalest_kept || !site_.is_live(broker)) continue;
    if (leads(broker) || site_.id(broker) == preferred) continue;
    pool.push_back(broker);
    if (std::erase(seating.fixed, broker) > 0) seating.movable.push_back(broker);
  }
  std::sort(pool.begin(), pool.end());
  seating.pool = pool;
}

// Each further replica goes to a rack that has the fewest. Topics are spread before loads are
// evened, or one empty broker would take all of the first topics.
void Usher::fill(Seating& seating, int size, const Brokers& heirs) const {
  const auto rank = [&](int broker) {
    return std::array{rack_mates(seating, broker), contains(seating.home, broker) ? 0 : 1,
                      contains(heirs, broker) ? 0 : 1, census_.of_topic(seating.topic, broker),
                      census_.load(broker)};
  };
  while (seats_in(seating) < size) {
    // Nothing beats staying at home alone in a rack, which spares a search of the whole pool.
    std::optional<int> best = best_vacant(seating, seating.home, rank);
    if (!best || rack_mates(seating, *best) > 0 || !site_.is_live(*best)) {
      best = best_vacant(seating, seating.pool, rank);
    }
    seating.movable.push_back(best.value());
  }
}

}  // namespace topickeeper::placement
