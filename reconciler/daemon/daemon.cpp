#include "reconciler/daemon/daemon.h"

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <span>
#include <utility>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/entities.h"
#include "cluster/store/recorded_moves.h"
#include "planner/changes.h"
#include "planner/pauses.h"
#include "planner/reassignment/broker_load.h"
#include "reconciler/daemon/owner_status.h"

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

bool follows_earlier_moves(const Action& action) {
  const auto* reassign = std::get_if<Reassign>(&action);
  return reassign ? reassign->resumed : std::holds_alternative<RestoreThrottles>(action);
}

// An error in one owner's manifests does not count: the daemon still serves the others.
bool is_failing(const DaemonStatus& status) {
  return status.cluster_problem || status.source_problem ||
         find_by(status.drift, Drift::State::failing, &Drift::state) != nullptr;
}

DaemonStatus::Sync sync_state(const DaemonStatus& status) {
  using enum DaemonStatus::Sync;
  if (is_failing(status) || find_by(status.owners, error, &OwnerStatus::sync)) return error;
  if (!status.ready) return starting;
  return status.drift.empty() && status.refusals.empty() ? in_sync : out_of_sync;
}

}  // namespace

Daemon::Daemon(DaemonPorts ports, DaemonOptions options)
    : ports_(std::move(ports)),
      options_(std::move(options)),
      cache_(*ports_.backend.reader, ports_.watcher, options_.interval,
             options_.plan.settings.cluster_ids, options_.stopwatch),
      leases_(ports_.backend, options_.executor.runner_id),
      acting_for_{options_.plan.settings.owner},
      webhooks_(ports_.election, *ports_.backend.writer),
      rebalancer_(options_.executor.runner_id, options_.interval),
      status_{.dry_run = options_.dry_run,
              .cluster_name = options_.cluster_name,
              .owner = options_.plan.settings.owner} {
  options_.plan.resume.runner_id = options_.executor.runner_id;
  options_.executor.wall_clock = [this] { return epoch_ms(wall_); };
}

void Daemon::shut_down() {
  withdraw("the daemon is stopping");
  for (Run& run : runs_) run.executor->stop("the daemon is stopping");
  if (const auto release = cache_.state() ? rebalancer_.release(*cache_.state()) : std::nullopt)
    ports_.backend.writer->write(std::array<Write, 1>{*release});
  if (cache_.state()) leases_.release();
}

Instant Daemon::step(Instant now, WallTime wall) {
  now_ = now;
  wall_ = wall;
  step_began_ = options_.stopwatch();
  check_credentials();
  check_source();
  check_election();
  std::optional<PassOutcome> outcome = pass_if_due();
  unplanned_ = {};
  check_leases();
  relay_webhooks();
  const Progress moves = step_runs();
  update_status(std::move(outcome), moves);
  rebalance_if_due();

  Instant next = std::min({next_pass_, cache_.next_due(), now + 1s});
  for (const Run& run : runs_) next = std::min(next, run.next_step);
  return next;
}

uint64_t Daemon::current_term() const {
  if (options_.dry_run) return 0;
  return ports_.election ? ports_.election->term() : 1;
}

void Daemon::check_credentials() {
  if (!ports_.reload_credentials || now_ < next_credentials_check_) return;
  next_credentials_check_ = now_ + std::min<Duration>(options_.interval, 5s);
  const Result<void> reloaded = ports_.reload_credentials();
  const auto problem = reloaded ? std::nullopt : std::optional(reloaded.error().message);
  if (problem == std::exchange(credentials_problem_, problem)) return;
  if (!problem) return ports_.observer.note("the credentials can be read again");
  ports_.observer.warn("the earlier credentials stay in use: " + *problem);
}

void Daemon::relay_webhooks() {
  const WebhookRelay::Role role{.is_standby = term_ == 0,
                                .awaits_lease = term_ != 0 && awaits_lease_};
  if (webhooks_.step(role, cache_.state(), epoch_ms(wall_))) ports_.source.check_soon();
}

void Daemon::check_source() {
  SourceState source = ports_.source.current();
  if (source.problem != source_problem_) next_pass_ = now_;
  source_problem_ = std::move(source.problem);
  rejected_commit_ = std::move(source.rejected_commit);
  if (source.last_good == revision_) return;
  reset_holds(*source.last_good);
  revision_ = std::move(source.last_good);
  options_.plan.settings = revision_->settings;
  if (!revision_->settings.owners.empty()) acting_for_ = leases_.held(now_);
  cache_.expect_cluster_ids(revision_->settings.cluster_ids);
  cache_.poll_now();
  store_topic_warning_.reset();
  if (ports_.monitor) ports_.monitor->use_settings(revision_->settings);
  rebalancer_.look_soon();
  withdraw("there is a newer revision");
}

