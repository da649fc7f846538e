#include "planner/health/check.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/store/recorded_moves.h"
#include "planner/health/brokers.h"
#include "planner/health/partitions.h"
#include "planner/reassignment/leftovers.h"

namespace topickeeper {
namespace {

// A disk is skewed from this many times the mean use, if that is also this many bytes more.
constexpr double skewed_disk = 1.5;
constexpr double least_skewed_bytes = 1 << 30;

// Kafka's own default for leader.imbalance.per.broker.percentage.
constexpr double displaced_leader_share = 0.1;

// What one broker leads and should lead.
struct LeaderTally {
  int preferred = 0;
  int displaced = 0;  // it is the preferred leader and in sync, but another broker leads
  double fair = 0;    // its share of the partitions that it holds
};

class ClusterChecker {
 public:
  ClusterChecker(const State& state, const PlanOptions& options)
      : state_(state), options_(options) {}

  std::vector<Finding> check() && {
    check_brokers_are_up();
    check_topics();
    check_disks();
    check_leaders();
    check_recorded_moves();
    check_recorded_throttles();
    check_other_throttles();
    std::ranges::stable_sort(findings_, {}, [](const Finding& finding) {
      return std::tuple(finding.severity != Severity::error, finding.check);
    });
    return std::move(findings_);
  }

 private:
  void warn(HealthCheck check, ResourceKey resource, std::string message, std::string next) {
    findings_.push_back(
        {check, Severity::warning, std::move(resource), std::move(message), std::move(next)});
  }

  void check_brokers_are_up() {
    std::map<BrokerId, int> stranded;
    for (const auto& [name, topic] : state_.topics) {
      if (!has_down_replica(topic, state_)) continue;
      for (const Replicas& replicas : topic.assignment) {
        for (const BrokerId id : state_.down_brokers({replicas})) ++stranded[id];
      }
    }
    for (const auto& [id, replicas] : stranded) {
      findings_.push_back(
          {HealthCheck::broker_down, Severity::error, broker_key(id),
           fmt::format("broker {} is down, and holds {}", id, counted(replicas, "replica")),
           fmt::format(
               "start it; if it is lost, run topickeeper apply --drain {} --allow internal-moves",
               id)});
    }
    for (const BrokerId id : silent_brokers(state_))
      findings_.push_back(silent_broker_finding(id, Severity::error));
    for (const auto& [id, rack] : state_.down_racks) {
      if (stranded.contains(id)) continue;
      warn(HealthCheck::broker_down, broker_key(id),
           fmt::format("broker {} is down, and holds nothing", id),
           fmt::format("start it; if it is retired, run kafka-cluster unregister --id {}", id));
    }
  }

  void check_topics() {
    std::map<std::string_view, int> rack_numbers;
    for (const auto& [id, broker] : state_.brokers) {
      if (!broker.rack.empty())
        racks_[id] = rack_numbers.try_emplace(broker.rack, count_of(rack_numbers)).first->second;
    }
    for (const auto& [name, topic] : state_.topics) {
      if (topic.deleting) continue;
      if (topic.unreadable) {
        findings_.push_back(
            {HealthCheck::unreadable, Severity::error, topic_key(name),
             fmt::format("the health of '{}' is unknown: {}", name, *topic.unreadable),
             "repair it or grant access to it, then run topickeeper check again"});
        continue;
      }
      std::ranges::move(check_partitions(name, state_), std::back_inserter(findings_));
      if (rack_numbers.size() > 1) check_rack_spread(name, topic, count_of(rack_numbers));
    }
  }

  // A broker whose rack is unknown counts as a rack of its own.
  int count_racks(const Replicas& replicas) const {
    int racks = 0;
    for (auto id = replicas.begin(); id != replicas.end(); ++id) {
      const int* rack = find_in(racks_, *id);
      const auto shares_it = [&](BrokerId other) { return value_in(racks_, other) == *rack; };
      if (!rack || std::none_of(replicas.begin(), id, shares_it)) ++racks;
    }
    return racks;
  }

