#include "planner/health/partitions.h"

#include <algorithm>
#include <map>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

// "partition 3 of 'orders'", or "partitions 0, 1 of 'orders'".
std::string partitions_text(const std::vector<std::string>& partitions, const std::string& topic) {
  return fmt::format("partition{} {} of '{}'", partitions.size() == 1 ? "" : "s",
                     join_some(partitions, 10), topic);
}

// The replicas in sync that are live and not `stopping`.
int count_in_sync(const PartitionHealth& health, const State& state,
                  const std::set<BrokerId>& stopping = {}) {
  return static_cast<int>(std::ranges::count_if(health.in_sync, [&](BrokerId id) {
    return state.brokers.contains(id) && !stopping.contains(id);
  }));
}

// Leaves out the replicas that a move is still copying.
int count_settled_replicas(const TopicState& topic, int partition) {
  const int replicas = count_of(topic.assignment[partition]);
  if (const Replicas* adding = find_in(topic.adding, partition))
    return replicas - count_of(*adding);
  const Replicas* target = find_in(topic.moving, partition);
  // Without `adding`, all that is known is that the move's target may be new.
  return target ? std::max(replicas - count_of(*target), 1) : replicas;
}

int64_t min_isr_of(const TopicState& topic, int partition, const State& state) {
  return EffectiveConfig{topic.config, state.defaults}.min_in_sync(topic.assignment[partition]);
}

std::optional<HealthCheck> problem_of(const std::string& name, const TopicState& topic,
                                      int partition, const State& state) {
  const PartitionHealth& health = state.health_of(name, partition);
  if (!state.brokers.contains(health.leader)) return HealthCheck::offline;
  if (!state.capabilities.features.has(Feature::replica_lists)) return std::nullopt;
  const int in_sync = count_in_sync(health, state);
  const bool is_whole = in_sync >= count_settled_replicas(topic, partition);
  // Looking up the defaults of every healthy partition would be slow.
  if (is_whole && !topic.config.contains("min.insync.replicas")) return std::nullopt;
  if (in_sync < min_isr_of(topic, partition, state)) return HealthCheck::under_min_isr;
  return is_whole ? std::nullopt : std::optional(HealthCheck::under_replicated);
}

Finding partition_finding(HealthCheck check, const std::string& name,
                          const std::vector<std::string>& partitions, const State& state) {
  const std::string subject =
      partitions_text(partitions, name) + (partitions.size() == 1 ? " is" : " are");
  const std::vector<BrokerId> down = state.down_brokers(state.topics.at(name).assignment);
  const std::string describe = fmt::format("topickeeper topics --describe --topic {}", name);
  const std::string next = down.empty() ? describe + " shows which replicas are out of sync"
                                        : fmt::format("start broker {}; {} shows the replicas",
                                                      join(down, ", "), describe);
  if (check == HealthCheck::offline)
    return {check, Severity::error, topic_key(name), subject + " offline", next};
  if (check == HealthCheck::under_min_isr) {
    return {check, Severity::error, topic_key(name),
            subject + " below min.insync.replicas, so writes with acks=all fail", next};
  }
  return {check, Severity::warning, topic_key(name), subject + " under-replicated", next};
}

// What the brokers' stopping would do to one topic.
struct StopEffects {
  std::vector<std::string> offline{};
  std::vector<std::string> under_min_isr{};
  bool could_ever_stop = true;  // if all of its replicas were in sync
};

StopEffects effects_of_stopping(const std::set<BrokerId>& brokers, const std::string& name,
                                const State& state) {
  const TopicState& topic = state.topics.at(name);
  const bool knows_min_isr =
      topic.config.contains("min.insync.replicas") || knows_default_min_isr(state);
  StopEffects effects;
  for (int partition = 0; partition < count_of(topic.assignment); ++partition) {
    const PartitionHealth& health = state.health_of(name, partition);
    const int left = count_in_sync(health, state, brokers);
    if (left == count_in_sync(health, state)) continue;
    const Replicas& replicas = topic.assignment[partition];
    // If it is unknown, assume the highest value that lets one broker stop at all.
    const int64_t needed =
        knows_min_isr ? min_isr_of(topic, partition, state) : std::max(count_of(replicas) - 1, 1);
    if (left >= needed) continue;
    (left == 0 ? effects.offline : effects.under_min_isr).push_back(std::to_string(partition));
    const auto stays = [&](BrokerId id) { return !brokers.contains(id); };
    effects.could_ever_stop =
        effects.could_ever_stop && std::ranges::count_if(replicas, stays) >= needed;
  }
  return effects;
}

