#include "tests/simulation/processes.h"

#include "planner/commands/cancel.h"
#include "planner/reassignment/resume.h"
#include "reconciler/daemon/daemon.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/scenario.h"
#include "tests/unit/support/fake_daemon_ports.h"

namespace topickeeper::testing {
namespace {

// A command that plans once and applies the plan, as the command line does.
class CommandProcess : public Process {
 public:
  CommandProcess(Simulation& sim, int id, Command command) : Process(sim, id), command_(command) {
    info_.ignores_pauses = command == Command::cancel_moves;
    if (command == Command::apply_as_second_owner) info_.revision = second_owners_revision(sim);
  }

  bool has_exited() const override { return exited_; }
  bool claims_success() const override { return succeeded_; }

 private:
  Result<Plan> plan() {
    Result<State> state = backend_.read_cluster();
    if (!state) return fail(state.error());
    if (command_ == Command::cancel_moves) {
      ReassignmentTargets targets;
      for (const auto& [name, topic] : state->topics) {
        if (!topic.moving.empty()) targets[name][topic.moving.begin()->first] = {};
      }
      return plan_cancellation(targets, *state);
    }
    const Desired& desired = info_.revision->desired;
    info_.awaiting_override = awaiting_own_retention(desired, *state);
    // Which owner may finish a move is not simulated.
    const PlanOptions options{
        .settings = info_.revision->settings,
        .scope = {.finishes_moves = command_ != Command::apply_as_second_owner},
        .now = epoch_ms(WallTime(sim_.now.time_since_epoch()))};
    return read_required_facts(backend_, backend_, required_facts(desired, *state, options), *state)
        .map([&] { return make_plan(desired, *state, options); });
  }

  // A runner of the same owner may just have been killed, which only waiting can tell.
  bool waits_for_heartbeat() {
    const int64_t now = epoch_ms(WallTime(sim_.now.time_since_epoch()));
    if (!plans_at_ && command_ != Command::cancel_moves)
      plans_at_ =
          resumable_at(sim_.cluster.state, {.settings = info_.revision->settings, .now = now});
    return plans_at_ && now < *plans_at_;
  }

  bool begin() {
    if (waits_for_heartbeat()) return false;
    Result<Plan> planned = plan();
    exited_ = !planned;
    if (exited_) return false;
    for (const Refusal& refusal : planned->refusals) sim_.trace("refused: {}", refusal.message);
    // While the plan waits for approval, someone may start to use a topic that it deletes, or
    // change a default that it relies on.
    for (const Action& action : planned->actions()) {
      if (std::holds_alternative<DeleteTopic>(action) && sim_.maybe_inject(Fault::producer, 2))
        run_client(sim_, resource_of(action));
      if (stage_of(action) == WriteStage::moves || std::holds_alternative<AlterConfig>(action)) {
        if (sim_.maybe_inject(Fault::changed_default, 3)) change_default_concurrently(sim_);
      }
    }
    ExecutorOptions options = any_executor_options();
    options.wait = command_ == Command::apply || command_ == Command::apply_as_second_owner;
    options.on_end = [this](const Action& action, const Outcome& outcome) {
      check_outcome(sim_, action, outcome, info_.started);
    };
    executor_.emplace(std::move(*planned), backend_.ports(), std::move(options));
    return true;
  }

  bool work() override {
    if (!executor_) return begin();
    if (sim_.maybe_inject(Fault::interrupt, 100)) executor_->stop("interrupted");
    const bool progressed = !executor_->finished() && executor_->step(sim_.now);
    exited_ = executor_->finished();
    if (exited_) check_exit();
    return progressed && !exited_;
  }

  // Exit code 0 promises that the cluster matches, unless someone else was changing it.
  void check_exit() {
    succeeded_ = command_ == Command::apply && executor_->plan().refusals.empty() &&
                 std::ranges::none_of(executor_->outcomes(), &Outcome::is_error);
    const Instant disturbed = std::max(sim_.last_foreign_change, sim_.paused_until);
    if (!succeeded_ || disturbed >= info_.started - sim_.lag()) return;
    if (const auto found = difference(sim_, *info_.revision, Overlook::none))
      fail_invariant(invariant::no_false_success, "process {} exits with 0, but {}", id(), *found);
  }

  Command command_;
  std::optional<int64_t> plans_at_;
  std::optional<Executor> executor_;
  bool exited_ = false;
  bool succeeded_ = false;
};

class DaemonProcess : public Process {
 public:
  DaemonProcess(Simulation& sim, int id)
      : Process(sim, id),
        daemon_({backend_.ports(), ports_, ports_, sim.is_admin() ? nullptr : &backend_, &ports_},
                {.executor = any_executor_options(),
                 .interval = std::chrono::seconds(5),
                 .stopwatch = [] { return Instant(); }}) {
    backend_.elected = true;
    sim.leader = id;
    pull();
  }

  bool has_exited() const override { return false; }
  bool claims_success() const override { return ports_.status.sync == DaemonStatus::Sync::in_sync; }

 private:
  void pull() {
    auto& unwanted_since =
        info_.unwanted_since ? *info_.unwanted_since : info_.unwanted_since.emplace();
    info_.revision->desired.for_each([&](const auto& spec) {
      if (spec.presence == Presence::present) unwanted_since[key_of(spec)] = sim_.now;
    });
    info_.revision = sim_.head;
    ports_.commit(sim_.head->desired, sim_.head->settings);
    pulled_.push_back(sim_.now);
  }

  // A deposed leader keeps its old term and its old revision for a while.
  void follow_leadership() {
    if (sim_.leader != id()) {
      if (sim_.rng.one_in(20)) ports_.leader_term = 0;
      return;
    }
    if (!backend_.is_connected()) {
      ports_.leader_term = 0;
    } else if (ports_.leader_term == 0) {
      ports_.leader_term = ++terms_;
    }
    if (info_.revision != sim_.head) pull();
  }

  bool work() override {
    follow_leadership();
    const Instant next = daemon_.step(sim_.now, WallTime(sim_.now.time_since_epoch()));
    for (const AppliedChange& change : std::exchange(ports_.changes, {})) {
      check_outcome(sim_, change.action, change.outcome,
                    pulled_.at(std::stoul(change.revision) - 1));
    }
    return next <= sim_.now;
  }

  FakeDaemonPorts ports_;
  Daemon daemon_;
  std::vector<Instant> pulled_;  // when it got each revision
  uint64_t terms_ = 1;
};

}  // namespace

ExecutorOptions Process::any_executor_options() const {
  return {.timeout = std::chrono::seconds(3),
          .moves = {.partitions = sim_.rng.between(1, 4)},
          .runner_id = fmt::format("process{}", id()),
          .wall_clock = [&sim = sim_] { return epoch_ms(WallTime(sim.now.time_since_epoch())); }};
}

std::unique_ptr<Process> launch(Simulation& sim, int id, Command command) {
  constexpr std::array names = {"apply", "apply --no-wait", "reassign --cancel", "run",
                                "apply, as the second owner"};
  sim.trace("process {} starts: {}", id, names.at(static_cast<size_t>(command)));
  if (command == Command::run) return std::make_unique<DaemonProcess>(sim, id);
  return std::make_unique<CommandProcess>(sim, id, command);
}

}  // namespace topickeeper::testing
