#include "reconciler/reassignment/runner.h"

#include <algorithm>
#include <utility>

#include "base/lookup.h"
#include "base/units.h"
#include "cluster/resources/entities.h"
#include "cluster/store/throttles.h"

namespace topickeeper {
namespace {

// How soon it notices what other runs have done, and how often it reads sizes.
constexpr Duration decision_interval = std::chrono::seconds(1);
constexpr Duration cluster_check_interval = std::chrono::seconds(2);
constexpr int partitions_checked_per_ms = 4;

bool is_being_moved(const ReassignmentJob& job) {
  return job.phase == JobPhase::moving && !job.writing;
}

bool has_waiting_moves(const ReassignmentJob& job) { return job.count(MovePhase::waiting) > 0; }

// Whether Kafka or another run may change something that the job is waiting for.
bool needs_polling(const ReassignmentJob& job) {
  const auto is_watched = [](const PartitionMove& partition) {
    return partition.is_in_flight() || (partition.is_unfinished() && partition.problem);
  };
  return is_being_moved(job) &&
         (!job.refreshed || !job.has_unfinished_moves() || !job.entry.cancelled.empty() ||
          std::ranges::any_of(job.partitions, is_watched));
}

}  // namespace

ReassignmentRunner::ReassignmentRunner(const Backend& backend, ReassignmentOptions options)
    : backend_(backend),
      options_(std::move(options)),
      writes_(backend, options_.timeout),
      heartbeat_(backend, options_.runner_id),
      disk_monitor_(options_.disk_limits),
      watchdog_(options_.timeout),
      state_{.shared = options_.throttle.shared} {}

void ReassignmentRunner::add(Reassign action, WriteQueue::Callback on_finish) {
  callbacks_[action.topic] = std::move(on_finish);
  jobs_.emplace_back(std::move(action), options_.throttle.bytes_per_second, options_.runner_id);
  jobs_.back().entry.claimed_at = options_.wall_clock();
  must_decide_ = true;
}

std::optional<std::string> ReassignmentRunner::notice() const {
  if (jobs_.empty()) return std::nullopt;
  const bool holds_back = isr_monitor_.notice() && std::ranges::any_of(jobs_, has_waiting_moves);
  return holds_back ? isr_monitor_.notice() : watchdog_.notice();
}

void ReassignmentRunner::abandon(const std::string& why) {
  for (ReassignmentJob& job : jobs_) {
    if (job.phase != JobPhase::ended && !job.failure) job.failure = why;
  }
  drop_writes(why);
  for (const ReassignmentJob& job : std::exchange(jobs_, {})) {
    const bool untouched = !job.refreshed && !job.stored && !job.action.resumed;
    callbacks_.extract(job.action.topic)
        .mapped()(untouched ? Outcome{Outcome::Kind::skipped, why} : job.outcome());
  }
}

bool ReassignmentRunner::step(Instant now) {
  if (jobs_.empty()) return false;
  state_.now = now;
  if (heartbeat_.take_lapse(options_.wall_clock())) start_over_after_lapse();
  bool progressed = writes_.step(now);
  send_due_writes();
  progressed = report_ended() || progressed;
  // A write that has just finished may be followed by another, which need not wait for a read.
  if (!jobs_.empty() && (!progressed || must_decide_ || now >= next_decision_))
    progressed = run_round(now) || progressed;
  send_due_writes();
  progressed = report_ended() || progressed;
  if (jobs_.empty()) heartbeat_.release();
  return progressed;
}

// Other runs may have restored the throttles, or may be about to take the moves over.
void ReassignmentRunner::start_over_after_lapse() {
  starting_over_ = true;
  drop_writes("its heartbeat has lapsed");
  starting_over_ = false;
  for (ReassignmentJob& job : jobs_) {
    if (job.has_unfinished_moves()) job.lapsed_at = options_.wall_clock();
  }
  must_decide_ = true;
}

bool ReassignmentRunner::run_round(Instant now) {
  const auto starts_moves = [](const ReassignmentJob& job) { return !job.partitions.empty(); };
  Result<void> alive;
  if (std::ranges::any_of(jobs_, starts_moves)) alive = heartbeat_.renew(options_.wall_clock());
  const Result<bool> progressed = alive.and_then([&] { return read_and_decide(now); });
  if (!progressed) return fail_to_read(progressed.error(), now);
  unreadable_since_.reset();
  const bool stopped = watchdog_.check(jobs_, hold(), now);
  must_decide_ = must_decide_ || stopped;
  return *progressed || stopped;
}

bool ReassignmentRunner::fail_to_read(const Error& error, Instant now) {
  if (!unreadable_since_) unreadable_since_ = now;
  if (error.is_retriable() && now - *unreadable_since_ < options_.timeout) return false;
  const std::string why = error.is_retriable()
                              ? fmt::format("stalled for {}: {}",
                                            exact_duration(options_.timeout.count()), error.message)
                              : error.message;
  for (ReassignmentJob& job : jobs_) job.abort(why);
  abandon(why);
  return true;
}

Result<bool> ReassignmentRunner::read_and_decide(Instant now) {
  // Most rounds only have to see that the running moves are still running.
  std::set<ResourceKey> polled = resources_to_poll();
  if (!must_decide_ && now < next_decision_) {
    if (polled.empty()) return false;
    Result<bool> changed = read(polled, now);
    if (!changed || !*changed) return changed;
  }
  monitor_cluster(now);
  const bool may_start = options_.wait || !has_started_moves_;
  const auto limits =
      may_start ? std::optional(isr_monitor_.narrow(options_.limits)) : std::nullopt;

  // What has to be read depends on what is read: other runs' entries, and the moves that are
  // picked.
  NextWrites next;
  bool changed = false;
  std::set<ResourceKey> resources = resources_to_decide();
  // A job whose last running move has just ended still has its throttle lists to empty.
  resources.merge(polled);
  for (size_t read_count = 0; read_count != resources.size();) {
    read_count = resources.size();
    Result<bool> refreshed = read(resources, now);
    if (!refreshed) return refreshed;
    changed = changed || *refreshed;
    resources.merge(resources_to_decide());
    if (resources.size() != read_count) continue;
    next = next_writes(jobs_, state_, limits);
    for (const size_t job : next.to_refresh) resources.insert(topic_key(jobs_[job].action.topic));
  }
  must_decide_ = false;
  next_decision_ = now + decision_interval;

  const bool has_work = !next.jobs.empty() || !next.brokers.empty();
  // A conflict is over once nothing is left to write, whoever wrote it.
  if (!has_work && sequences_.empty()) conflicts_since_.clear();
  for (BrokerWrites& writes : next.brokers) begin(std::move(writes));
  for (JobWrites& writes : next.jobs) begin(std::move(writes));

  const auto is_left_to_kafka = [](const ReassignmentJob& job) {
    return job.phase == JobPhase::moving && job.entry.cancelled.empty();
  };
  if (!options_.wait && !has_work && sequences_.empty() &&
      std::ranges::all_of(jobs_, is_left_to_kafka) &&
      (has_started_moves_ || std::ranges::any_of(jobs_, &ReassignmentJob::has_moves_in_flight))) {
    for (ReassignmentJob& job : jobs_) job.phase = JobPhase::ended;
  }
  return changed || has_work;
}

std::set<ResourceKey> ReassignmentRunner::resources_to_poll() const {
  std::set<ResourceKey> resources;
  for (const ReassignmentJob& job : jobs_) {
    if (!needs_polling(job)) continue;
    const ResourceKey topic = topic_key(job.action.topic);
    resources.insert({topic, job.key(), throttle_entry_key(topic)});
  }
  return resources;
}

std::set<ResourceKey> ReassignmentRunner::resources_to_decide() const {
  std::set<ResourceKey> resources;
  for (const std::string_view group : {move_entries, heartbeat_entries, throttle_entries})
    resources.insert(store_entry_key(std::string(group)));
  for (const ReassignmentJob& job : jobs_) {
    const bool clears_up = job.phase > JobPhase::moving && !job.writing;
    const bool entry_changed =
        is_being_moved(job) && value_in(state_.cluster.store_entries, job.key().name) != job.stored;
    if (needs_polling(job) || clears_up || entry_changed)
      resources.insert(topic_key(job.action.topic));
    for (const BrokerId id : brokers_to_throttle(job)) resources.insert(broker_key(id));
  }
  // Two runs that end together must not each leave the throttles to the other.
  const bool is_ending = std::ranges::all_of(
      jobs_, [](const ReassignmentJob& job) { return job.phase > JobPhase::moving; });
  for (const RecordedMoves& other : state_.others) {
    // A topic that was read only now and then would make a shared broker's rate go up and down.
    const bool is_shared = callbacks_.contains(other.topic);
    if (!other.runner_alive || is_ending || is_shared) resources.insert(topic_key(other.topic));
  }
  for (const ResourceKey& resource : throttled_resources(state_.cluster)) {
    if (resource.kind == ResourceKind::broker) resources.insert(resource);
  }
  return resources;
}

// Refreshes the jobs whose topics it reads. Returns whether any of them has changed.
Result<bool> ReassignmentRunner::read(const std::set<ResourceKey>& resources, Instant now) {
  std::vector<ReassignmentJob*> jobs;
  std::vector<std::string> topics;
  std::vector<std::string> to_measure;
  for (ReassignmentJob& job : jobs_) {
    if (job.writing || !resources.contains(topic_key(job.action.topic))) continue;
    topics.push_back(job.action.topic);
    if (job.phase != JobPhase::moving) continue;
    jobs.push_back(&job);
    // If the planner could not read sizes, the brokers may be out of reach.
    if (job.action.bytes && (!job.refreshed || now >= next_size_read_))
      to_measure.push_back(job.action.topic);
  }
  Result<State> fresh =
      backend_.reader->read_resources(std::vector(resources.begin(), resources.end()));
  if (!fresh) return fail(fresh.error());
  if (auto health = backend_.reader->read_health(topics, *fresh); !health)
    return fail(health.error());
  if (!to_measure.empty()) {
    backend_.inspector->read_sizes(to_measure, *fresh);
    next_size_read_ = now + decision_interval;
  }
  if (!defaults_) {
    backend_.inspector->read_defaults(fresh->down_replica_holders(), *fresh);
    defaults_ = fresh->defaults;
  }
  fresh->defaults = *defaults_;

  bool changed = false;
  for (ReassignmentJob& job : jobs_) job.is_current = false;
  for (ReassignmentJob* job : jobs) {
    const bool is_new =
        !job->refreshed || value_in(fresh->store_entries, job->key().name) != job->stored;
    changed = job->refresh(*fresh, now, options_.timeout) || changed;
    disk_monitor_.hold_back(*job);
    if (is_new) rely_on_rates(*job);
    job->is_current = true;
  }
  if (resources.contains(store_entry_key(std::string(move_entries)))) keep_state(std::move(*fresh));
  return changed;
}

void ReassignmentRunner::keep_state(State fresh) {
  // A job knows more of its own moves than their entry says.
  ByName<std::string> entries = fresh.store_entries;
  for (const ReassignmentJob& job : jobs_) {
    if (!job.action.follow_up && value_in(entries, job.key().name) == job.stored)
      fresh.store_entries.erase(job.key().name);
  }
  state_.others = recorded_moves(fresh, options_.wall_clock());
  // These are left from jobs that have ended, or belong to jobs that have yet to record theirs.
  for (RecordedMoves& other : state_.others) {
    if (other.entry && other.entry->runner == options_.runner_id) other.runner_alive = false;
  }
  fresh.store_entries = std::move(entries);
  state_.cluster = std::move(fresh);
  watch_restores();
}

// A restore that has not ended after a while was left by a run that died.
void ReassignmentRunner::watch_restores() {
  const ByName<Instant> before = std::exchange(restores_seen_, {});
  state_.being_restored.clear();
  for (const auto& [item, data] : entries_in(state_.cluster.store_entries, throttle_entries)) {
    const auto entry = decode_throttle_entry(data);
    if (!entry || !entry->restore_token) continue;
    const std::string& token = *entry->restore_token;
    const Instant since = restores_seen_[token] = value_in(before, token).value_or(state_.now);
    if (state_.now - since < 3 * max_read_lag) state_.being_restored.insert(entry->resource);
  }
}

void ReassignmentRunner::monitor_cluster(Instant now) {
  if (!options_.wait || !defaults_ || now < next_cluster_check_ ||
      std::ranges::none_of(jobs_, has_waiting_moves))
    return;
  next_cluster_check_ = now + cluster_check_interval;
  Result<State> cluster = backend_.reader->read_cluster();
  if (!cluster) return;
  std::vector<std::string> topics;
  for (const auto& [name, topic] : cluster->topics) {
    topics.push_back(name);
    next_cluster_check_ +=
        Clock::duration(Duration(topic.assignment.size())) / partitions_checked_per_ms;
  }
  if (disk_monitor_.has_limits()) {
    backend_.inspector->read_disks(*cluster);
    disk_monitor_.observe(cluster->disks, jobs_);
  }
  if (!backend_.reader->read_health(topics, *cluster)) return;
  cluster->defaults = *defaults_;
  isr_monitor_.observe(*cluster, jobs_);
}

std::optional<Watchdog::Hold> ReassignmentRunner::hold() const {
  if (isr_monitor_.narrow(options_.limits).partitions == 0)
    return Watchdog::Hold{.reason = *isr_monitor_.notice(), .may_take_long = true};
  if (state_.cluster.capabilities.cancels_moves) return std::nullopt;
  if (waits_for_drain(jobs_, state_))
    return Watchdog::Hold{.reason = "another run is draining a broker", .may_take_long = true};
  if (!state_.cluster.reassignment_requested) return std::nullopt;
  return Watchdog::Hold{.reason = "another reassignment is running",
                        .may_take_long = !state_.others.empty()};
}

bool ReassignmentRunner::report_ended() {
  const auto ended = std::ranges::stable_partition(jobs_, [](const ReassignmentJob& job) {
    return job.phase != JobPhase::ended || job.writing;
  });
  const std::vector<ReassignmentJob> jobs(std::make_move_iterator(ended.begin()),
                                          std::make_move_iterator(ended.end()));
  jobs_.erase(ended.begin(), ended.end());
  for (const ReassignmentJob& job : jobs)
    callbacks_.extract(job.action.topic).mapped()(job.outcome());
  return !jobs.empty();
}

}  // namespace topickeeper