// A resource that `next` declares differently is tried at once, whatever happened to it before.
void Daemon::reset_holds(const Revision& next) {
  const bool same_settings = revision_ && revision_->settings.drain == next.settings.drain &&
                             revision_->settings.ignore_configs == next.settings.ignore_configs;
  next.desired.for_each([&](const auto& spec) {
    const ResourceKey resource = key_of(spec);
    if (!same_settings || !same_desired_state(revision_->desired, next.desired, resource)) {
      changed_in_git_.insert(resource);
      retries_.reset(resource);
      flaps_.reset(resource);
    }
    // A revert cancels the delay of a delete, even if no plan was made in between.
    const bool reverted = !revision_ || revision_->desired.presence_of(resource) != spec.presence;
    if (spec.presence != Presence::absent && reverted) delete_delay_.reset(resource);
  });
}

void Daemon::check_election() {
  const uint64_t term = current_term();
  if (term == std::exchange(term_, term)) return;
  withdraw("this replica no longer leads");
  cache_.invalidate_all();
}

// Without `owners` a daemon takes no lease, but it stands by while another has one for its owner.
void Daemon::check_leases() {
  // A state shows that this is the expected cluster.
  if (!revision_ || !cache_.state()) return;
  const Settings& settings = options_.plan.settings;
  std::set<std::string> wanted;
  for (const auto& [name, load] : revision_->desired.owners) {
    if (load.is_selected && term_ != 0) wanted.insert(name);
  }
  leases_.step(wanted, now_, epoch_ms(wall_));
  std::set<std::string> acting_for = leases_.held(now_);
  if (settings.owners.empty() &&
      !leased_to_others(cache_.state()->store_entries, options_.executor.runner_id, epoch_ms(wall_))
           .contains(settings.owner))
    acting_for.insert(settings.owner);
  awaits_lease_ = acting_for.empty() || !std::ranges::includes(acting_for, wanted);
  if (!std::ranges::includes(acting_for, acting_for_))
    withdraw("this replica has lost an owner's lease");
  if (acting_for != std::exchange(acting_for_, acting_for)) next_pass_ = now_;
}

bool Daemon::acts_for(const std::string& owner) const {
  const Settings& settings = options_.plan.settings;
  // A drain also moves the topics of owners that are not selected.
  return term_ != 0 &&
         acting_for_.contains(!owner.empty() && settings.acts_for(owner) ? owner
                                                                         : settings.run_owner());
}

// Nothing is lost: the next plan has whatever is still wanted, and resumes unfinished moves.
void Daemon::withdraw(const std::string& why) {
  for (Run& run : runs_) run.executor->withdraw(why);
  next_pass_ = now_;
}

std::optional<PassOutcome> Daemon::pass_if_due() {
  using enum ClusterCache::RefreshResult;
  const Instant began = options_.stopwatch();
  const ClusterCache::RefreshResult refreshed = cache_.refresh(now_, unplanned_);
  // A resync need not plan if it found no change since an empty plan of everything.
  const bool was_empty = status_.sync == DaemonStatus::Sync::in_sync && status_.warnings.empty() &&
                         !saw_uncached_topics_ && !last_pass_was_partial_;
  if (now_ >= next_pass_ || (refreshed == resynced && (!was_empty || !unplanned_.empty()))) {
    unplanned_.everything = true;
    next_pass_ = Instant::max();
  }

  PassOutcome outcome;
  if (refreshed == failed) {
    outcome.error = cache_.error();
  } else {
    if (!revision_ || !cache_.state()) return std::nullopt;
    const Scope scope = scope_of_unplanned();
    const bool must_plan = !scope.changed || !scope.changed->empty();
    if (!must_plan && refreshed != resynced) return std::nullopt;
    if (must_plan) outcome = pass(scope);
  }
  if (outcome.error) next_pass_ = now_ + 5s;
  outcome.took = options_.stopwatch() - began;
  return outcome;
}

