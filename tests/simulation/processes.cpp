#include "tests/simulation/processes.h"

#include "planner/commands/cancel.h"
#include "planner/reassignment/resume.h"
#include "reconciler/daemon/daemon.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/scenario.h"
#include "tests/unit/support/fake_daemon_ports.h"

namespace topickeeper::testing {
namespace {

std::shared_ptr<const Revision> head_of(const Simulation& sim, const std::string& owner) {
  return owner == our_owner ? sim.head : sim.second_head;
}

// A command that plans once and applies the plan, as the command line does.
class CommandProcess : public Process {
 public:
  using Process::Process;

  bool has_exited() const override { return exited_; }
  bool claims_success() const override { return succeeded_; }

 private:
  PlanOptions plan_options() const {
    return {.settings = info_.revision->settings,
            .now = sim_.wall_clock(),
            .resume = {.any_owner = info_.command == Command::resume,
                       .replaces_throttle = info_.gives_rate}};
  }

  ReassignmentTargets any_file(const State& state) const {
    ReassignmentTargets targets;
    for (const auto& [name, topic] : state.topics) {
      for (int partition = 0; partition < count_of(topic.assignment); ++partition) {
        if (name != internal_topic && sim_.rng.one_in(2)) targets[name][partition] = {};
      }
    }
    return targets;
  }

  Plan plan_edit(const State& state) const {
    if (info_.command == Command::cancel_by_file) return plan_cancellation(any_file(state), state);
    std::optional<std::string> topic;
    if (sim_.rng.one_in(4)) topic = any_ordinary_topic(sim_.rng);
    if (info_.command == Command::cancel_recorded) return plan_recorded_cancellation(topic, state);
    return plan_rate_change(topic, info_.revision->settings.throttle, state);
  }

  Result<Plan> plan() {
    Result<State> state = backend_.read_cluster();
    if (!state) return fail(state.error());
    if (info_.edits_entries()) return plan_edit(*state);
    const Desired& desired = info_.revision->desired;
    info_.awaiting_override = awaiting_own_retention(desired, *state);
    const PlanOptions options = plan_options();
    return read_required_facts(backend_, backend_, required_facts(desired, *state, options), *state)
        .map([&] { return make_plan(desired, *state, options); });
  }

  // A runner may just have been killed, which only waiting can tell.
  bool waits_for_heartbeat() {
    if (!plans_at_ && !info_.edits_entries())
      plans_at_ = resumable_at(sim_.cluster.state, plan_options());
    return plans_at_ && sim_.wall_clock() < *plans_at_;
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
    options.wait = info_.command != Command::apply_without_waiting;
    options.on_end = [this](const Action& action, const Outcome& outcome) {
      check_outcome(sim_, action, outcome, info_.started);
      const auto* follow_up = std::get_if<Reassign>(&action);
      if (follow_up && info_.command == Command::change_rate && outcome.succeeded())
        check_new_rate(sim_, info_, *follow_up);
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
    succeeded_ = info_.command == Command::apply && info_.revision->settings.owner == our_owner &&
                 executor_->plan().refusals.empty() &&
                 std::ranges::none_of(executor_->outcomes(), &Outcome::is_error);
    const Instant disturbed = std::max(sim_.last_foreign_change, sim_.paused_until);
    if (!succeeded_ || disturbed >= info_.started - sim_.lag()) return;
    if (const auto found = difference(sim_, *info_.revision, Overlook::none))
      fail_invariant(invariant::no_false_success, "process {} exits with 0, but {}", id(), *found);
  }

  std::optional<int64_t> plans_at_;
  std::optional<Executor> executor_;
  bool exited_ = false;
  bool succeeded_ = false;
};

class DaemonProcess : public Process {
 public:
  DaemonProcess(Simulation& sim, const ProcessInfo& info)
      : Process(sim, info),
        owner_(info.revision->settings.owner),
        daemon_({backend_.ports(), ports_, ports_, sim.is_admin() ? nullptr : &backend_, &ports_},
                {.executor = any_executor_options(),
                 .interval = std::chrono::seconds(5),
                 .stopwatch = [] { return Instant(); }}) {
    backend_.elected = true;
    sim.leaders[owner_] = id();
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
    info_.revision = head_of(sim_, owner_);
    ports_.commit(info_.revision->desired, info_.revision->settings);
    pulled_.push_back(sim_.now);
  }

  // A deposed leader keeps its old term and its old revision for a while.
  void follow_leadership() {
    if (sim_.leaders[owner_] != id()) {
      if (sim_.rng.one_in(20)) ports_.leader_term = 0;
      return;
    }
    if (!backend_.is_connected()) {
      ports_.leader_term = 0;
    } else if (ports_.leader_term == 0) {
      ports_.leader_term = ++terms_;
    }
    if (info_.revision != head_of(sim_, owner_)) pull();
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

  const std::string owner_;
  FakeDaemonPorts ports_;
  Daemon daemon_;
  std::vector<Instant> pulled_;  // when it got each revision
  uint64_t terms_ = 1;
};

}  // namespace

ExecutorOptions Process::any_executor_options() const {
  return {.timeout = std::chrono::seconds(3),
          .moves = {.partitions = sim_.rng.between(1, 4)},
          .runner_id = info_.runner_id(),
          .wall_clock = [&sim = sim_] { return sim.wall_clock(); }};
}

std::unique_ptr<Process> launch(Simulation& sim, int id, Command command,
                                const std::string& owner) {
  constexpr std::array names = {"apply",
                                "apply --no-wait",
                                "run",
                                "reassign --cancel, with a file",
                                "reassign --cancel",
                                "reassign --throttle",
                                "reassign --resume"};
  ProcessInfo info{id, command, head_of(sim, owner), sim.now};
  if (command > Command::run) {
    // An operator has no manifests, and rates that no owner has.
    Revision revision{.desired = {.incomplete = "it reads no manifests"},
                      .settings = {.owner = owner}};
    revision.settings.throttle = sim.rng.pick<int64_t>({0, 200000, 1200000, 9000000});
    info.revision = std::make_shared<const Revision>(std::move(revision));
    info.gives_rate =
        command == Command::change_rate || (command == Command::resume && sim.rng.one_in(2));
  }
  sim.trace("process {} starts, as {}: {}{}", id, owner, names.at(static_cast<size_t>(command)),
            info.gives_rate ? fmt::format(", at {}", info.revision->settings.throttle) : "");
  if (command == Command::run) return std::make_unique<DaemonProcess>(sim, info);
  return std::make_unique<CommandProcess>(sim, std::move(info));
}

}  // namespace topickeeper::testing
