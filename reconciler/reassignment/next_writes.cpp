#include "reconciler/reassignment/next_writes.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/moves.h"
#include "cluster/resources/entities.h"
#include "cluster/store/throttles.h"

namespace topickeeper {
namespace {

using Writes = std::vector<Write>;

std::vector<int> partitions_to_elect(const ReassignmentJob& job, const State& fresh) {
  const std::string& topic = job.action.topic;
  const TopicState* live = find_in(fresh.topics, topic);
  if (!fresh.capabilities.features.has(Feature::elections)) return {};
  std::vector<int> partitions;
  for (const Move& move : job.entry.moves) {
    if (live && stage_of(move, *live) == MoveStage::moved &&
        fresh.brokers.contains(move.to.front()) &&
        fresh.health_of(topic, move.partition).leader != move.to.front())
      partitions.push_back(move.partition);
  }
  return partitions;
}

class WritePlanner {
 public:
  WritePlanner(std::span<const ReassignmentJob> jobs, const RunnerState& state)
      : jobs_(jobs),
        state_(state),
        cluster_(state.cluster),
        by_others_(throttles_in_use(state.others, cluster_)),
        in_use_(by_others_) {
    for (const ReassignmentJob& job : jobs) {
      for (const PartitionMove& partition : job.partitions) {
        if (partition.is_in_flight()) {
          in_use_.add(in_use_.running, job.action.topic, partition.move, job.entry.throttle);
        } else if (partition.phase == MovePhase::waiting && job.phase <= JobPhase::moving) {
          in_use_.add(in_use_.queued, job.action.topic, partition.move, job.entry.throttle);
        }
      }
      if (job.action.follow_up) continue;
      // The topic of a job that is writing has not been read.
      for (const Move& move :
           job.writing ? job.entry.cancelled : running_among(job, job.entry.cancelled))
        in_use_.add(in_use_.running, job.action.topic, move, job.entry.throttle);
    }
  }

  NextWrites plan(std::optional<MoveLimits> limits) && {
    set_rates();
    restore_rates();
    std::vector<std::vector<Move>> starts(jobs_.size());
    if (limits && may_start_moves()) starts = fill_window(jobs_, *limits);
    for (size_t index = 0; index < jobs_.size(); ++index) {
      const ReassignmentJob& job = jobs_[index];
      if (job.writing || job.phase == JobPhase::ended) continue;
      if (job.phase == JobPhase::moving && !job.is_current) {
        if (!starts[index].empty()) next_.to_refresh.push_back(index);
        continue;
      }
      auto [writes, then] = step_of(job, std::move(starts[index]));
      if (!writes || !writes->empty() || then != job.phase)
        next_.jobs.push_back({index, std::move(writes), then});
    }
    return std::move(next_);
  }

 private:
  struct Step {
    Result<Writes> writes;
    JobPhase then;
  };

  Step step_of(const ReassignmentJob& job, std::vector<Move> starts) {
    switch (job.phase) {
      case JobPhase::recording:
        return record(job);
      case JobPhase::moving:
        if (job.lapsed_at && job.stored) return claim_again(job);
        return job.entry.cancelled.empty() ? move(job, std::move(starts)) : cancel(job);
      case JobPhase::unthrottling:
        return unthrottle(job);
      case JobPhase::electing:
        return elect(job);
      case JobPhase::unrecording:
        if (!job.stored) return {{}, JobPhase::ended};
        return {Writes{PutStoreEntry{job.key(), job.stored}}, JobPhase::ended};
      case JobPhase::ended:
        break;
    }
    return {{}, job.phase};
  }

  bool any_job_in(JobPhase phase) const {
    return std::ranges::count(jobs_, phase, &ReassignmentJob::phase) > 0;
  }

  std::vector<Move> running_among(const ReassignmentJob& job, std::vector<Move> moves) const {
    const TopicState* live = find_in(cluster_.topics, job.action.topic);
    std::erase_if(moves, [&](const Move& move) {
      return !live || stage_of(move, *live) != MoveStage::running;
    });
    return moves;
  }

