#include "tests/simulation/run.h"

#include "tests/simulation/processes.h"
#include "tests/simulation/scenario.h"

namespace topickeeper::testing {
namespace {

class Run {
 public:
  explicit Run(Simulation& sim) : sim_(sim), rng_(sim.rng), as_daemon_(rng_.one_in(2)) {}

  void run() {
    set_up(sim_);
    // Each run enables only some kinds of fault, so that one kind does not hide another's effects.
    for (int& rarity : sim_.rarity)
      rarity = sim_.schedule.crash_point || rng_.one_in(2) ? 0 : rng_.between(1, 2);
    for (int rounds = rng_.between(6, 24); rounds > 0; --rounds) faulty_round();
    stop_faults();
    settle();
    if (main_->claims_success()) {
      if (const auto found = difference(sim_, *sim_.head, Overlook::none))
        fail_invariant(invariant::no_false_success, "it says that all is in sync, but {}", *found);
    }
    check_final_state(sim_);
    if (raise_retention_in_emergency(sim_)) settle();
  }

 private:
  void settle() {
    if (as_daemon_) {
      let_daemon_settle();
    } else {
      apply_until_settled();
    }
  }

  void start(Command command) {
    // The new process sees the writes of any other process as concurrent changes.
    if (second_ || sim_.now - last_write_ <= sim_.lag()) sim_.last_foreign_change = sim_.now;
    main_ = launch(sim_, ++processes_, command);
  }

  Command any_command() {
    if (as_daemon_) return Command::run;
    const auto moves = [](const auto& entry) { return !entry.second.moving.empty(); };
    if (sim_.is_admin() && std::ranges::any_of(sim_.cluster.state.topics, moves) &&
        rng_.one_in(3)) {
      return Command::cancel_moves;
    }
    return rng_.one_in(4) ? Command::apply_without_waiting : Command::apply;
  }

  void give_turn(std::unique_ptr<Process>& process, int steps) {
    if (!process || process->has_exited()) return;
    const int writes_before = sim_.cluster.writes_made;
    try {
      while (steps-- > 0 && process->step() && !sim_.freezing) {
      }
    } catch (const Crash&) {
      sim_.trace("process {} dies", process->id());
      process.reset();
    }
    if (sim_.cluster.writes_made != writes_before) last_write_ = sim_.now;
  }

  void pass_time(Duration time, int progress_odds) {
    const size_t changes = sim_.history.changes().size();
    sim_.cluster.tick([&] { return !rng_.one_in(progress_odds); });
    sim_.history.update(sim_.cluster, sim_.now);
    if (sim_.history.changes().size() != changes) {
      sim_.trace("the controller gets on");
      last_write_ = sim_.now;
    }
    sim_.now += time;
    if (sim_.is_admin() && sim_.should_inject(Fault::stale_read, 3))
      read_lag_ = round_length * rng_.between(0, longest_read_lag / round_length);
    sim_.propagated_until = std::max(sim_.propagated_until, sim_.now - read_lag_);
  }

  void inject_cluster_faults() {
    FakeCluster& cluster = sim_.cluster;
    if (down_ && rng_.one_in(10)) {
      sim_.trace("broker {} is back", *down_);
      cluster.start_broker(*std::exchange(down_, {}));
    } else if (!down_ && sim_.maybe_inject(Fault::broker_down, 15)) {
      down_ = rng_.between(1, broker_count);
      sim_.trace("broker {} stops", *down_);
      cluster.stop_broker(*down_);
    }
    cluster.controller_works = cluster.controller_works
                                   ? !sim_.maybe_inject(Fault::controller_failover, 20)
                                   : rng_.one_in(5);
    if (sim_.maybe_inject(Fault::concurrent_writer, 12)) write_concurrently(sim_);
    if (sim_.maybe_inject(Fault::producer, 15)) run_client(sim_);
    if (sim_.maybe_inject(Fault::changed_default, 12)) change_default_concurrently(sim_);
    if (sim_.maybe_inject(Fault::pause, 12)) pause_something(sim_);
    if ((!other_owner_ || other_owner_->has_exited()) && sim_.maybe_inject(Fault::second_owner, 8))
      other_owner_ = launch(sim_, ++processes_, Command::apply_as_second_owner);
    give_turn(other_owner_, rng_.between(0, 4));
  }

