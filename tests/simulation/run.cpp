#include "tests/simulation/run.h"

#include "tests/simulation/processes.h"
#include "tests/simulation/scenario.h"

namespace topickeeper::testing {
namespace {

using namespace std::chrono_literals;

// One owner's processes.
struct Owner {
  std::string name;
  bool as_daemon = false;
  bool has_run = false;
  std::unique_ptr<Process> main{};
  std::unique_ptr<Process> older{};  // it does not know of `main`
};

bool is_running(const std::unique_ptr<Process>& process) {
  return process && !process->has_exited();
}

class Run {
 public:
  explicit Run(Simulation& sim)
      : sim_(sim),
        rng_(sim.rng),
        us_{our_owner, rng_.one_in(2), true},
        them_{second_owner, rng_.one_in(2)} {}

  void run() {
    set_up(sim_);
    // Each run enables only some kinds of fault, so that one kind does not hide another's effects.
    for (int& rarity : sim_.rarity)
      rarity = sim_.schedule.crash_point || rng_.one_in(2) ? 0 : rng_.between(1, 2);
    for (rounds_left_ = rng_.between(6, 30); rounds_left_ > 0; --rounds_left_) faulty_round();
    stop_faults();
    settle();
    if (us_.main->claims_success()) {
      if (const auto found = difference(sim_, *sim_.head, Overlook::none))
        fail_invariant(invariant::no_false_success, "it says that all is in sync, but {}", *found);
    }
    check_final_state(sim_);
    if (raise_retention_in_emergency(sim_)) settle();
  }

 private:
  std::array<Owner*, 2> owners() { return {&us_, &them_}; }

  std::array<std::unique_ptr<Process>*, 5> processes() {
    return {&us_.older, &us_.main, &them_.older, &them_.main, &operator_};
  }

  void start(Owner& owner, Command command) {
    // The new process sees the writes of any other process as concurrent changes.
    if (owner.older || sim_.now - last_write_ <= sim_.lag()) sim_.last_foreign_change = sim_.now;
    owner.has_run = true;
    owner.main = launch(sim_, ++processes_, command, owner.name);
  }

  void start_any(Owner& owner) {
    if (owner.as_daemon) return start(owner, Command::run);
    start(owner, rng_.one_in(4) ? Command::apply_without_waiting : Command::apply);
  }

  void start_operator() {
    using enum Command;
    const auto command = rng_.pick<Command>(
        {sim_.is_admin() ? cancel_by_file : resume, cancel_recorded, change_rate, resume});
    Owner& owner = rng_.one_in(2) ? us_ : them_;
    owner.has_run = owner.has_run || command == resume;
    operator_ = launch(sim_, ++processes_, command, owner.name);
  }