  bool has_other_live_runner(const ReassignmentJob& job) const {
    return std::ranges::any_of(state_.others, [&](const RecordedMoves& other) {
      return other.runner_alive && other.key() == job.key();
    });
  }

  BrokerThrottle throttle_of(BrokerId id) const {
    return value_in(state_.brokers, id).value_or(BrokerThrottle());
  }

  void set_rates() {
    std::set<BrokerId> involved;
    for (const ReassignmentJob& job : jobs_) involved.merge(brokers_to_throttle(job));
    for (const BrokerId id : involved) {
      const auto rate = value_in(in_use_.rates, id);
      if (!rate || !cluster_.brokers.contains(id)) continue;
      const BrokerThrottle known = throttle_of(id);
      const auto existing = state_.shared.contains(id) ? ExistingRate::keep : ExistingRate::replace;
      // Another run may have a lower rate for a move that it has yet to see finish.
      const bool is_in_force =
          !was_rate_undone(id, *rate, existing, cluster_) ||
          (by_others_.rates.contains(id) && has_our_rate_within(id, *rate, cluster_));
      if (!known.writing && !known.must_rewrite && known.rate == rate && is_in_force) continue;
      unthrottled_.insert(id);
      if (known.writing) continue;
      next_.brokers.push_back(
          {id, throttle_broker(id, *rate, existing, cluster_).map(&ThrottleWrites::in_order),
           rate});
    }
  }

  void restore_rates() {
    if (!any_job_in(JobPhase::unthrottling)) return;
    const bool is_last_chance = !any_job_in(JobPhase::recording) && !any_job_in(JobPhase::moving);
    for (const ResourceKey& resource : throttled_resources(cluster_)) {
      const auto id = resource.kind == ResourceKind::broker ? broker_id_of(resource) : std::nullopt;
      if (!id || in_use_.includes(resource)) continue;
      const BrokerThrottle known = throttle_of(*id);
      auto writes = restoring(resource);
      // A broker that is down keeps its entry for a later run. Only its own run reports that.
      if (known.unrestorable || (!writes && !(is_last_chance && known.rate))) continue;
      restores_rates_ = true;
      if (!known.writing && !state_.being_restored.contains(resource))
        next_.brokers.push_back({*id, std::move(writes)});
    }
  }

  Result<Writes> restoring(const ResourceKey& resource) const {
    return restore_throttles(resource, cluster_).map([](const ThrottleRestore& restore) {
      return writes_to_restore(restore).in_order();
    });
  }

  bool may_start_moves() const {
    // The order of the moves depends on all of the jobs, and the brokers get their rates first.
    const auto is_unread = [](const ReassignmentJob& job) {
      return job.phase <= JobPhase::moving && !job.refreshed;
    };
    if (!unthrottled_.empty() || std::ranges::any_of(jobs_, is_unread)) return false;
    if (cluster_.capabilities.cancels_moves) return true;

    // ZooKeeper takes one request at a time, so each request has to be as full as it can be.
    const auto is_busy = [](const ReassignmentJob& job) {
      return job.phase == JobPhase::moving && (job.writing || job.has_moves_in_flight());
    };
    return !cluster_.reassignment_requested && std::ranges::none_of(jobs_, is_busy) &&
           !waits_for_drain(jobs_, state_);
  }

