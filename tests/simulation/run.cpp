#include "tests/simulation/run.h"

#include "tests/simulation/processes.h"
#include "tests/simulation/scenario.h"

namespace topickeeper::testing {
namespace {

class Run {
 public:
  explicit Run(World& world) : world_(world), rng_(world.rng), as_daemon_(rng_.one_in(2)) {}

  void play() {
    set_the_scene(world_);
    // Each run has its own few kinds of fault, so that none hides the effects of another.
    for (int& rarity : world_.rarity)
      rarity = world_.schedule.crash_point || rng_.one_in(2) ? 0 : rng_.between(1, 2);
    for (int rounds = rng_.between(6, 24); rounds > 0; --rounds) storm_round();
    calm_down();
    settle();
    if (main_->claims_success()) {
      if (const auto found = difference(world_, *world_.head, Excuses::none))
        violate(invariant::no_false_success, "it says that all is in sync, but {}", *found);
    }
    judge_the_end(world_);
    if (raise_retention_in_emergency(world_)) settle();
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
    // To the new process, what another has done or will do is foreign.
    if (second_ || world_.now - last_write_ <= world_.lag())
      world_.last_foreign_change = world_.now;
    main_ = launch(world_, ++processes_, command);
  }

  Command any_command() {
    if (as_daemon_) return Command::run;
    const auto moves = [](const auto& entry) { return !entry.second.moving.empty(); };
    if (world_.is_admin() && std::ranges::any_of(world_.cluster.state.topics, moves) &&
        rng_.one_in(3)) {
      return Command::cancel_moves;
    }
    return rng_.one_in(4) ? Command::apply_without_waiting : Command::apply;
  }

  void give_turn(std::unique_ptr<Process>& process, int steps) {
    if (!process || process->has_exited()) return;
    const int writes_before = world_.cluster.writes_made;
    try {
      while (steps-- > 0 && process->step() && !world_.freezing) {
      }
    } catch (const Crash&) {
      world_.trace("process {} dies", process->id());
      process.reset();
    }
    if (world_.cluster.writes_made != writes_before) last_write_ = world_.now;
  }

  void pass_time(Duration time, int dawdling_odds) {
    const size_t changes = world_.history.changes().size();
    world_.cluster.tick([&] { return !rng_.one_in(dawdling_odds); });
    world_.history.record(world_.cluster, world_.now);
    if (world_.history.changes().size() != changes) {
      world_.trace("the controller gets on");
      last_write_ = world_.now;
    }
    world_.now += time;
    if (world_.is_admin() && world_.suffers(Fault::stale_read, 3))
      read_lag_ = round_length * rng_.between(0, longest_read_lag / round_length);
    world_.agreed = std::max(world_.agreed, world_.now - read_lag_);
  }

  void shake_the_cluster() {
    FakeCluster& cluster = world_.cluster;
    if (down_ && rng_.one_in(10)) {
      world_.trace("broker {} is back", *down_);
      cluster.start_broker(*std::exchange(down_, {}));
    } else if (!down_ && world_.strikes(Fault::broker_down, 15)) {
      down_ = rng_.between(1, broker_count);
      world_.trace("broker {} stops", *down_);
      cluster.stop_broker(*down_);
    }
    cluster.controller_works =
        cluster.controller_works ? !world_.strikes(Fault::controller_failover, 20) : rng_.one_in(5);
    if (world_.strikes(Fault::rival_admin, 12)) rival_acts(world_);
    if (world_.strikes(Fault::producer, 15)) client_acts(world_);
    if (world_.strikes(Fault::changed_default, 12)) rival_changes_default(world_);
    if (world_.strikes(Fault::pause, 12)) pause_something(world_);
    if ((!theirs_ || theirs_->has_exited()) && world_.strikes(Fault::second_owner, 8))
      theirs_ = launch(world_, ++processes_, Command::apply_as_second_owner);
    give_turn(theirs_, rng_.between(0, 4));
  }

  // It stops between a throttle's record and the throttle, and carries on once another has run.
  void freeze_and_take_over() {
    world_.trace("process {} freezes", main_->id());
    world_.count(Fault::two_leaders);
    ++world_.tally.situations["frozen at a throttle"];
    thaws_ = world_.now + round_length * rng_.between(2, 10);
    second_ = std::move(main_);
    start(any_command());
  }

  void storm_round() {
    shake_the_cluster();
    if (rng_.one_in(8)) commit(world_);
    if (second_ && (second_->has_exited() || rng_.one_in(30))) second_.reset();
    if (!main_ || main_->has_exited()) {
      if (rng_.one_in(2)) start(any_command());
    } else if (!second_ && world_.strikes(Fault::two_leaders, 12)) {
      second_ = std::move(main_);
      start(any_command());
    } else if (world_.strikes(Fault::expired_session, 25)) {
      main_->lose_session();
    }
    if (second_) world_.last_foreign_change = world_.now;
    if (world_.now >= thaws_) give_turn(second_, rng_.between(0, 6));
    world_.freezing = false;
    give_turn(main_, rng_.between(1, 8));
    if (std::exchange(world_.freezing, false) && main_ && !second_) freeze_and_take_over();
    pass_time(round_length, 3);
  }

  void calm_down() {
    world_.trace("the faults stop");
    world_.rarity = {};
    read_lag_ = {};
    second_.reset();
    theirs_.reset();
    lift_pauses(world_);
    if (down_) world_.cluster.start_broker(*down_);
    world_.cluster.controller_works = true;
  }

  // Returns whether anything changed.
  bool calm_round(Duration length) {
    if (++calm_rounds_ > 500) violate(invariant::converges, "it never comes to rest");
    const auto activity = [&] {
      return world_.history.changes().size() + world_.cluster.writes_made;
    };
    const size_t before = activity();
    give_turn(main_, 50);
    pass_time(activity() == before ? length : round_length, 1);
    return activity() != before;
  }

  void apply_until_settled() {
    while (main_ && !main_->has_exited()) calm_round(round_length);
    for (bool changed = true; changed;) {
      changed = calm_round(world_.lag() + round_length);
      start(Command::apply);
      while (main_ && !main_->has_exited()) changed = calm_round(round_length) || changed;
      changed = changed || !main_;
    }
  }

  // Time speeds up while nothing happens, until the daemon's longest back-off is over.
  void let_daemon_settle() {
    using namespace std::chrono_literals;
    constexpr auto rests = std::to_array<Duration>({250ms, 750ms, 1s, 5s, 5min, 11min, 1s, 1s, 1s});
    for (size_t quiet = 0; quiet < rests.size();) {
      if (!main_) start(Command::run);
      quiet = calm_round(rests.at(quiet)) || !main_ ? 0 : quiet + 1;
    }
  }

  World& world_;
  SeededRandom& rng_;
  const bool as_daemon_;
  std::unique_ptr<Process> main_;
  std::unique_ptr<Process> second_;  // an older one, which still believes that it is alone
  std::unique_ptr<Process> theirs_;  // the second owner's
  std::optional<BrokerId> down_;
  Duration read_lag_{};
  Instant last_write_{};
  Instant thaws_{};  // `second_` does nothing until then
  int processes_ = 0;
  int calm_rounds_ = 0;
};

}  // namespace

RunResult simulate(const Schedule& schedule, Tally& tally) {
  World world(schedule, tally);
  RunResult result;
  try {
    Run(world).play();
  } catch (const Violation& violation) {
    result.violation = violation;
  } catch (const std::exception& error) {
    result.violation = {"no-exception", error.what()};
  }
  world.trace_cluster();
  result.crash_points = world.crash_points_passed;
  return result;
}

}  // namespace topickeeper::testing