  void give_turn(std::unique_ptr<Process>& process, int steps) {
    sim_.freezing = false;
    if (!is_running(process) || sim_.now < process->frozen_until) return;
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

  void restart_broker() {
    sim_.moves.broker_returned[*down_] = sim_.now;
    sim_.cluster.start_broker(*std::exchange(down_, {}));
  }

  void inject_cluster_faults() {
    FakeCluster& cluster = sim_.cluster;
    if (down_ && rng_.one_in(10)) {
      sim_.trace("broker {} is back", *down_);
      restart_broker();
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
    cluster.copying_works =
        cluster.copying_works ? !sim_.maybe_inject(Fault::slow_copies, 3) : rng_.one_in(20);
  }

  // The process freezes between storing a throttle's entry and setting the throttle. It continues
  // after another process has run.
  void freeze_and_take_over(Owner& owner) {
    sim_.trace("process {} freezes", owner.main->id());
    sim_.count_fault(Fault::two_leaders);
    ++sim_.coverage.situations["frozen at a throttle"];
    owner.main->frozen_until = sim_.now + round_length * rng_.between(2, 10);
    owner.older = std::move(owner.main);
    start_any(owner);
  }

  // One process freezes for about as long as a heartbeat lasts, and the faults go on until after it
  // has come back. The rounds are longer meanwhile.
  void outlast_a_heartbeat() {
    sim_.count_fault(Fault::lapsed_heartbeat);
    long_rounds_until_ = sim_.now + heartbeat_lifetime - 2s;
    rounds_left_ += 24;
    std::unique_ptr<Process>& process = *processes().at(rng_.between(0, 4));
    if (!is_running(process)) return;
    sim_.trace("process {} freezes", process->id());
    process->frozen_until = long_rounds_until_ + round_length * rng_.between(0, 14);
  }

  void faulty_turn(Owner& owner) {
    if (owner.older && (owner.older->has_exited() || rng_.one_in(30))) owner.older.reset();
    if (!is_running(owner.main)) {
      if (&owner == &us_ ? rng_.one_in(2) : sim_.maybe_inject(Fault::second_owner, 3))
        start_any(owner);
    } else if (!owner.older && sim_.maybe_inject(Fault::two_leaders, 12)) {
      owner.older = std::move(owner.main);
      start_any(owner);
    } else if (sim_.maybe_inject(Fault::expired_session, 25)) {
      owner.main->lose_session();
    }
    if (owner.older) sim_.last_foreign_change = sim_.now;
    give_turn(owner.older, rng_.between(0, 6));
    give_turn(owner.main, rng_.between(1, 10));
    if (std::exchange(sim_.freezing, false) && owner.main && !owner.older)
      freeze_and_take_over(owner);
  }

  void faulty_round() {
    inject_cluster_faults();
    if (rng_.one_in(8)) commit(sim_);
    if (rng_.one_in(12)) commit_as_second_owner(sim_);
    for (Owner* owner : owners()) faulty_turn(*owner);
    if (!sim_.moves.entries.empty()) {
      if (!is_running(operator_) && sim_.maybe_inject(Fault::operator_command, 3)) start_operator();
      if (long_rounds_until_ == Instant() && sim_.should_inject(Fault::lapsed_heartbeat, 6))
        outlast_a_heartbeat();
    }
    give_turn(operator_, rng_.between(0, 10));
    pass_time(sim_.now < long_rounds_until_ ? 4 * round_length : round_length, 3);
  }

  void stop_faults() {
    sim_.trace("the faults stop");
    sim_.rarity = {};
    read_lag_ = {};
    for (Owner* owner : owners()) owner->older.reset();
    end_second_owners_drain(sim_);
    lift_pauses(sim_);
    if (down_) restart_broker();
    sim_.cluster.controller_works = true;
    sim_.cluster.copying_works = true;
  }

  // Returns whether anything changed.
  bool quiet_round(Duration length) {
    if (++quiet_rounds_ > 600) fail_invariant(invariant::converges, "it never comes to rest");
    const auto activity = [&] { return sim_.history.changes().size() + sim_.cluster.writes_made; };
    const size_t before = activity();
    for (std::unique_ptr<Process>* process : processes()) give_turn(*process, 50);
    pass_time(activity() == before ? length : round_length, 1);
    return activity() != before;
  }

  // Returns whether anything changed.
  bool let_commands_finish() {
    const auto runs_command = [](const Owner* owner) {
      return !owner->as_daemon && is_running(owner->main);
    };
    bool changed = false;
    while (is_running(operator_) || std::ranges::any_of(owners(), runs_command))
      changed = quiet_round(2 * round_length) || changed;
    return changed;
  }

  // Time passes faster while nothing happens, until a daemon's longest back-off is over.
  void let_daemons_settle() {
    constexpr auto waits = std::to_array<Duration>({250ms, 750ms, 1s, 5s, 5min, 11min, 1s, 1s, 1s});
    const auto has_daemon = [](const Owner* owner) { return owner->as_daemon && owner->has_run; };
    const auto is_late = [&](const Owner* owner) {
      return has_daemon(owner) && (!owner->main || sim_.now < owner->main->frozen_until);
    };
    if (std::ranges::none_of(owners(), has_daemon)) return;
    for (size_t quiet = 0; quiet < waits.size();) {
      for (Owner* owner : owners()) {
        if (has_daemon(owner) && !owner->main) start(*owner, Command::run);
      }
      const bool was_late = std::ranges::any_of(owners(), is_late);
      const bool changed = quiet_round(waits.at(quiet));
      quiet = changed || was_late || std::ranges::any_of(owners(), is_late) ? 0 : quiet + 1;
    }
  }

  // Each owner that has no daemon runs `apply`. Returns whether anything changed.
  bool apply_once(Duration after) {
    const auto applies = [](const Owner* owner) { return !owner->as_daemon && owner->has_run; };
    if (std::ranges::none_of(owners(), applies)) return false;
    bool changed = quiet_round(after);
    for (Owner* owner : owners()) {
      if (applies(owner)) start(*owner, Command::apply);
    }
    changed = let_commands_finish() || changed;
    return changed || std::ranges::any_of(owners(), [](const Owner* owner) {
             return owner->has_run && !owner->main;
           });
  }

  // Every owner runs until it has nothing to do.
  void settle() {
    let_commands_finish();
    for (bool changed = true; changed;) {
      let_daemons_settle();
      changed = apply_once(sim_.lag() + round_length);
      // A heartbeat is removed only some time after it has lapsed.
      if (!changed && !entries_in(sim_.cluster.state.store_entries, heartbeat_entries).empty())
        changed = apply_once(2 * heartbeat_lifetime);
    }
  }

  Simulation& sim_;
  SeededRandom& rng_;
  Owner us_;
  Owner them_;
  std::unique_ptr<Process> operator_;
  std::optional<BrokerId> down_;
  Duration read_lag_{};
  Instant last_write_{};
  Instant long_rounds_until_{};
  int processes_ = 0;
  int rounds_left_ = 0;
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