  Step record(const ReassignmentJob& job) const {
    const Reassign& action = job.action;
    const auto found = value_in(cluster_.store_entries, job.key().name);
    const std::string wanted = encode(job.entry);
    // Older saved plans do not say which entry they resume.
    const bool is_unchanged = action.resumed && !action.previous
                                  ? found.has_value()
                                  : found == action.previous || found == wanted;
    const bool as_planned = is_unchanged && !has_other_live_runner(job);
    // With nothing to move there is only clearing up to do, and any run may do that.
    if (job.partitions.empty() && action.cancelled.empty())
      return {{}, as_planned || !found ? JobPhase::unthrottling : JobPhase::ended};
    if (!as_planned) {
      return {fail("another run has {} since the plan",
                   action.resumed ? "resumed, changed or cancelled its move" : "begun to move it"),
              job.phase};
    }
    if (found == wanted) return {{}, JobPhase::moving};
    return {Writes{PutStoreEntry{job.key(), found, wanted}}, JobPhase::moving};
  }

  static Step claim_again(const ReassignmentJob& job) {
    MoveEntry entry = job.entry;
    entry.claimed_at = job.lapsed_at;
    return {Writes{PutStoreEntry{job.key(), job.stored, encode(entry)}}, job.phase};
  }

  // Makes the topic's throttle lists name its running moves and those about to start.
  Result<Writes> list_throttled(const ReassignmentJob& job, const std::vector<Move>& starts) const {
    const std::string& topic = job.action.topic;
    std::vector<Move> listed = value_in(in_use_.running, topic).value_or(std::vector<Move>());
    const size_t running = listed.size();
    if (job.entry.throttle != 0) {
      std::ranges::copy_if(starts, std::back_inserter(listed),
                           [](const Move& move) { return !move.added().empty(); });
    }
    const ListWrite when = listed.size() > running ? ListWrite::always : ListWrite::if_changed;
    // Another runner may have listed a move that it is just about to start.
    if (const auto* queued = find_in(by_others_.queued, topic)) {
      const std::set<int> partitions = listed_partitions(topic, cluster_);
      std::ranges::copy_if(*queued, std::back_inserter(listed), [&](const Move& move) {
        return partitions.contains(move.partition) && !contains(starts, move);
      });
    }
    if (listed.empty())
      return state_.being_restored.contains(topic_key(topic)) ? Writes()
                                                              : restoring(topic_key(topic));
    return throttle_topic(topic, listed, job.entry.moves, cluster_, when)
        .map(&ThrottleWrites::in_order);
  }

  Step move(const ReassignmentJob& job, std::vector<Move> starts) const {
    if (!job.has_unfinished_moves()) {
      const auto is_pending = [&](BrokerId id) { return unthrottled_.contains(id); };
      const bool waits = std::ranges::any_of(brokers_to_throttle(job), is_pending);
      return {{}, waits ? JobPhase::moving : JobPhase::unthrottling};
    }
    const TopicState* live = find_in(cluster_.topics, job.action.topic);
    if (!live || live->unreadable) return {{}, job.phase};
    Result<Writes> writes = list_throttled(job, starts);
    if (writes && !starts.empty()) {
      writes->emplace_back(Reassign{.topic = job.action.topic,
                                    .identity = job.action.identity,
                                    .moves = std::move(starts),
                                    .accepted_losses = job.action.accepted_losses,
                                    .only_while = StoreEntryValue{job.key(), *job.stored}});
    }
    return {std::move(writes), job.phase};
  }

  // Takes cancelled moves back to their recorded replicas, in the recorded order, which Kafka does
  // not keep. Then it removes them from the entry.
  Step cancel(const ReassignmentJob& job) const {
    const std::string& topic = job.action.topic;
    const std::vector<Move> running = running_among(job, job.entry.cancelled);
    if (!running.empty() && cluster_.capabilities.cancels_moves) {
      return {Writes{CancelMoves{topic, transformed(running, &Move::partition),
                                 StoreEntryValue{job.key(), *job.stored}, running}},
              job.phase};
    }
    Reassign reorder{.topic = topic, .identity = job.action.identity};
    for (const Move& move : with_first_orders(job.entry.cancelled)) {
      const auto back = reorder_after_cancel(topic, move, cluster_);
      if (back && !contains(reorder.moves, *back)) reorder.moves.push_back(*back);
    }
    if (!reorder.moves.empty()) return {Writes{std::move(reorder)}, job.phase};

    // A move that was started just before the cancel may not show yet.
    const Duration wait = cluster_.capabilities.reads_lag ? max_read_lag : Duration(0);
    if (!job.cancelled_since || state_.now - *job.cancelled_since < wait) return {{}, job.phase};
    MoveEntry entry = job.entry;
    entry.cancelled.clear();
    entry.moves.insert(entry.moves.end(), running.begin(), running.end());
    return {Writes{PutStoreEntry{job.key(), job.stored, encode(entry)}}, job.phase};
  }

