#include <algorithm>
#include <utility>

#include "base/lookup.h"
#include "cluster/resources/entities.h"
#include "cluster/store/throttles.h"
#include "reconciler/reassignment/runner.h"

// The part of the runner that makes the writes, and tells the jobs what became of them.
namespace topickeeper {
namespace {

// Brokers that use ZooKeeper learn of a throttle list and of a move by different routes, and cannot
// be asked whether they have applied the list. Without this wait, a move can begin unthrottled.
constexpr Duration throttle_list_delay(500);

// A start needs the job's entry to be unchanged. Other reassignments only restore an order.
const Reassign* as_start(const Write& write) {
  const auto* reassign = std::get_if<Reassign>(&write);
  return reassign && reassign->only_while ? reassign : nullptr;
}

WriteQueue::Until how_long_to_follow(const std::deque<Write>& sequence) {
  const Write& write = sequence.front();
  const auto* alter = std::get_if<AlterConfig>(&write);
  const auto* last = std::get_if<PutStoreEntry>(&sequence.back());
  // A restore looks unchanged to a lagging read too, and must be seen before its entry is removed.
  const bool is_restore = last && !last->to;
  const auto is_kept = [](const ConfigChange& change) {
    return change.to && change.is_unchanged();
  };
  // Store entries never lag, and the job follows its moves itself.
  if (std::holds_alternative<PutStoreEntry>(write) || as_start(write) ||
      (alter && !is_restore && std::ranges::all_of(alter->changes, is_kept)))
    return WriteQueue::Until::accepted;
  return WriteQueue::Until::confirmed;
}

std::string describe_failure(const Write& write, const Outcome& outcome) {
  return fmt::format("could not {}: {}", describe(write), outcome.detail);
}

void settle_starts(ReassignmentJob& job, const Write& last, const Outcome& outcome) {
  const bool was_sent = as_start(last) && outcome.kind != Outcome::Kind::skipped;
  const bool is_rejected = was_sent && outcome.known_not_applied && !outcome.conflict;
  const int count = job.count(MovePhase::starting);
  for (PartitionMove& partition : job.partitions) {
    if (partition.phase != MovePhase::starting) continue;
    // If it is not known whether Kafka took the request, the moves stay throttled and recorded.
    partition.phase =
        was_sent && !outcome.known_not_applied ? MovePhase::running : MovePhase::waiting;
    // Kafka answers for each partition, so it may have taken some. The next read shows which.
    partition.starts_alone = partition.starts_alone || is_rejected;
    if (is_rejected && count == 1) {
      partition.phase = MovePhase::failed;
      partition.problem = describe_failure(last, outcome);
    }
  }
}

}  // namespace

bool ReassignmentRunner::Sequence::starts_moves() const { return as_start(writes.back()); }

void ReassignmentRunner::begin(JobWrites planned) {
  ReassignmentJob& job = jobs_[planned.job];
  if (job.phase == JobPhase::ended || (job.failure && planned.then == JobPhase::moving)) return;
  if (job.phase == JobPhase::recording && planned.writes && planned.writes->empty())
    job.stored = value_in(state_.cluster.store_entries, job.key().name);
  if (!planned.writes || planned.writes->empty()) {
    if (planned.writes) {
      job.phase = planned.then;
    } else {
      job.stop(planned.writes.error().message);
    }
    must_decide_ = true;
    return;
  }
  if (const Reassign* start = as_start(planned.writes->back())) {
    for (PartitionMove& partition : job.partitions) {
      if (contains(start->moves, partition.move)) partition.phase = MovePhase::starting;
    }
  }
  job.writing = true;
  sequences_.push_back({{planned.writes->begin(), planned.writes->end()},
                        [this, topic = job.action.topic, from = job.phase, then = planned.then](
                            const Write& last, const Outcome& outcome) {
                          on_job_writes_ended(topic, from, then, last, outcome);
                        }});
}

void ReassignmentRunner::on_job_writes_ended(const std::string& topic, JobPhase from, JobPhase then,
                                             const Write& last, const Outcome& outcome) {
  ReassignmentJob& job = *std::ranges::find(
      jobs_, topic, [](const ReassignmentJob& one) -> const auto& { return one.action.topic; });
  job.writing = false;
  settle_starts(job, last, outcome);
  if (starting_over_) return;
  const auto* put = std::get_if<PutStoreEntry>(&last);
  const bool wrote_entry = put && put->resource == job.key();
  if (wrote_entry && from == JobPhase::unrecording && outcome.conflict) {
    // Another run has removed the entry or made it its own, and either way this job is done.
    job.stored.reset();
    job.phase = JobPhase::ended;
  } else if (outcome.succeeded()) {
    if (wrote_entry && from != JobPhase::moving) job.stored = put->to;
    if (wrote_entry && from == JobPhase::moving) job.lapsed_at.reset();
    if (job.phase == from) job.phase = then;
    has_started_moves_ = has_started_moves_ || as_start(last);
  } else if (as_start(last) && outcome.known_not_applied && !outcome.conflict) {
    // Only the rejected moves have failed.
  } else if (may_retry(topic_key(topic), outcome)) {
    return;
  } else {
    job.stop(describe_failure(last, outcome));
  }
  conflicts_since_.erase(topic_key(topic));
  must_decide_ = true;
}

void ReassignmentRunner::begin(BrokerWrites planned) {
  const BrokerId id = planned.broker;
  const auto rate = planned.rate;
  if (!planned.writes) return on_broker_failed(id, rate, planned.writes.error().message);
  if (rate && options_.warn && has_hidden_rate_of_others(id, state_.cluster) &&
      warned_of_.insert(id).second) {
    options_.warn(fmt::format(
        "broker {} had a throttle rate already and hides its value, so the moves used that rate",
        id));
  }
  if (planned.writes->empty()) {
    state_.brokers[id] = {.rate = rate};
    must_decide_ = true;
    return;
  }
  state_.brokers[id].writing = true;
  state_.brokers[id].must_rewrite = false;
  sequences_.push_back({{planned.writes->begin(), planned.writes->end()},
                        [this, id, rate](const Write& last, const Outcome& outcome) {
                          BrokerThrottle& known = state_.brokers[id];
                          known.writing = false;
                          if (outcome.succeeded()) {
                            known = {.rate = rate, .must_rewrite = known.must_rewrite};
                          } else if (starting_over_ || may_retry(broker_key(id), outcome)) {
                            known.rate.reset();
                            return;
                          } else {
                            on_broker_failed(id, rate, describe_failure(last, outcome));
                          }
                          conflicts_since_.erase(broker_key(id));
                          must_decide_ = true;
                        }});
}

void ReassignmentRunner::on_broker_failed(BrokerId id, std::optional<int64_t> rate,
                                          const std::string& why) {
  must_decide_ = true;
  state_.brokers[id].unrestorable = !rate;
  state_.brokers[id].must_rewrite = true;
  for (ReassignmentJob& job : jobs_) {
    // A job that has not read its topic does not know which of its moves are running.
    if (rate && job.refreshed && brokers_to_throttle(job).contains(id)) job.stop(why);
    // The broker's entry stays for a later run, and the job clears up all else.
    if (!rate && job.phase == JobPhase::unthrottling && !job.failure) {
      job.failure = why;
      return;
    }
  }
}

// Runs share brokers and topics, so a write may find that another run got there first. It is then
// decided on again, from the next regular read.
bool ReassignmentRunner::may_retry(const ResourceKey& resource, const Outcome& outcome) {
  if (!outcome.conflict) return false;
  const Instant since = conflicts_since_.try_emplace(resource, state_.now).first->second;
  return state_.now - since < options_.timeout;
}

void ReassignmentRunner::rely_on_rates(const ReassignmentJob& job) {
  for (const BrokerId id : brokers_to_throttle(job)) state_.brokers[id].must_rewrite = true;
}

void ReassignmentRunner::drop_writes(const std::string& why) {
  for (Sequence& sequence : sequences_) {
    if (!sequence.sent) sequence.on_end(sequence.writes.front(), {Outcome::Kind::skipped, why});
  }
  writes_.abandon(why);
  sequences_.clear();
}

void ReassignmentRunner::send_due_writes() {
  // ZooKeeper takes one request at a time, so the starts wait for each other and go in one batch.
  const bool holds_starts = !state_.cluster.capabilities.cancels_moves &&
                            std::ranges::any_of(sequences_, [&](const Sequence& sequence) {
                              return sequence.starts_moves() && (sequence.writes.size() > 1 ||
                                                                 state_.now < sequence.not_before);
                            });
  for (auto sequence = sequences_.begin(); sequence != sequences_.end(); ++sequence) {
    const Write& write = sequence->writes.front();
    if (sequence->sent || state_.now < sequence->not_before || (holds_starts && as_start(write)))
      continue;
    sequence->sent = true;
    writes_.push(
        write, how_long_to_follow(sequence->writes), [this, sequence](const Outcome& outcome) {
          sequence->sent = false;
          if (outcome.succeeded() && sequence->writes.size() > 1) {
            sequence->writes.pop_front();
            if (as_start(sequence->writes.front()) && state_.cluster.capabilities.uses_zookeeper)
              sequence->not_before = state_.now + throttle_list_delay;
            return;
          }
          const Sequence ended = std::move(*sequence);
          sequences_.erase(sequence);
          ended.on_end(ended.writes.front(), outcome);
        });
  }
}

}  // namespace topickeeper