Scope Daemon::scope_of_unplanned() const {
  if (unplanned_.empty()) return {.changed = ChangedResources()};
  // After a failed pass the status is out of date, and a partial pass would leave it so.
  if (unplanned_.everything || status_.cluster_problem) return options_.plan.scope;
  return scope_of_changes(unplanned_.resources,
                          differing_resources(status_.drift, status_.refusals), revision_->desired,
                          *cache_.state(), options_.plan);
}

PassOutcome Daemon::pass(const Scope& scope) {
  last_pass_was_partial_ = scope.changed.has_value();
  if (!scope.changed) next_pass_ = Instant::max();
  const State& cached = *cache_.state();
  // The cache may have been read before the revision that sets the cluster's id.
  if (auto same = check_cluster_id(cached, options_.plan.settings.cluster_ids); !same)
    return {.error = same.error()};
  options_.plan.now = epoch_ms(wall_);
  check_store_topic(cached);
  check_brokers(cached);
  schedule_pass_for_heartbeats(cached);
  const size_t cached_topics = cached.topics.size();
  PlanOptions options = options_.plan;
  options.scope = scope;
  const RequiredFacts required = required_facts(revision_->desired, cached, options);
  if (!scope.changed) {
    std::vector<ResourceKey> entities = required.resources;
    std::erase_if(entities, [](const ResourceKey& resource) { return !is_entity(resource.kind); });
    cache_.watch_entities(std::move(entities));
  }

  LoadFigures figures;
  if (ports_.monitor) figures.capacities = ports_.monitor->figures()->load.capacities;
  PassOutcome outcome;
  const auto read = cache_.with_facts(required, std::move(figures), *ports_.backend.inspector,
                                      [&](const State& state) {
                                        saw_uncached_topics_ = state.topics.size() != cached_topics;
                                        if (!pauses_changed(state))
                                          outcome = plan_and_dispatch(state, options);
                                      });
  if (!read) outcome.error = read.error();
  return outcome;
}