  Step unthrottle(const ReassignmentJob& job) const {
    Result<Writes> writes = list_throttled(job, {});
    const bool waits =
        restores_rates_ || state_.being_restored.contains(topic_key(job.action.topic));
    if (!writes || !writes->empty() || waits) return {std::move(writes), job.phase};
    return {{}, keeps_entry(job) ? JobPhase::ended : JobPhase::electing};
  }

  bool keeps_entry(const ReassignmentJob& job) const {
    const TopicState* live = find_in(cluster_.topics, job.action.topic);
    const auto is_unfinished = [&](const Move& move) {
      return live && (live->unreadable || stage_of(move, *live) <= MoveStage::running);
    };
    if (job.keeps_entry()) return true;
    if (!job.action.follow_up) return job.action.resumed && live && live->unreadable;
    // A live runner may start a move that a lagging read shows in another place.
    return (has_other_live_runner(job) && !job.entry.moves.empty()) ||
           std::ranges::any_of(job.entry.moves, is_unfinished);
  }

  Step elect(const ReassignmentJob& job) {
    if (elections_ >= max_elections_at_once) return {{}, job.phase};
    Writes writes;
    int in_last = max_elections_at_once;
    for (const int partition : partitions_to_elect(job, cluster_)) {
      if (in_last++ == max_elections_at_once) {
        writes.emplace_back(ElectLeaders{job.action.topic, {}, job.action.identity});
        in_last = 1;
      }
      std::get<ElectLeaders>(writes.back()).partitions.push_back(partition);
      ++elections_;
    }
    return {std::move(writes), JobPhase::unrecording};
  }

  std::span<const ReassignmentJob> jobs_;
  const RunnerState& state_;
  const State& cluster_;
  const ThrottlesInUse by_others_;
  ThrottlesInUse in_use_;
  std::set<BrokerId> unthrottled_;  // they do not yet have the rate that they need
  bool restores_rates_ = false;
  int elections_ = 0;
  NextWrites next_;
};

}  // namespace

bool waits_for_drain(std::span<const ReassignmentJob> jobs, const RunnerState& state) {
  const auto drains = [](const ReassignmentJob& job) { return !job.entry.drained.empty(); };
  const auto other_drains = [](const RecordedMoves& other) {
    return other.runner_alive && !other.entry->drained.empty();
  };
  return std::ranges::none_of(jobs, drains) && std::ranges::any_of(state.others, other_drains);
}

std::set<BrokerId> brokers_to_throttle(const ReassignmentJob& job) {
  std::set<BrokerId> brokers;
  if (job.phase != JobPhase::moving || job.entry.throttle == 0) return brokers;
  const auto add = [&](const Move& move) {
    if (move.added().empty()) return;
    brokers.insert(move.from.begin(), move.from.end());
    brokers.insert(move.to.begin(), move.to.end());
  };
  if (job.action.follow_up) std::ranges::for_each(job.entry.moves, add);
  for (const PartitionMove& partition : job.partitions) {
    if (partition.is_unfinished()) add(partition.move);
  }
  return brokers;
}

NextWrites next_writes(std::span<const ReassignmentJob> jobs, const RunnerState& state,
                       std::optional<MoveLimits> limits) {
  return WritePlanner(jobs, state).plan(limits);
}

}  // namespace topickeeper
