#include "reconciler/daemon/daemon.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/entities.h"
#include "planner/pauses.h"
#include "planner/reassignment/broker_load.h"

namespace topickeeper {
namespace {

using namespace std::chrono_literals;

// Checks leadership just before each batch. Only ZooKeeper can also check it within the write.
class LeaderOnlyWriter : public Writer {
 public:
  LeaderOnlyWriter(std::shared_ptr<Writer> writer, std::function<bool()> still_leads)
      : writer_(std::move(writer)), still_leads_(std::move(still_leads)) {}

  std::vector<WriteOutcome> write(std::span<const Write> writes) override {
    if (still_leads_()) return writer_->write(writes);
    return {writes.size(), {WriteOutcome::Kind::retry, "this replica no longer leads"}};
  }

  size_t batch_size() const override { return writer_->batch_size(); }

 private:
  std::shared_ptr<Writer> writer_;
  std::function<bool()> still_leads_;
};

std::string summarise_all(std::span<const Action> actions) {
  std::string text;
  for (const Action& action : actions) text += (text.empty() ? "" : "; ") + summarise(action);
  return text;
}

WriteStage earliest_stage(const Plan& plan) {
  WriteStage earliest = WriteStage::after_moves;
  for (const Action& action : plan.actions()) {
    if (stage_of(action) != WriteStage::unordered) earliest = std::min(earliest, stage_of(action));
  }
  return earliest;
}

}  // namespace

Daemon::Daemon(DaemonPorts ports, DaemonOptions options)
    : ports_(std::move(ports)),
      options_(std::move(options)),
      cache_(*ports_.backend.reader, ports_.watcher, options_.interval,
             options_.plan.settings.cluster_ids, options_.stopwatch) {
  status_.dry_run = options_.dry_run;
  status_.owner = options_.plan.settings.owner;
}

Instant Daemon::step(Instant now, WallTime wall) {
  now_ = now;
  wall_ = wall;
  ports_.observer.heartbeat();
  follow_source();
  follow_election();

  const Instant began = options_.stopwatch();
  const ClusterCache::RefreshResult news = cache_.refresh(now);
  // A plan with nothing in it rests on no facts but those just seen to be the same.
  const bool settled = status_.sync == DaemonStatus::Sync::in_sync && status_.warnings.empty() &&
                       !saw_unlisted_topics_;
  const bool resynced = news == ClusterCache::RefreshResult::unchanged;
  const bool due =
      news == ClusterCache::RefreshResult::some || now >= next_pass_ || (resynced && !settled);
  if (due) next_pass_ = Instant::max();
  if (news == ClusterCache::RefreshResult::failed ||
      ((due || resynced) && revision_ && cache_.state())) {
    Result<void> passed;
    if (!cache_.state()) {
      passed = fail("{}", cache_.problem());
    } else if (due) {
      passed = pass();
    }
    pass_problem_ = passed ? "" : passed.error().message;
    if (!passed) next_pass_ = now + 5s;
    const bool succeeded =
        passed && status_.source_problem.empty() &&
        std::ranges::count(status_.drift, Drift::State::failing, &Drift::state) == 0;
    if (succeeded) status_.last_success = wall;
    ports_.observer.reconciled(options_.stopwatch() - began, succeeded);
    status_changed_ = true;
  }
  step_runs();
  if (std::exchange(status_changed_, false)) publish();

  Instant next = std::min({next_pass_, cache_.next_due(), now + 1s});
  for (const Run& run : runs_) next = std::min(next, run.next_step);
  return next;
}

uint64_t Daemon::current_term() const {
  if (options_.dry_run) return 0;
  return ports_.election ? ports_.election->term() : 1;
}

void Daemon::follow_source() {
  SourceState source = ports_.source.current();
  if (source.problem != status_.source_problem) {
    status_changed_ = true;
    next_pass_ = now_;
  }
  status_.source_problem = std::move(source.problem);
  if (source.good == revision_) return;
  restraint_.revise(revision_.get(), *source.good);
  revision_ = std::move(source.good);
  options_.plan.settings = revision_->settings;
  cache_.pin(revision_->settings.cluster_ids);
  store_problem_.clear();
  withdraw("there is a newer revision");
}

void Daemon::follow_election() {
  const std::string problem = ports_.election ? ports_.election->problem().value_or("") : "";
  status_changed_ = status_changed_ || problem != status_.election_problem;
  status_.election_problem = problem;
  const uint64_t term = current_term();
  if (term == std::exchange(term_, term)) return;
  withdraw("this replica no longer leads");
  cache_.invalidate_all();
  status_changed_ = true;
}

// Whatever is still wanted is in the next plan, and a move resumes from its record.
void Daemon::withdraw(const std::string& why) {
  for (Run& run : runs_) run.executor->withdraw(why);
  next_pass_ = now_;
}

Result<void> Daemon::pass() {
  const State& listed = *cache_.state();
  // The view may date from before the revision that pins the cluster.
  if (auto same = check_cluster_id(listed, options_.plan.settings.cluster_ids); !same) return same;
  options_.plan.now = epoch_ms(wall_);
  follow_store_topic(listed);
  const size_t listed_topics = listed.topics.size();
  const RequiredFacts wanted = needs(revision_->desired, listed, options_.plan);
  std::vector<ResourceKey> entities = wanted.resources;
  std::erase_if(entities, [](const ResourceKey& resource) { return !is_entity(resource.kind); });
  cache_.also_follow(std::move(entities));
  return cache_.with(wanted, *ports_.backend.inspector, [&](const State& state) {
    saw_unlisted_topics_ = state.topics.size() != listed_topics;
    return follow_pauses(state) ? Result<void>() : plan_against(state);
  });
}

// Returns whether they have changed.
bool Daemon::follow_pauses(const State& state) {
  const std::vector<PauseEntry> pauses = active_pauses(state, options_.plan.now);
  if (pauses != std::exchange(pauses_, pauses)) {
    withdraw("the pauses have changed");
    return true;
  }
  for (const PauseEntry& pause : pauses) {
    next_pass_ = std::min(
        next_pass_, now_ + std::min(Duration(pause.until - options_.plan.now), options_.interval));
  }
  return false;
}

void Daemon::follow_store_topic(const State& state) {
  const std::string& name = options_.plan.settings.store_topic;
  const TopicState* topic = find_in(state.topics, name);
  if (topic && topic->unreadable) return;
  const auto now = topic ? std::optional(topic->identity) : std::nullopt;
  const auto before = std::exchange(store_topic_, now);
  if (!before || before == now) return;
  std::vector<std::string> globs;
  globs.reserve(pauses_.size());
  for (const PauseEntry& pause : pauses_) globs.push_back("'" + pause.glob + "'");
  store_problem_ = fmt::format(
      "the store topic {} was deleted, and with it the owners, pauses, spent consent and "
      "unfinished moves that it held{}",
      name, globs.empty() ? "" : "; until then it paused " + join_some(globs));
}

Result<void> Daemon::plan_against(const State& state) {
  const Desired& desired = revision_->desired;
  Plan plan = make_plan(desired, state, options_.plan);
  status_.ready = true;
  status_.cluster_id = state.cluster_id;
  status_.revision = revision_->id;
  status_.revision_title = revision_->title;
  status_.declared_topics = count_of(desired.topics);
  status_.brokers = plan.loads.empty() ? broker_loads(state, plan) : plan.loads;
  if (state.write_block) return fail(*state.write_block);
  announce(state);
  dispatch(plan);
  return {};
}

// `pause --zookeeper` also writes to the store topic, but only if there is one.
void Daemon::announce(const State& state) {
  if (!state.capabilities.uses_zookeeper || !state.capabilities.validates_configs || term_ == 0 ||
      store_topic_ || std::exchange(announced_, true))
    return;
  const ResourceKey record = store_entry_key(std::string(daemon_entries) + "admin-api");
  start({.store_updates = {{{record, {}, marker_entry()}}}});
}

void Daemon::dispatch(const Plan& plan) {
  std::set<ResourceKey> writing;
  std::set<ResourceKey> unfinished;
  bool moving = false;
  for (const Run& run : runs_) {
    unfinished.merge(run.executor->unfinished_resources());
    writing.merge(run.executor->resources_being_written());
    moving = moving || run.executor->has_moves_left();
  }

  status_.drift.clear();
  std::set<ResourceKey> differing = unfinished;
  for (const Refusal& refusal : plan.refusals) differing.insert(refusal.resource);
  for (const auto& [resource, drift] : plan.paused) {
    status_.drift.push_back({resource, Drift::State::paused, drift});
    differing.insert(resource);
  }
  status_.refusals = plan.refusals;
  status_.warnings = plan.warnings;
  for (const std::string& warning : revision_->warnings) status_.warnings.push_back({{}, warning});
  if (!store_problem_.empty()) status_.warnings.push_back({{}, store_problem_});

  Plan admitted{.throttle = plan.throttle};
  std::set<ResourceKey> admitted_whole;
  const WriteStage stage = earliest_stage(plan);
  for (const ResourceChange& change : plan.changes) {
    const ResourceKey& resource = change.resource;
    const size_t count = admit(change, {.writing = writing.erase(resource) > 0,
                                        .unfinished = unfinished.contains(resource),
                                        .moving = moving,
                                        .stage = stage});
    const auto some = std::span(change.actions).first(count);
    if (count > 0) admitted.changes.push_back({resource, change.kind, {some.begin(), some.end()}});
    if (count == change.actions.size()) admitted_whole.insert(resource);
    differing.insert(resource);
  }
  std::ranges::copy_if(plan.store_updates, std::back_inserter(admitted.store_updates),
                       [&](const StoreUpdate& update) {
                         return update.after ? admitted_whole.contains(*update.after) : term_ != 0;
                       });
  for (const ResourceKey& resource : writing) {
    status_.drift.push_back({resource, Drift::State::applying, "waiting for Kafka to confirm"});
  }
  restraint_.only_these_differ(differing, now_);
  if (!admitted.changes.empty() || !admitted.store_updates.empty()) start(std::move(admitted));
}

size_t Daemon::admit(const ResourceChange& change, const Occupied& occupied) {
  Drift& drift = status_.drift.emplace_back(
      Drift{change.resource, Drift::State::applying, summarise_all(change.actions)});
  if (const std::string* failure = restraint_.failure_of(drift.resource)) {
    drift.state = Drift::State::failing;
    drift.detail = *failure;
  }
  if (occupied.writing) return 0;

  // A standby runs the wait before a delete too, so a fail-over does not start it again.
  if (auto hold = restraint_.hold(change, options_.plan.settings.delete_after, now_)) {
    drift = {drift.resource, hold->state, std::move(hold->reason),
             wall_ + std::chrono::ceil<Duration>(hold->until - now_)};
    next_pass_ = std::min(next_pass_, hold->until);
    return 0;
  }
  // The newest revision cannot be read, and it may be the revert.
  if (!status_.source_problem.empty() && change.kind == ChangeKind::remove) {
    drift = {drift.resource, Drift::State::delete_pending, "waiting for the source to be readable"};
    return 0;
  }

  // One executor moves at a time, so the wave limits hold and none clears a throttle that another
  // is setting. What comes before a move need not wait. What follows one is in the hands of its
  // executor, however far the move looks. A later stage is planned again once this one is done.
  const auto waits = [&](const Action& action) {
    return term_ == 0 || stage_of(action) > occupied.stage ||
           (occupied.moving && concerns_moves(action)) ||
           (occupied.unfinished && !std::holds_alternative<AlterConfig>(action));
  };
  const auto first = std::ranges::find_if(change.actions, waits);
  if (term_ == 0 || (first == change.actions.begin() && stage_of(*first) > occupied.stage))
    drift.state = Drift::State::waiting;
  return first - change.actions.begin();
}

void Daemon::start(Plan plan) {
  Backend backend = ports_.backend;
  backend.writer = std::make_shared<LeaderOnlyWriter>(
      backend.writer, [this, term = term_] { return current_term() == term; });
  ExecutorOptions options = options_.executor;
  options.on_end = [this, revision = revision_->id](const Action& action, const Outcome& outcome) {
    ended(action, outcome, revision);
  };
  options.on_store_update = [this](const ResourceKey& record) { cache_.invalidate(record); };
  runs_.push_back({std::make_unique<Executor>(std::move(plan), backend, options)});
}

void Daemon::ended(const Action& action, const Outcome& outcome, const std::string& revision) {
  const ResourceKey resource = resource_of(action);
  cache_.invalidate(resource);
  cache_.invalidate(owner_entry_key(resource));
  if (concerns_moves(action)) {
    cache_.invalidate(move_entry_key(resource.name));
    cache_.invalidate(throttle_entry_key(resource));
    for (const BrokerLoad& load : status_.brokers)
      cache_.invalidate(throttle_entry_key(broker_key(load.broker)));
  }
  next_pass_ = now_;
  if (outcome.kind == Outcome::Kind::deferred) return;
  // What happens to an undeclared topic, a prune or a drain, was asked for in git.
  const bool declared = revision_->desired.presence_of(resource).has_value();
  ports_.observer.changed(
      {wall_, action, outcome, revision, declared && restraint_.has_drifted(resource)});
  restraint_.ended(action, outcome, now_);
}

void Daemon::step_runs() {
  Progress moves;
  for (Run& run : runs_) {
    if (now_ >= run.next_step)
      run.next_step = now_ + run.backoff.delay_after(run.executor->step(now_));
    if (run.executor->finished()) {
      for (const std::string& warning : run.executor->warnings()) ports_.observer.note(warning);
    }
    if (!run.executor->has_moves_left()) continue;
    moves.partitions += run.executor->progress().partitions;
    moves.partitions_done += run.executor->progress().partitions_done;
  }
  runs_.remove_if([](const Run& run) { return run.executor->finished(); });
  status_changed_ = status_changed_ || moves != status_.moves;
  status_.moves = moves;
}

void Daemon::publish() {
  using enum DaemonStatus::Sync;
  status_.leader = term_ != 0;
  status_.cluster_problem = pass_problem_;
  const bool failing = std::ranges::count(status_.drift, Drift::State::failing, &Drift::state) > 0;
  if (failing || !status_.cluster_problem.empty() || !status_.source_problem.empty()) {
    status_.sync = error;
  } else if (!status_.ready) {
    status_.sync = starting;
  } else {
    status_.sync = status_.drift.empty() && status_.refusals.empty() ? in_sync : out_of_sync;
  }
  ports_.observer.publish(status_);
}

}  // namespace topickeeper