  // The process freezes between storing a throttle's entry and setting the throttle. It continues
  // after another process has run.
  void freeze_and_take_over() {
    sim_.trace("process {} freezes", main_->id());
    sim_.count_fault(Fault::two_leaders);
    ++sim_.coverage.situations["frozen at a throttle"];
    frozen_until_ = sim_.now + round_length * rng_.between(2, 10);
    second_ = std::move(main_);
    start(any_command());
  }

  void faulty_round() {
    inject_cluster_faults();
    if (rng_.one_in(8)) commit(sim_);
    if (second_ && (second_->has_exited() || rng_.one_in(30))) second_.reset();
    if (!main_ || main_->has_exited()) {
      if (rng_.one_in(2)) start(any_command());
    } else if (!second_ && sim_.maybe_inject(Fault::two_leaders, 12)) {
      second_ = std::move(main_);
      start(any_command());
    } else if (sim_.maybe_inject(Fault::expired_session, 25)) {
      main_->lose_session();
    }
    if (second_) sim_.last_foreign_change = sim_.now;
    if (sim_.now >= frozen_until_) give_turn(second_, rng_.between(0, 6));
    sim_.freezing = false;
    give_turn(main_, rng_.between(1, 8));
    if (std::exchange(sim_.freezing, false) && main_ && !second_) freeze_and_take_over();
    pass_time(round_length, 3);
  }

  void stop_faults() {
    sim_.trace("the faults stop");
    sim_.rarity = {};
    read_lag_ = {};
    second_.reset();
    other_owner_.reset();
    lift_pauses(sim_);
    if (down_) sim_.cluster.start_broker(*down_);
    sim_.cluster.controller_works = true;
  }

  // Returns whether anything changed.
  bool quiet_round(Duration length) {
    if (++quiet_rounds_ > 500) fail_invariant(invariant::converges, "it never comes to rest");
    const auto activity = [&] { return sim_.history.changes().size() + sim_.cluster.writes_made; };
    const size_t before = activity();
    give_turn(main_, 50);
    pass_time(activity() == before ? length : round_length, 1);
    return activity() != before;
  }

  void apply_until_settled() {
    while (main_ && !main_->has_exited()) quiet_round(round_length);
    for (bool changed = true; changed;) {
      changed = quiet_round(sim_.lag() + round_length);
      start(Command::apply);
      while (main_ && !main_->has_exited()) changed = quiet_round(round_length) || changed;
      changed = changed || !main_;
    }
  }

  // Time passes faster while nothing happens, until the daemon's longest back-off is over.
  void let_daemon_settle() {
    using namespace std::chrono_literals;
    constexpr auto waits = std::to_array<Duration>({250ms, 750ms, 1s, 5s, 5min, 11min, 1s, 1s, 1s});
    for (size_t quiet = 0; quiet < waits.size();) {
      if (!main_) start(Command::run);
      quiet = quiet_round(waits.at(quiet)) || !main_ ? 0 : quiet + 1;
    }
  }

  Simulation& sim_;
  SeededRandom& rng_;
  const bool as_daemon_;
  std::unique_ptr<Process> main_;
  std::unique_ptr<Process> second_;       // an older process that does not know of `main_`
  std::unique_ptr<Process> other_owner_;  // the second owner's
  std::optional<BrokerId> down_;
  Duration read_lag_{};
  Instant last_write_{};
  Instant frozen_until_{};  // `second_` does nothing until then
  int processes_ = 0;
  int quiet_rounds_ = 0;
};

}  // namespace

RunResult simulate(const Schedule& schedule, Coverage& coverage) {
  Simulation sim(schedule, coverage);
  RunResult result;
  try {
    Run(sim).run();
  } catch (const InvariantViolation& violation) {
    result.violation = violation;
  } catch (const std::exception& error) {
    result.violation = {"no-exception", error.what()};
  }
  sim.trace_cluster();
  result.crash_points = sim.crash_points_passed;
  return result;
}

}  // namespace topickeeper::testing