// Also schedules the next pass: at once if they have changed, or else for when one expires.
bool Daemon::pauses_changed(const State& state) {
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

// No watch fires when a heartbeat lapses, or when its entry is old enough to be removed.
void Daemon::schedule_pass_for_heartbeats(const State& state) {
  for (const auto& [id, until] : heartbeats(state)) {
    Duration left(until - options_.plan.now);
    if (left <= 0ms) left += heartbeat_lifetime;
    if (left > 0ms) next_pass_ = std::min(next_pass_, now_ + std::min(left, options_.interval));
  }
}

void Daemon::check_brokers(const State& state) {
  const std::vector<BrokerId> before = std::exchange(live_brokers_, keys_of(state.brokers));
  if (before == live_brokers_ || before.empty()) return;
  if (ports_.monitor) ports_.monitor->check_soon();
  rebalancer_.look_soon();
}

// Warns if the store topic has been deleted or re-created since the last pass.
void Daemon::check_store_topic(const State& state) {
  const std::string& name = options_.plan.settings.store_topic;
  const TopicState* topic = find_in(state.topics, name);
  if (topic && topic->unreadable) return;
  const auto identity = topic ? std::optional(topic->identity) : std::nullopt;
  const auto before = std::exchange(store_topic_, identity);
  if (!before || before == identity) return;
  std::vector<std::string> globs;
  globs.reserve(pauses_.size());
  for (const PauseEntry& pause : pauses_) globs.push_back("'" + pause.glob + "'");
  store_topic_warning_ = fmt::format(
      "the store topic {} was deleted, and with it the owners, pauses, spent consent and "
      "unfinished moves that it held{}",
      name, globs.empty() ? "" : "; until then it paused " + join_some(globs));
}

PassOutcome Daemon::plan_and_dispatch(const State& state, const PlanOptions& options) {
  const Plan plan = make_plan(revision_->desired, state, options);
  PassOutcome::Inputs inputs{state.cluster_id, revision_};
  if (!options.scope.changed || unplanned_.assignments) {
    inputs.brokers = plan.loads.empty() ? broker_loads(state, plan) : plan.loads;
    brokers_ = transformed(*inputs.brokers, &BrokerLoad::broker);
  }
  if (state.write_block) return {.error = state.write_block, .inputs = std::move(inputs)};
  ensure_store_topic(state);
  return {.inputs = std::move(inputs), .differences = dispatch(plan, options.scope)};
}

// A daemon that uses the Admin API on a ZooKeeper cluster sees `pause --zookeeper` only through the
// store topic, and that command writes there only if the topic exists. Any entry creates it.
void Daemon::ensure_store_topic(const State& state) {
  if (!state.capabilities.uses_zookeeper || !state.capabilities.validates_configs || !leads() ||
      store_topic_ || std::exchange(store_topic_requested_, true))
    return;
  const ResourceKey marker = store_entry_key(std::string(daemon_entries) + "admin-api");
  start_run({.store_updates = {{{marker, {}, marker_entry()}}}});
}

// Starts the part of the plan that may run now.
PassOutcome::Differences Daemon::dispatch(const Plan& plan, const Scope& scope) {
  InFlight running = in_flight();
  PassOutcome::Differences found{
      .refusals = plan.refusals, .warnings = plan.warnings, .unmanaged = plan.unmanaged};
  // Until its entry is stored, a user that is being created looks as if it were someone else's.
  std::erase_if(found.warnings, [&](const Warning& warning) {
    return warning.resource.kind == ResourceKind::scram_user &&
           running.writing.contains(warning.resource);
  });
  for (const std::string& warning : revision_->warnings) found.warnings.push_back({{}, warning});
  if (store_topic_warning_) found.warnings.push_back({{}, *store_topic_warning_});
  for (const auto& [resource, detail] : plan.paused)
    found.drift.push_back(
        {resource, Drift::State::paused, detail, {}, revision_->desired.owner_of(resource)});

  Plan admitted{.throttle = plan.throttle, .disk_limits = plan.disk_limits};
  std::set<ResourceKey> fully_admitted;
  std::set<ResourceKey> only_rebalanced;
  const WriteStage stage = earliest_stage(plan);
  bool any_drain_waits = false;
  for (const ResourceChange& change : plan.changes) {
    auto [drift, actions, drain_waits] = admit(change, running, stage);
    any_drain_waits = any_drain_waits || drain_waits;
    running.writing.erase(change.resource);
    drift.owner = change.owner;
    found.drift.push_back(std::move(drift));
    if (rebalanced_.contains(change.resource) &&
        std::ranges::all_of(change.actions, follows_earlier_moves))
      only_rebalanced.insert(change.resource);
    if (actions.size() == change.actions.size()) fully_admitted.insert(change.resource);
    if (!actions.empty())
      admitted.changes.push_back({change.resource, change.kind, std::move(actions), change.owner});
  }
  std::ranges::copy_if(plan.store_updates, std::back_inserter(admitted.store_updates),
                       [&](const StoreUpdate& update) {
                         if (update.after) return fully_admitted.contains(*update.after);
                         return leads() && !updating_.contains(update.put.resource);
                       });
  for (const ResourceKey& resource : running.writing)
    found.drift.push_back({resource,
                           Drift::State::applying,
                           "waiting for Kafka to confirm",
                           {},
                           revision_->desired.owner_of(resource)});
  found.complete(scope, status_);

  // Forget the resources that now match their manifests.
  std::set<ResourceKey> differing = differing_resources(found.drift, found.refusals);
  differing.merge(running.unfinished);
  std::erase_if(changed_in_git_, [&](const ResourceKey& key) { return !differing.contains(key); });
  std::erase_if(rebalanced_, [&](const ResourceKey& key) { return !differing.contains(key); });
  std::erase_if(found.drift, [&](const Drift& drift) {
    return drift.state == Drift::State::applying && only_rebalanced.contains(drift.resource);
  });
  retries_.reset_all_but(differing);
  delete_delay_.reset_all_but(differing);
  flaps_.reset_expired(now_);

  // Whether an earlier run's moves have ended can only be told from entries, heartbeats and topics
  // that were read together.
  if (std::ranges::any_of(admitted.actions(), follows_earlier_moves) &&
      !cache_.was_all_read_at(now_)) {
    cache_.invalidate_all();
    return found;
  }
  // The next pass gives one executor all of the moves, and it puts the drain first.
  if (any_drain_waits) withdraw("a drain comes first");
  if (!admitted.changes.empty() || !admitted.store_updates.empty()) start_run(std::move(admitted));
  return found;
}

Daemon::InFlight Daemon::in_flight() const {
  InFlight running;
  for (const Run& run : runs_) {
    running.unfinished.merge(run.executor->unfinished_resources());
    running.writing.merge(run.executor->resources_being_written());
    running.has_moves = running.has_moves || run.executor->has_moves_left();
  }
  return running;
}

Daemon::Admission Daemon::admit(const ResourceChange& change, const InFlight& running,
                                WriteStage current_stage) {
  const ResourceKey& resource = change.resource;
  Drift drift{resource, Drift::State::applying, summarise_all(change.actions)};
  if (const std::string* failure = retries_.last_failure(resource))
    drift = {resource, Drift::State::failing, *failure};
  if (running.writing.contains(resource)) return {std::move(drift)};

  // A standby checks the holds too, so that a failover does not restart the delay of a delete.
  std::optional<Hold> hold = retries_.hold(resource, now_);
  if (!hold) hold = delete_delay_.hold(change, options_.plan.settings.delete_after, now_);
  if (!hold) hold = flaps_.hold(change, now_);
  if (hold) {
    next_pass_ = std::min(next_pass_, hold->until);
    const WallTime until = wall_ + std::chrono::ceil<Duration>(hold->until - now_);
    return {{resource, hold->state, std::move(hold->reason), until}};
  }
  // The newest revision cannot be read, and it may be the one that reverts this delete.
  if ((source_problem_ || revision_->earlier.contains(change.owner)) &&
      change.kind == ChangeKind::remove)
    return {{resource, Drift::State::delete_pending, "waiting for the source to be readable"}};

  const bool may_act = acts_for(change.owner);
  const auto must_wait = [&](const Action& action) {
    // A later stage is planned again once the current one is done.
    if (!may_act || stage_of(action) > current_stage) return true;
    // Only one executor moves replicas at a time, which keeps the limits on moves.
    if (running.has_moves && concerns_moves(action)) return true;
    // The executor that moves a topic also runs the actions that follow the move. A config change
    // comes before the move, so it need not wait.
    return running.unfinished.contains(resource) && !std::holds_alternative<AlterConfig>(action);
  };
  const auto waiting = std::ranges::find_if(change.actions, must_wait);
  if (!may_act || stage_of(change.actions.front()) > current_stage)
    drift.state = Drift::State::waiting;
  const auto* move = waiting == change.actions.end() ? nullptr : std::get_if<Reassign>(&*waiting);
  const bool drain_waits = move && !move->drained.empty() && running.has_moves &&
                           !running.unfinished.contains(resource) &&
                           drift.state != Drift::State::waiting;
  return {std::move(drift), std::vector(change.actions.begin(), waiting), drain_waits};
}

void Daemon::rebalance_if_due() {
  if (!ports_.monitor || !revision_ || !cache_.state() || !status_.ready) return;
  options_.plan.now = epoch_ms(wall_);
  const auto figures = ports_.monitor->figures();
  std::optional<Plan> plan =
      rebalancer_.step({.desired = revision_->desired,
                        .options = options_.plan,
                        .status = status_,
                        .figures = *figures,
                        .cache = cache_,
                        .inspector = *ports_.backend.inspector,
                        .now = now_,
                        .is_idle = runs_.empty() && next_pass_ > now_ && unplanned_.empty()});
  if (!plan) return;
  for (const ResourceChange& change : plan->changes) rebalanced_.insert(change.resource);
  start_run(std::move(*plan));
}

void Daemon::start_run(Plan plan) {
  Backend backend = ports_.backend;
  backend.writer = std::make_shared<LeaderOnlyWriter>(
      backend.writer, [this, term = term_, is_leased = !revision_->desired.owners.empty()] {
        return current_term() == term &&
               !(is_leased && leases_.have_lapsed(now_ + (options_.stopwatch() - step_began_)));
      });
  std::map<ResourceKey, std::string> owners;
  for (const ResourceChange& change : plan.changes) {
    if (!change.owner.empty()) owners[change.resource] = change.owner;
  }
  ExecutorOptions options = options_.executor;
  options.on_end = [this, revision = revision_, owners = std::move(owners)](
                       const Action& action, const Outcome& outcome) {
    on_action_ended(action, outcome, *revision,
                    value_in(owners, resource_of(action)).value_or(revision->settings.run_owner()));
  };
  for (const StoreUpdate& update : plan.store_updates) {
    if (!update.after) updating_.insert(update.put.resource);
  }
  options.on_store_update = [this](const ResourceKey& entry) {
    updating_.erase(entry);
    cache_.invalidate(entry);
  };
  runs_.push_back({std::make_unique<Executor>(std::move(plan), backend, options)});
}

ChangeCause Daemon::cause_of(const Action& action) const {
  const ResourceKey resource = resource_of(action);
  if (concerns_moves(action) && rebalanced_.contains(resource)) return ChangeCause::rebalance;
  // Any other change to an undeclared topic is a prune or a drain, and git asked for those.
  const bool declared = revision_->desired.presence_of(resource).has_value();
  return declared && !changed_in_git_.contains(resource) ? ChangeCause::drift : ChangeCause::git;
}

void Daemon::on_action_ended(const Action& action, const Outcome& outcome, const Revision& revision,
                             const std::string& owner) {
  const ResourceKey resource = resource_of(action);
  cache_.invalidate(resource);
  cache_.invalidate(owner_entry_key(resource));
  if (std::holds_alternative<WritePassword>(action))
    cache_.invalidate(password_entry_key(resource));
  if (concerns_moves(action)) {
    const auto* reassign = std::get_if<Reassign>(&action);
    cache_.invalidate(move_entry_key(resource.name, reassign ? reassign->slot : 0));
    cache_.invalidate(heartbeat_entry_key(options_.executor.runner_id));
    cache_.invalidate(throttle_entry_key(resource));
    for (const BrokerId id : brokers_) cache_.invalidate(throttle_entry_key(broker_key(id)));
    next_pass_ = now_;
  }
  unplanned_.resources.insert(resource);
  if (outcome.kind == Outcome::Kind::deferred) return;
  const ChangeCause cause = cause_of(action);
  auto [id, author] = revision.name_for(owner);
  ports_.observer.changed({wall_, action, outcome, std::move(id), cause, owner, std::move(author)});
  if (outcome.kind == Outcome::Kind::failed) retries_.failed(action, outcome, now_);
  // A change from git counts too, or a value that the cluster never keeps would be written forever.
  if (outcome.succeeded() && cause != ChangeCause::rebalance) flaps_.corrected(action, now_);
}

Progress Daemon::step_runs() {
  Progress moves;
  for (Run& run : runs_) {
    if (now_ >= run.next_step)
      run.next_step = now_ + run.backoff.delay_after(run.executor->step(now_));
    if (run.executor->finished()) {
      for (const std::string& warning : run.executor->warnings()) ports_.observer.note(warning);
    }
    if (run.executor->has_moves_left()) moves = run.executor->progress();
  }
  runs_.remove_if([](const Run& run) { return run.executor->finished(); });
  return moves;
}

void Daemon::update_status(std::optional<PassOutcome> outcome, const Progress& moves) {
  bool changed = !std::exchange(status_published_, true) || outcome.has_value();
  const auto update = [&](auto& field, const auto& value) {
    changed = changed || field != value;
    field = value;
  };
  update(status_.leader, leads());
  update(status_.rejected_revision, rejected_commit_);
  update(status_.pauses, pauses_);
  update(status_.source_problem, source_problem_);
  const auto election_problem = ports_.election ? ports_.election->problem() : std::nullopt;
  update(status_.election_problem, election_problem ? election_problem : leases_.problem());
  update(status_.moves, moves);
  update(status_.rebalance_note, rebalancer_.note());
  if (ports_.monitor) update(status_.health, ports_.monitor->report());

  if (outcome) {
    if (auto& inputs = outcome->inputs) {
      status_.ready = true;
      status_.cluster_id = inputs->cluster_id;
      status_.revision = inputs->revision->id;
      status_.revision_title = inputs->revision->title;
      status_.declared_topics = count_of(inputs->revision->desired.topics);
      if (inputs->brokers) status_.brokers = std::move(*inputs->brokers);
      if (inputs->revision != std::exchange(planned_revision_, inputs->revision))
        topics_by_owner_ = count_topics_by_owner(planned_revision_->desired);
    }
    if (auto& differences = outcome->differences) {
      status_.drift = std::move(differences->drift);
      status_.refusals = std::move(differences->refusals);
      status_.warnings = std::move(differences->warnings);
      status_.unmanaged = std::move(differences->unmanaged);
    }
    status_.cluster_problem =
        outcome->error ? std::optional(outcome->error->message) : std::nullopt;
  }
  if (!changed) return;
  if (planned_revision_)
    status_.owners = owner_statuses(*planned_revision_, topics_by_owner_, status_);
  for (OwnerStatus& owner : status_.owners) owner.is_leased = acts_for(owner.name);
  status_.sync = sync_state(status_);
  if (status_.sync == SyncState::in_sync) status_.applied_revision = status_.revision;
  if (outcome) {
    const bool succeeded = !is_failing(status_);
    if (succeeded) status_.last_success = wall_;
    ports_.observer.reconciled(outcome->took, succeeded);
  }
  ports_.observer.publish(status_);
}

}  // namespace topickeeper
