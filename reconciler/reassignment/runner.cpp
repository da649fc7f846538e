#include "reconciler/reassignment/runner.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/lookup.h"
#include "base/units.h"
#include "cluster/moves.h"

namespace topickeeper {
namespace {

constexpr size_t max_topics_per_read = 200;
constexpr size_t max_elections_per_stage = 1000;

template <typename Predicate>
std::vector<ReassignmentJob*> filter_jobs(std::vector<ReassignmentJob*> jobs, Predicate wanted) {
  std::erase_if(jobs, [&](const ReassignmentJob* job) { return !wanted(*job); });
  return jobs;
}

std::vector<int> partitions_to_elect(const Reassign& action, const State& fresh) {
  std::vector<int> partitions;
  const TopicState* live = find_in(fresh.topics, action.topic);
  for (const std::vector<Move>* moves : {&action.moves, &action.moved}) {
    for (const Move& move : *moves) {
      if (live && stage_of(move, *live) == MoveStage::moved &&
          fresh.brokers.contains(move.to.front()) &&
          fresh.health_of(action.topic, move.partition).leader != move.to.front()) {
        partitions.push_back(move.partition);
      }
    }
  }
  return partitions;
}

// Whether the topic is still throttled although its store entries are gone, as happens when the
// store topic is deleted during a move. Another run would have removed the throttles first.
bool has_lost_store_entries(const Reassign& action, const State& fresh) {
  const TopicState* live = find_in(fresh.topics, action.topic);
  const auto copies = [](const Move& move) { return !move.added().empty(); };
  return live && live->config.contains("follower.replication.throttled.replicas") &&
         std::ranges::any_of(action.moves, copies) &&
         !fresh.store_entries.contains(move_entry_key(action.topic).name) &&
         !fresh.store_entries.contains(throttle_entry_key(topic_key(action.topic)).name);
}

}  // namespace

ReassignmentRunner::ReassignmentRunner(const Backend& backend, ReassignmentOptions options)
    : backend_(backend), options_(std::move(options)), writes_(backend, options_.timeout) {}

void ReassignmentRunner::add(Reassign action, WriteQueue::Callback on_finish) {
  jobs_.push_back({std::move(action), std::move(on_finish)});
}

int ReassignmentRunner::partitions_left() const {
  int left = 0;
  for (const ReassignmentJob& job : jobs_) left += job.partitions_left();
  return left;
}

void ReassignmentRunner::abandon(const std::string& why) {
  stages_.clear();
  ending_.clear();
  for (ReassignmentJob& job : jobs_) job.mark_failed(why, AfterFailure::resume);
  writes_.abandon(why);
  for (const ReassignmentJob& job : std::exchange(jobs_, {})) {
    job.on_finish(
        job.entry_queued || job.action.resumed
            ? Outcome{Outcome::Kind::failed, *job.failure + "; " + job.describe_remaining()}
            : Outcome{Outcome::Kind::skipped, why});
  }
}

bool ReassignmentRunner::step(Instant now) {
  if (!writes_.empty()) return writes_.step(now);
  if (!stages_.empty()) {
    begin_stage();
  } else if (!ending_.empty()) {
    end(std::exchange(ending_, {}));
  } else {
    return !jobs_.empty() && advance(now);
  }
  return true;
}

void ReassignmentRunner::begin_stage() {
  for (PendingWrite& pending : stages_.front()) {
    if (std::ranges::any_of(pending.jobs, &ReassignmentJob::halted)) continue;
    const auto* start = std::get_if<Reassign>(&pending.write);
    if (start) {
      ReassignmentJob& job = *pending.jobs.front();
      job.running = start->moves;
      for (const Move& move : start->moves) job.submitted.insert(move.partition);
      std::erase_if(job.waiting,
                    [&](const Move& move) { return job.submitted.contains(move.partition); });
    }
    const std::string what = describe(pending.write);
    writes_.push(pending.write, start ? WriteQueue::Until::accepted : WriteQueue::Until::confirmed,
                 [what, starts = start != nullptr, jobs = pending.jobs](const Outcome& outcome) {
                   if (outcome.succeeded()) return;
                   // If Kafka rejects the move, there is nothing to resume.
                   const bool rejected = starts && outcome.known_not_applied;
                   for (ReassignmentJob* job : jobs) {
                     if (rejected) job->running.clear();
                     job->halted = true;
                     job->mark_failed(fmt::format("could not {}: {}", what, outcome.detail),
                                      rejected ? AfterFailure::discard : AfterFailure::resume);
                   }
                 });
  }
  stages_.pop_front();
}

// The jobs that are new, running or ended. If there are none, the next jobs in the queue.
ReassignmentRunner::Jobs ReassignmentRunner::current_jobs() {
  Jobs active;
  Jobs next;
  for (ReassignmentJob& job : jobs_) {
    if (!job.entry_queued || !job.running.empty() || job.has_ended()) active.push_back(&job);
    if (next.size() < max_topics_per_read) next.push_back(&job);
  }
  return active.empty() ? next : active;
}

Result<State> ReassignmentRunner::read(const Jobs& jobs, std::vector<ResourceKey> more) {
  std::vector<std::string> topics;
  for (const ReassignmentJob* job : jobs) {
    topics.push_back(job->action.topic);
    more.push_back(topic_key(job->action.topic));
    more.push_back(move_entry_key(job->action.topic));
    more.push_back(throttle_entry_key(topic_key(job->action.topic)));
  }
  Result<State> fresh = backend_.reader->read_resources(more);
  if (!fresh) return fresh;
  return backend_.reader->read_health(topics, *fresh).map([&] { return std::move(*fresh); });
}

// Fails the job once it has been stalled for the timeout.
void ReassignmentRunner::note_stalled(ReassignmentJob& job, Instant now) const {
  if (!job.stalled_since) job.stalled_since = now;
  if (now - *job.stalled_since < options_.timeout) return;
  job.mark_failed(fmt::format("stalled for {}: {}", exact_duration(options_.timeout.count()),
                              job.stall_reason.value_or("")),
                  AfterFailure::resume);
}

// The moves of a wave share their throttles, so one of them may have to wait for another. The wave
// is stalled only if none of its new replicas grows.
void ReassignmentRunner::detect_stalled_copies(const Jobs& jobs, State& fresh) {
  std::vector<std::string> topics;
  for (const ReassignmentJob* job : jobs) {
    if (!job->action.bytes) return;
    topics.push_back(job->action.topic);
  }
  if (topics.empty()) return;
  backend_.inspector->read_sizes(topics, fresh);
  int64_t copied = 0;
  for (const ReassignmentJob* job : jobs) {
    for (const Move& move : job->running) {
      if (!fresh.bytes_of(job->action.topic, move.partition)) return;
      const ReplicaSizes& sizes = fresh.sizes.at(job->action.topic)[move.partition];
      for (const BrokerId id : move.added()) copied += value_in(sizes, id).value_or(0);
    }
  }
  if (std::exchange(bytes_copied_, copied) != copied) return;
  for (ReassignmentJob* job : jobs) {
    if (!job->stall_reason)
      job->stall_reason = "nothing is being copied, as when the throttle is too low";
  }
}

// Reads the cluster and queues the next stages. Returns whether there was progress.
bool ReassignmentRunner::advance(Instant now) {
  const Jobs jobs = current_jobs();
  Result<State> fresh = read(jobs);
  if (!fresh) {
    for (ReassignmentJob* job : jobs) {
      job->stall_reason = fresh.error().message;
      note_stalled(*job, now);
      if (job->failure) job->keep_entry = true;
    }
    end(filter_jobs(jobs, [](const ReassignmentJob& job) { return job.failure.has_value(); }));
    return false;
  }
  if (!defaults_) {
    backend_.inspector->read_defaults(*fresh);
    defaults_ = fresh->defaults;
  }
  fresh->defaults = *defaults_;
  for (ReassignmentJob* job : jobs) {
    if (!job->failure) job->refresh(*fresh);
  }
  const Jobs moving =
      filter_jobs(jobs, [](const ReassignmentJob& job) { return !job.running.empty(); });
  detect_stalled_copies(moving, *fresh);
  for (ReassignmentJob* job : moving) {
    if (job->stall_reason) {
      note_stalled(*job, now);
    } else {
      job->stalled_since.reset();
    }
  }
  if (store_move_entries(jobs, *fresh)) return true;
  if (const Jobs ended = filter_jobs(jobs, std::mem_fn(&ReassignmentJob::has_ended));
      !ended.empty()) {
    finalize(ended, *fresh);
    return true;
  }
  if (moving.empty() && (options_.wait || !wave_started_)) {
    // If only the jobs of the last wave were read, read the others before choosing the next wave.
    return jobs == current_jobs() ? start_wave(jobs, *fresh, now) : true;
  }
  if (throttle_resumed(moving)) return true;
  if (options_.wait) return false;
  for (ReassignmentJob& job : jobs_) ending_.push_back(&job);
  return true;
}

// Returns whether it queued any writes.
bool ReassignmentRunner::store_move_entries(const Jobs& jobs, const State& fresh) {
  Stage entries;
  for (ReassignmentJob* job : jobs) {
    const Reassign& action = job->action;
    if (std::exchange(job->entry_queued, true)) continue;
    MoveEntry entry{action.identity, action.moves, options_.throttle.bytes_per_second,
                    action.accepted_losses};
    entry.moves.insert(entry.moves.end(), action.moved.begin(), action.moved.end());
    entry.moves.insert(entry.moves.end(), action.postponed.begin(), action.postponed.end());
    std::ranges::sort(entry.moves, {}, &Move::partition);
    const ResourceKey key = move_entry_key(action.topic);
    const PutStoreEntry put{key, value_in(fresh.store_entries, key.name), encode(entry)};
    job->owns_entry = !put.from || put.from == put.to || action.resumed;
    if (!job->owns_entry && !job->has_ended())
      job->mark_failed("another run has begun to move it since the plan", AfterFailure::resume);
    if (put.from != put.to && !job->has_ended()) entries.push_back({put, {job}});
  }
  if (entries.empty()) return false;
  stages_.push_back(std::move(entries));
  return true;
}

bool ReassignmentRunner::start_wave(const Jobs& jobs, const State& fresh, Instant now) {
  WaveBudget budget(options_.limits);
  Stage starts;
  for (ReassignmentJob* job : jobs) {
    const std::string& topic = job->action.topic;
    Reassign start{.topic = topic,
                   .identity = job->action.identity,
                   .accepted_losses = job->action.accepted_losses};
    for (const Move& move : job->waiting) {
      auto reason = why_not_movable(topic, move, fresh);
      if (!reason) reason = why_below_min_isr(topic, move, fresh);
      if (fresh.reassignment_requested || !fresh.topics.at(topic).moving.empty()) {
        reason = "another reassignment is running";
      }
      if (reason) {
        job->stall_reason = *reason;
      } else if (budget.admit(move, fresh.health_of(topic, move.partition).leader)) {
        start.moves.push_back(move);
      }
    }
    if (!start.moves.empty()) starts.push_back({std::move(start), {job}});
  }
  if (starts.empty()) {
    for (ReassignmentJob* job : jobs) note_stalled(*job, now);
    return false;
  }
  for (ReassignmentJob* job : jobs) job->stalled_since.reset();
  wave_started_ = true;
  throttle(starts);
  stages_.push_back(std::move(starts));
  return true;
}

void ReassignmentRunner::finalize(const Jobs& jobs, const State& fresh) {
  ending_ = jobs;
  for (ReassignmentJob* job : jobs) {
    job->halted = false;
    job->keep_entry = job->keep_entry || !job->running.empty();
  }
  // A topic that is still moving keeps its throttles and its store entries.
  const Jobs idle = filter_jobs(
      jobs, [](const ReassignmentJob& job) { return job.owns_entry && job.running.empty(); });
  if (idle.empty()) return;
  std::vector<ResourceKey> brokers;
  const Result<State> throttles = read_throttles_to_restore(jobs, brokers);
  ThrottleStages restoring;
  if (!throttles) return restoring.add(fail(throttles.error()), idle);

  std::vector<Stage> elections;
  size_t free_slots = 0;
  Stage entry_removals;
  for (ReassignmentJob* job : idle) {
    const std::string& topic = job->action.topic;
    restoring.add(restore_throttles(topic_key(topic), *throttles).map(writes_to_restore), {job});
    if (job->keep_entry) continue;
    if (job->throttled && has_lost_store_entries(job->action, *throttles))
      job->mark_failed("its records were deleted meanwhile, so its throttles are still set",
                       AfterFailure::discard);
    for (const int partition : partitions_to_elect(job->action, fresh)) {
      if (free_slots-- == 0) {
        elections.emplace_back();
        free_slots = max_elections_per_stage - 1;
      }
      Stage& stage = elections.back();
      if (stage.empty() || stage.back().jobs.front() != job)
        stage.push_back({ElectLeaders{topic, {}, job->action.identity}, {job}});
      std::get<ElectLeaders>(stage.back().write).partitions.push_back(partition);
    }
    const ResourceKey key = move_entry_key(topic);
    const auto stored = value_in(throttles->store_entries, key.name);
    if (stored && job->action.postponed.empty())
      entry_removals.push_back({PutStoreEntry{key, stored}, {job}});
  }
  restore_broker_rates(brokers, idle, *throttles, restoring);
  std::move(restoring).append_to(stages_);
  std::ranges::move(elections, std::back_inserter(stages_));
  stages_.push_back(std::move(entry_removals));
}

void ReassignmentRunner::end(const Jobs& jobs) {
  for (ReassignmentJob* job : jobs) {
    Outcome outcome{Outcome::Kind::done};
    if (job->failure) {
      outcome = {Outcome::Kind::failed,
                 *job->failure + (job->keep_entry ? "; " + job->describe_remaining() : "")};
    } else if (!job->has_ended()) {
      outcome = {Outcome::Kind::in_progress, job->describe_remaining()};
    }
    const WriteQueue::Callback on_finish = std::move(job->on_finish);
    jobs_.erase(
        std::ranges::find_if(jobs_, [&](const ReassignmentJob& listed) { return &listed == job; }));
    on_finish(std::move(outcome));
  }
}

}  // namespace topickeeper
