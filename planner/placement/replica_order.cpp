#include "planner/placement/replica_order.h"

#include <algorithm>
#include <deque>

#include "base/lookup.h"
#include "planner/placement/balance.h"
#include "planner/placement/swap_search.h"

namespace topickeeper::placement {
namespace {

Replicas in_former_positions(const RelocationRequest& request, const Site& site,
                             const Seating& seating, const Replicas& current) {
  Replicas unlisted;
  for (const int broker : seating.fixed) unlisted.push_back(site.id(broker));
  for (const int broker : seating.movable) unlisted.push_back(site.id(broker));

  // Positions go to the brokers that stay, then to named replacements, then to whoever is left.
  std::vector<std::optional<BrokerId>> positions(current.size());
  const auto claim = [&](size_t position, BrokerId id) {
    if (!positions[position] && std::erase(unlisted, id) > 0) positions[position] = id;
  };
  for (size_t i = 0; i < current.size(); ++i) claim(i, current[i]);
  for (size_t i = 0; i < current.size(); ++i) {
    if (const BrokerId* heir = find_in(request.replacements, current[i])) claim(i, *heir);
  }
  Replicas replicas;
  for (size_t i = 0; i < current.size(); ++i) {
    if (!unlisted.empty()) claim(i, unlisted.front());
    if (positions[i]) replicas.push_back(*positions[i]);
  }
  replicas.insert(replicas.end(), unlisted.begin(), unlisted.end());
  return replicas;
}

bool may_change_leader(const RelocationRequest& request, const Replicas& before,
                       const Replicas& after) {
  if (after.size() < 2 || before.empty() || !request.live.contains(after.front())) return false;
  if (request.rebalance) return true;
  if (after.size() != before.size() && after.front() == before.front()) return false;
  for (size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    if (value_in(request.replacements, before[i]) == after[i]) return false;
  }
  return true;
}

Census count_leaders(const RelocationRequest& request, const Site& site,
                     const std::vector<Assignment>& targets) {
  Census census(site.size(), count_of(targets));
  for (int topic = 0; topic < count_of(targets); ++topic) {
    const bool stays = targets[topic].empty();
    if (!stays) census.follow(topic);
    for (const Replicas& replicas : stays ? *request.topics[topic].current : targets[topic]) {
      if (!replicas.empty()) census.count(topic, site.number(replicas.front()), false, 1);
    }
  }
  return census;
}

}  // namespace

std::vector<Assignment> put_in_order(const RelocationRequest& request, const Site& site,
                                     std::span<const Seating> seatings) {
  std::vector<Assignment> targets(request.topics.size());
  // Leadership is one seat a partition, at home on its first replica and open to the live others.
  std::vector<Seating> leaderships;
  std::deque<Brokers> pools;
  for (const Seating& seating : seatings) {
    const Assignment& current = *request.topics[seating.topic].current;
    if (targets[seating.topic].empty()) targets[seating.topic] = current;
    Replicas& replicas = targets[seating.topic][seating.partition];
    replicas = in_former_positions(request, site, seating, replicas);
    if (!may_change_leader(request, current[seating.partition], replicas)) continue;

    Brokers& pool = pools.emplace_back(site.numbers(replicas));
    const Brokers first{pool.front()};
    std::erase_if(pool, [&](int broker) { return !site.is_live(broker); });
    std::sort(pool.begin(), pool.end());
    leaderships.push_back({.topic = seating.topic,
                           .partition = seating.partition,
                           .movable = first,
                           .home = first,
                           .pool = pool});
  }

  Layout layout(site.racks(), count_leaders(request, site, targets), leaderships);
  balance(layout);
  trade(layout);
  for (const Seating& leadership : leaderships) {
    Replicas& replicas = targets[leadership.topic][leadership.partition];
    const auto leader = std::ranges::find(replicas, site.id(leadership.movable.front()));
    std::rotate(replicas.begin(), leader, leader + 1);
  }
  return targets;
}

}  // namespace topickeeper::placement