void add_stop_findings(const std::set<BrokerId>& brokers, const std::string& name,
                       const State& state, std::vector<Finding>& findings) {
  const auto [offline, under_min_isr, could_ever_stop] = effects_of_stopping(brokers, name, state);
  std::string next = "wait until topickeeper check shows its replicas in sync";
  if (!could_ever_stop) {
    next = fmt::format(
        "{}raise its replicationFactor, or run topickeeper apply --drain {} --allow internal-moves",
        brokers.size() > 1 ? "stop fewer brokers at once, " : "",
        join(std::vector(brokers.begin(), brokers.end()), ","));
  }
  if (!offline.empty()) {
    findings.push_back({HealthCheck::offline, Severity::error, topic_key(name),
                        partitions_text(offline, name) + " would go offline", next});
  }
  if (!under_min_isr.empty()) {
    findings.push_back(
        {HealthCheck::under_min_isr, Severity::error, topic_key(name),
         partitions_text(under_min_isr, name) + " would be below min.insync.replicas", next});
  }
}

}  // namespace

bool is_health_cheap(std::span<const std::string> topics, const State& state) {
  if (state.capabilities.lists_health || state.snapshot_age) return true;
  size_t partitions = 0;
  for (const std::string& name : topics) partitions += state.topics.at(name).assignment.size();
  return partitions <= partitions_cheap_to_read;
}

std::vector<BrokerId> silent_brokers(const State& state) {
  std::vector<BrokerId> silent = keys_of(state.brokers);
  std::erase_if(silent,
                [&](BrokerId id) { return state.disks.empty() || state.disks.contains(id); });
  return silent;
}

Finding silent_broker_finding(BrokerId id, Severity severity) {
  return {HealthCheck::broker_down, severity, broker_key(id),
          fmt::format("broker {} is registered, but does not answer or has no working disk", id),
          "run topickeeper check again in a minute; if that says the same, look at that broker"};
}

bool has_down_replica(const TopicState& topic, const State& state) {
  return std::ranges::any_of(topic.assignment, [&](const Replicas& replicas) {
    return std::ranges::any_of(replicas, [&](BrokerId id) { return !state.brokers.contains(id); });
  });
}

std::vector<Finding> check_partitions(const std::string& topic, const State& state) {
  const TopicState& live = state.topics.at(topic);
  if (live.deleting || live.unreadable || !state.health.contains(topic)) return {};
  std::map<HealthCheck, std::vector<std::string>> affected;
  for (int partition = 0; partition < count_of(live.assignment); ++partition) {
    if (const auto problem = problem_of(topic, live, partition, state))
      affected[*problem].push_back(std::to_string(partition));
  }
  return transformed(affected, [&](const auto& entry) {
    return partition_finding(entry.first, topic, entry.second, state);
  });
}

RequiredFacts facts_to_stop(const std::set<BrokerId>& brokers, const State& state) {
  RequiredFacts facts{.defaults = true, .down_racks = state.capabilities.is_kraft(), .disks = true};
  if (state.capabilities.hides_topics) facts.drained.assign(brokers.begin(), brokers.end());
  for (const auto& [name, topic] : state.topics) {
    const std::vector<BrokerId> holders = brokers_in(topic.assignment);
    if (std::ranges::find_first_of(holders, brokers) != holders.end()) facts.health.push_back(name);
  }
  return facts;
}

Result<std::vector<Finding>> check_can_stop(const std::set<BrokerId>& brokers, State state) {
  std::set<BrokerId> unknown = brokers;
  std::erase_if(unknown, [&](BrokerId id) {
    return state.brokers.contains(id) || state.down_racks.contains(id);
  });
  std::vector<Finding> findings;
  for (const BrokerId id : silent_brokers(state)) {
    if (brokers.contains(id)) continue;
    findings.push_back(silent_broker_finding(id, Severity::warning));
    state.brokers.erase(id);
  }
  for (const auto& [name, topic] : state.topics) {
    for (const BrokerId id : brokers_in(topic.assignment)) unknown.erase(id);
    if (topic.deleting) continue;
    if (topic.unreadable) {
      findings.push_back(
          {HealthCheck::unreadable, Severity::error, topic_key(name),
           fmt::format("'{}' may be harmed, as it cannot be read: {}", name, *topic.unreadable),
           "repair it or grant Describe on it, then run topickeeper check again"});
    } else if (state.health.contains(name)) {
      add_stop_findings(brokers, name, state, findings);
    }
  }
  if (!unknown.empty()) {
    return fail(
        Error{fmt::format("broker {} is neither live nor in any assignment", *unknown.begin()),
              "topickeeper brokers lists them"});
  }
  if (!knows_default_min_isr(state)) {
    findings.push_back(
        {HealthCheck::unreadable,
         Severity::warning,
         {},
         "the brokers' min.insync.replicas is unknown, so a topic that sets none may "
         "lose only one of its replicas",
         "run topickeeper check with --bootstrap-server and DescribeConfigs on the cluster"});
  }
  std::ranges::stable_sort(findings, {}, &Finding::check);
  return findings;
}

}  // namespace topickeeper