  void check_rack_spread(const std::string& name, const TopicState& topic, int racks) {
    std::vector<std::string> narrow;
    for (int partition = 0; partition < count_of(topic.assignment); ++partition) {
      const Replicas& replicas = topic.assignment[partition];
      if (!topic.moving.contains(partition) &&
          count_racks(replicas) < std::min(count_of(replicas), racks))
        narrow.push_back(std::to_string(partition));
    }
    if (narrow.empty()) return;
    warn(HealthCheck::rack_spread, topic_key(name),
         fmt::format("'{}' uses fewer racks than it could for partition {}", name,
                     join_some(narrow, 10)),
         fmt::format("topickeeper plan --rebalance --only {}{}", name,
                     options_.is_internal(name) ? " --allow internal-moves" : ""));
  }

  void check_disks() {
    double bytes = 0;
    double capacity = 0;
    bool knows_capacities = true;
    for (const auto& [id, reported] : state_.disks) {
      const Disk disk = *state_.disk_of(id);
      bytes += static_cast<double>(disk.bytes);
      capacity += static_cast<double>(disk.capacity.value_or(0));
      knows_capacities = knows_capacities && disk.use();
    }
    for (const auto& [id, broker] : state_.brokers) {
      const auto disk = state_.disk_of(id);
      if (!disk) continue;
      const double part = knows_capacities ? static_cast<double>(*disk->capacity) / capacity
                                           : 1.0 / count_of(state_.disks);
      check_disk(id, *disk, part * bytes);
    }
    if (state_.disks.empty() || !knows_capacities) {
      warn(HealthCheck::disk, {}, "the size or the capacity of some brokers' disks is unknown",
           "topickeeper brokers shows which; they need Kafka 3.3 and Describe on the cluster, or "
           "--load-file");
    }
  }

  // `share` is what the broker would hold if all disks were equally full.
  void check_disk(BrokerId id, const Disk& disk, double share) {
    const double max_use = options_.settings.max_disk_use;
    const auto bytes = static_cast<double>(disk.bytes);
    const char* rebalance = "topickeeper plan --rebalance-by disk";
    const Disk& reported = state_.disks.at(id);
    if (disk.use() > max_use) {
      findings_.push_back(
          {HealthCheck::disk, Severity::error, broker_key(id),
           fmt::format("broker {} fills {} of its disk, and maxDiskUse is {}", id,
                       rough_percentage(*disk.use()), rough_percentage(max_use)),
           fmt::format("{}; topickeeper brokers --largest 10 shows what fills it", rebalance)});
    } else if (reported.free && reported.capacity &&
               static_cast<double>(*reported.free) <
                   (1 - max_use) * static_cast<double>(*reported.capacity)) {
      warn(HealthCheck::disk, broker_key(id),
           fmt::format("the volume of broker {} has only {} free, since other files use it too", id,
                       rough_size(*reported.free)),
           "run df and du on that broker");
    } else if (bytes > skewed_disk * share && bytes - share > least_skewed_bytes) {
      warn(HealthCheck::disk, broker_key(id),
           fmt::format("broker {} holds {:.1f} times its share of the bytes", id, bytes / share),
           rebalance);
    }
  }

  std::map<BrokerId, LeaderTally> tally_leaders() const {
    std::map<BrokerId, LeaderTally> tallies;
    for (const auto& [name, topic] : state_.topics) {
      for (int partition = 0; partition < count_of(topic.assignment); ++partition) {
        const Replicas& replicas = topic.assignment[partition];
        if (replicas.empty() || topic.moving.contains(partition)) continue;
        for (const BrokerId id : replicas) tallies[id].fair += 1.0 / count_of(replicas);
        LeaderTally& first = tallies[replicas.front()];
        ++first.preferred;
        const PartitionHealth& health = state_.health_of(name, partition);
        if (health.leader != replicas.front() && contains(health.in_sync, replicas.front()))
          ++first.displaced;
      }
    }
    return tallies;
  }

