#include "reconciler/reassignment/runner.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/units.h"
#include "cluster/moves.h"

namespace topickeeper {
namespace {

constexpr size_t most_topics_in_view = 200;
constexpr size_t most_elections_at_once = 1000;

template <typename Predicate>
std::vector<ReassignmentJob*> those(std::vector<ReassignmentJob*> jobs, Predicate wanted) {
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

// As when the store topic is deleted in mid-move. Another run would have cleared the throttles.
bool has_lost_its_records(const Reassign& action, const State& fresh) {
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

void ReassignmentRunner::add(Reassign action, WriteQueue::Callback report) {
  jobs_.push_back({std::move(action), std::move(report)});
}

int ReassignmentRunner::partitions_left() const {
  int left = 0;
  for (const ReassignmentJob& job : jobs_) left += job.partitions_left();
  return left;
}

void ReassignmentRunner::abandon(const std::string& why) {
  stages_.clear();
  ending_.clear();
  for (ReassignmentJob& job : jobs_) job.give_up(why, true);
  writes_.abandon(why);
  for (const ReassignmentJob& job : std::exchange(jobs_, {})) {
    job.report(job.recorded || job.action.resumed
                   ? Outcome{Outcome::Kind::failed, *job.failure + "; " + job.describe_rest()}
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
    return !jobs_.empty() && decide(now);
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
                   // If Kafka will not take the move there is nothing to resume, only to clear up.
                   const bool refused = starts && outcome.known_not_applied;
                   for (ReassignmentJob* job : jobs) {
                     if (refused) job->running.clear();
                     job->halted = true;
                     job->give_up(fmt::format("could not {}: {}", what, outcome.detail), !refused);
                   }
                 });
  }
  stages_.pop_front();
}

// The jobs that have, or may have, moves running; if there are none, the next in line.
ReassignmentRunner::Jobs ReassignmentRunner::jobs_in_view() {
  Jobs active;
  Jobs next;
  for (ReassignmentJob& job : jobs_) {
    if (!job.recorded || !job.running.empty() || job.is_over()) active.push_back(&job);
    if (next.size() < most_topics_in_view) next.push_back(&job);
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

void ReassignmentRunner::note_stuck(ReassignmentJob& job, Instant now) const {
  if (!job.stuck_since) job.stuck_since = now;
  if (now - *job.stuck_since < options_.timeout) return;
  job.give_up(
      fmt::format("stalled for {}: {}", exact_duration(options_.timeout.count()), job.obstacle),
      true);
}

// A wave shares its throttles, so it stands still only if none of its copies grows.
void ReassignmentRunner::watch_sizes(const Jobs& jobs, State& fresh) {
  std::vector<std::string> topics;
  for (const ReassignmentJob* job : jobs) {
    if (!job->action.bytes) return;
    topics.push_back(job->action.topic);
  }
  if (topics.empty()) return;
  backend_.inspector->read_sizes(topics, fresh);
  int64_t arrived = 0;
  for (const ReassignmentJob* job : jobs) {
    for (const Move& move : job->running) {
      if (!fresh.bytes_of(job->action.topic, move.partition)) return;
      const ReplicaSizes& sizes = fresh.sizes.at(job->action.topic)[move.partition];
      for (const BrokerId id : move.added()) arrived += value_in(sizes, id).value_or(0);
    }
  }
  if (std::exchange(bytes_arrived_, arrived) != arrived) return;
  for (ReassignmentJob* job : jobs) {
    if (job->obstacle.empty())
      job->obstacle = "nothing is being copied, as when the throttle is too low";
  }
}

bool ReassignmentRunner::decide(Instant now) {
  const Jobs jobs = jobs_in_view();
  Result<State> fresh = read(jobs);
  if (!fresh) {
    for (ReassignmentJob* job : jobs) {
      job->obstacle = fresh.error().message;
      note_stuck(*job, now);
      if (job->failure) job->keep_record = true;
    }
    end(those(jobs, [](const ReassignmentJob& job) { return job.failure.has_value(); }));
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
  const Jobs moving = those(jobs, [](const ReassignmentJob& job) { return !job.running.empty(); });
  watch_sizes(moving, *fresh);
  for (ReassignmentJob* job : moving) {
    if (job->obstacle.empty())
      job->stuck_since.reset();
    else
      note_stuck(*job, now);
  }
  if (record(jobs, *fresh)) return true;
  if (const Jobs over = those(jobs, std::mem_fn(&ReassignmentJob::is_over)); !over.empty()) {
    finalize(over, *fresh);
    return true;
  }
  if (moving.empty() && (options_.wait || !wave_started_)) {
    // The wave that just ended was all that was read, so look at the others before the next.
    return jobs == jobs_in_view() ? start_wave(jobs, *fresh, now) : true;
  }
  if (throttle_inherited(moving)) return true;
  if (options_.wait) return false;
  for (ReassignmentJob& job : jobs_) ending_.push_back(&job);
  return true;
}

bool ReassignmentRunner::record(const Jobs& jobs, const State& fresh) {
  Stage records;
  for (ReassignmentJob* job : jobs) {
    const Reassign& action = job->action;
    if (std::exchange(job->recorded, true)) continue;
    MoveEntry record{action.identity, action.moves, options_.throttle.bytes_per_second,
                     action.accepted_losses};
    record.moves.insert(record.moves.end(), action.moved.begin(), action.moved.end());
    record.moves.insert(record.moves.end(), action.postponed.begin(), action.postponed.end());
    std::ranges::sort(record.moves, {}, &Move::partition);
    const ResourceKey key = move_entry_key(action.topic);
    const PutStoreEntry put{key, value_in(fresh.store_entries, key.name), encode(record)};
    job->owns_record = !put.from || put.from == put.to || action.resumed;
    if (!job->owns_record && !job->is_over())
      job->give_up("another run has begun to move it since the plan", true);
    if (put.from != put.to && !job->is_over()) records.push_back({put, {job}});
  }
  if (records.empty()) return false;
  stages_.push_back(std::move(records));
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
        job->obstacle = *reason;
      } else if (budget.admit(move, fresh.health_of(topic, move.partition).leader)) {
        start.moves.push_back(move);
      }
    }
    if (!start.moves.empty()) starts.push_back({std::move(start), {job}});
  }
  if (starts.empty()) {
    for (ReassignmentJob* job : jobs) note_stuck(*job, now);
    return false;
  }
  for (ReassignmentJob* job : jobs) job->stuck_since.reset();
  wave_started_ = true;
  throttle(starts);
  stages_.push_back(std::move(starts));
  return true;
}

void ReassignmentRunner::finalize(const Jobs& jobs, const State& fresh) {
  ending_ = jobs;
  for (ReassignmentJob* job : jobs) {
    job->halted = false;
    job->keep_record = job->keep_record || !job->running.empty();
  }
  // What is still moving stays throttled and recorded.
  const Jobs idle = those(
      jobs, [](const ReassignmentJob& job) { return job.owns_record && job.running.empty(); });
  if (idle.empty()) return;
  std::vector<ResourceKey> brokers;
  const Result<State> throttles = read_throttles_to_restore(jobs, brokers);
  ThrottleStages restoring;
  if (!throttles) return restoring.add(fail(throttles.error()), idle);

  std::vector<Stage> elections;
  size_t room = 0;
  Stage moves;
  for (ReassignmentJob* job : idle) {
    const std::string& topic = job->action.topic;
    restoring.add(restore_throttles(topic_key(topic), *throttles).map(writes_to_restore), {job});
    if (job->keep_record) continue;
    if (job->throttled && has_lost_its_records(job->action, *throttles))
      job->give_up("its records were deleted meanwhile, so its throttles are still set", false);
    for (const int partition : partitions_to_elect(job->action, fresh)) {
      if (room-- == 0) {
        elections.emplace_back();
        room = most_elections_at_once - 1;
      }
      Stage& stage = elections.back();
      if (stage.empty() || stage.back().jobs.front() != job)
        stage.push_back({ElectLeaders{topic, {}, job->action.identity}, {job}});
      std::get<ElectLeaders>(stage.back().write).partitions.push_back(partition);
    }
    const ResourceKey key = move_entry_key(topic);
    const auto stored = value_in(throttles->store_entries, key.name);
    if (stored && job->action.postponed.empty())
      moves.push_back({PutStoreEntry{key, stored}, {job}});
  }
  restore_rates(brokers, idle, *throttles, restoring);
  std::move(restoring).queue_in(stages_);
  std::ranges::move(elections, std::back_inserter(stages_));
  stages_.push_back(std::move(moves));
}

void ReassignmentRunner::end(const Jobs& jobs) {
  for (ReassignmentJob* job : jobs) {
    Outcome outcome{Outcome::Kind::done};
    if (job->failure) {
      outcome = {Outcome::Kind::failed,
                 *job->failure + (job->keep_record ? "; " + job->describe_rest() : "")};
    } else if (!job->is_over()) {
      outcome = {Outcome::Kind::in_progress, job->describe_rest()};
    }
    const WriteQueue::Callback report = std::move(job->report);
    jobs_.erase(
        std::ranges::find_if(jobs_, [&](const ReassignmentJob& listed) { return &listed == job; }));
    report(std::move(outcome));
  }
}

}  // namespace topickeeper
