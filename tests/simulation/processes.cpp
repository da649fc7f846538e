#include "tests/simulation/processes.h"

#include "planner/commands/cancel.h"
#include "reconciler/daemon/daemon.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/scenario.h"
#include "tests/unit/support/fake_daemon_ports.h"

namespace topickeeper::testing {
namespace {

// A command that plans once and carries that out, as cli/execution.cpp does.
class OneShot : public Process {
 public:
  OneShot(World& world, int id, Command command) : Process(world, id), command_(command) {
    author_.by_hand = command == Command::cancel_moves;
    if (command == Command::apply_as_second_owner) author_.revision = second_owners_revision(world);
  }

  bool has_exited() const override { return exited_; }
  bool claims_success() const override { return succeeded_; }

 private:
  Result<Plan> plan() {
    Result<State> state = link_.read_cluster();
    if (!state) return fail(state.error());
    if (command_ == Command::cancel_moves) {
      ReassignmentTargets targets;
      for (const auto& [name, topic] : state->topics) {
        if (!topic.moving.empty()) targets[name][topic.moving.begin()->first] = {};
      }
      return plan_cancellation(targets, *state);
    }
    const Desired& desired = author_.revision->desired;
    author_.overriding = awaiting_own_retention(desired, *state);
    // Which owner may finish a move is not simulated.
    const PlanOptions options{
        .settings = author_.revision->settings,
        .scope = {.finishes_moves = command_ != Command::apply_as_second_owner},
        .now = epoch_ms(WallTime(world_.now.time_since_epoch()))};
    return read_required_facts(link_, link_, needs(desired, *state, options), *state).map([&] {
      return make_plan(desired, *state, options);
    });
  }

  bool begin() {
    Result<Plan> planned = plan();
    exited_ = !planned;
    if (exited_) return false;
    for (const Refusal& refusal : planned->refusals) world_.trace("refused: {}", refusal.message);
    // The plan may wait for approval, while someone starts to use a topic that it deletes, or
    // changes a default that it relies on.
    for (const Action& action : planned->actions()) {
      if (std::holds_alternative<DeleteTopic>(action) && world_.strikes(Fault::producer, 2))
        client_acts(world_, resource_of(action));
      if (stage_of(action) == WriteStage::moves || std::holds_alternative<AlterConfig>(action)) {
        if (world_.strikes(Fault::changed_default, 3)) rival_changes_default(world_);
      }
    }
    ExecutorOptions options = any_executor_options();
    options.wait = command_ == Command::apply || command_ == Command::apply_as_second_owner;
    options.on_end = [this](const Action& action, const Outcome& outcome) {
      judge_outcome(world_, action, outcome, author_.started);
    };
    executor_.emplace(std::move(*planned), link_.backend(), std::move(options));
    return true;
  }

  bool work() override {
    if (!executor_) return begin();
    if (world_.strikes(Fault::interrupt, 100)) executor_->stop("interrupted");
    const bool progressed = !executor_->finished() && executor_->step(world_.now);
    exited_ = executor_->finished();
    if (exited_) judge_exit();
    return progressed && !exited_;
  }

  // Exit 0 says that the cluster matches, unless someone else was at work on it.
  void judge_exit() {
    succeeded_ = command_ == Command::apply && executor_->plan().refusals.empty() &&
                 std::ranges::none_of(executor_->outcomes(), &Outcome::is_error);
    const Instant disturbed = std::max(world_.last_foreign_change, world_.paused_until);
    if (!succeeded_ || disturbed >= author_.started - world_.lag()) return;
    if (const auto found = difference(world_, *author_.revision, Excuses::none))
      violate(invariant::no_false_success, "process {} exits with 0, but {}", id(), *found);
  }

  Command command_;
  std::optional<Executor> executor_;
  bool exited_ = false;
  bool succeeded_ = false;
};

class Replica : public Process {
 public:
  Replica(World& world, int id)
      : Process(world, id),
        daemon_({link_.backend(), around_, around_, world.is_admin() ? nullptr : &link_, &around_},
                {.executor = any_executor_options(),
                 .interval = std::chrono::seconds(5),
                 .stopwatch = [] { return Instant(); }}) {
    link_.elected = true;
    world.leader = id;
    pull();
  }

  bool has_exited() const override { return false; }
  bool claims_success() const override {
    return around_.status.sync == DaemonStatus::Sync::in_sync;
  }

 private:
  void pull() {
    auto& unwanted_since =
        author_.unwanted_since ? *author_.unwanted_since : author_.unwanted_since.emplace();
    author_.revision->desired.for_each([&](const auto& spec) {
      if (spec.presence == Presence::present) unwanted_since[key_of(spec)] = world_.now;
    });
    author_.revision = world_.head;
    around_.commit(world_.head->desired, world_.head->settings);
    pulled_.push_back(world_.now);
  }

  // A deposed leader goes on believing in its term, and in its revision, for a while.
  void follow_world() {
    if (world_.leader != id()) {
      if (world_.rng.one_in(20)) around_.leader_term = 0;
      return;
    }
    if (!link_.is_connected()) {
      around_.leader_term = 0;
    } else if (around_.leader_term == 0) {
      around_.leader_term = ++terms_;
    }
    if (author_.revision != world_.head) pull();
  }

  bool work() override {
    follow_world();
    const Instant next = daemon_.step(world_.now, WallTime(world_.now.time_since_epoch()));
    for (const AppliedChange& change : std::exchange(around_.changes, {})) {
      judge_outcome(world_, change.action, change.outcome,
                    pulled_.at(std::stoul(change.revision) - 1));
    }
    return next <= world_.now;
  }

  FakeDaemonPorts around_;
  Daemon daemon_;
  std::vector<Instant> pulled_;  // when it got each revision
  uint64_t terms_ = 1;
};

}  // namespace

ExecutorOptions Process::any_executor_options() const {
  return {.timeout = std::chrono::seconds(3), .waves = {.partitions = world_.rng.between(1, 4)}};
}

std::unique_ptr<Process> launch(World& world, int id, Command command) {
  constexpr std::array names = {"apply", "apply --no-wait", "reassign --cancel", "run",
                                "apply, as the second owner"};
  world.trace("process {} starts: {}", id, names.at(static_cast<size_t>(command)));
  if (command == Command::run) return std::make_unique<Replica>(world, id);
  return std::make_unique<OneShot>(world, id, command);
}

}  // namespace topickeeper::testing