  void check_leaders() {
    for (const auto& [id, tally] : tally_leaders()) {
      if (!state_.brokers.contains(id)) continue;
      if (tally.displaced > displaced_leader_share * tally.preferred) {
        warn(HealthCheck::leader_skew, broker_key(id),
             fmt::format("broker {} is in sync, but does not lead {} of the {} that prefer it", id,
                         tally.displaced, counted(tally.preferred, "partition")),
             "topickeeper leader-election --election-type preferred --all-topic-partitions");
      } else if (std::abs(tally.preferred - tally.fair) >= std::max(tally.fair / 2, 2.0)) {
        warn(HealthCheck::leader_skew, broker_key(id),
             fmt::format("broker {} is the preferred leader of {}, and its share is {:.0f}", id,
                         counted(tally.preferred, "partition"), tally.fair),
             "topickeeper plan --rebalance --max-bytes 0");
      }
    }
  }

  void check_recorded_moves() {
    for (const RecordedMoves& recorded : recorded_moves(state_, options_.now)) {
      if (recorded.runner_alive) continue;
      warn(HealthCheck::abandoned_move, topic_key(recorded.topic),
           fmt::format("a move of '{}' is recorded, and has no runner", recorded.topic),
           fmt::format("topickeeper reassign --resume --topic {0}, or topickeeper reassign "
                       "--cancel --topic {0}",
                       recorded.topic));
    }
  }

  void check_recorded_throttles() {
    for (const ResourceKey& resource : leftover_throttles(state_, options_.now)) {
      warn(HealthCheck::stale_throttle, resource,
           fmt::format("{} still has the throttle of a move that has ended", to_string(resource)),
           "topickeeper reassign --resume");
    }
  }

  bool has_throttle_entry(const ResourceKey& resource) const {
    const std::string name = throttle_entry_key(resource).name;
    return state_.store_entries.contains(name) ||
           (state_.store_topic_entries && state_.store_topic_entries->contains(name));
  }

  void check_unrecorded_throttle(const ResourceKey& resource, const ConfigMap& config) {
    std::vector<std::string> keys = keys_of_throttles(config);
    if (keys.empty() || has_throttle_entry(resource)) return;
    warn(HealthCheck::stale_throttle, resource,
         fmt::format("{} has a replication throttle that no move explains", to_string(resource)),
         fmt::format(
             "topickeeper configs --alter --entity-type {}s --entity-name {} --delete-config {}",
             to_string(resource.kind), resource.name, join(keys, ",")));
  }

  static std::vector<std::string> keys_of_throttles(const ConfigMap& config) {
    std::vector<std::string> keys;
    for (const auto& [key, value] : config) {
      if (key.find(".replication.throttled.") != std::string::npos && !value.empty())
        keys.push_back(key);
    }
    return keys;
  }

  void check_other_throttles() {
    bool rates_are_needed = false;
    for (const auto& [name, topic] : state_.topics) {
      const bool is_permanent =
          !keys_of_throttles(topic.config).empty() && !lists_throttled_replicas(topic.config);
      rates_are_needed = rates_are_needed || is_permanent || !topic.moving.empty();
      if (!is_permanent && topic.moving.empty())
        check_unrecorded_throttle(topic_key(name), topic.config);
    }
    if (rates_are_needed) return;
    for (const auto& [id, broker] : state_.brokers)
      check_unrecorded_throttle(broker_key(id),
                                state_.config_of(broker_key(id)).value_or(ConfigMap()));
  }

  const State& state_;
  const PlanOptions& options_;
  std::map<BrokerId, int> racks_;  // of the live brokers that have one
  std::vector<Finding> findings_;
};

}  // namespace

RequiredFacts facts_to_check(const State& state, const PlanOptions& options) {
  RequiredFacts facts = facts_to_summarise(state, options);
  for (const auto& [id, broker] : state.brokers) facts.resources.push_back(broker_key(id));
  return facts;
}

std::vector<Finding> check_cluster(const State& state, const PlanOptions& options) {
  return ClusterChecker(state, options).check();
}

}  // namespace topickeeper
