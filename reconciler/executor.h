#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "cluster/ports.h"
#include "planner/plan.h"
#include "reconciler/moves/mover.h"
#include "reconciler/write_queue.h"
#include "report/progress.h"

namespace topickeeper {

struct ExecutorOptions {
  Duration timeout = std::chrono::seconds(30);  // without progress
  bool wait = true;                             // for Kafka to act on each write
  WaveLimits waves{};
  std::function<void(const Action&, const Outcome&)> on_end{};
};

// Whether it moves replicas or restores throttles.
bool concerns_moves(const Action& action);

// Carries out a plan. Resources proceed side by side; one resource's actions go in order, and a
// failure skips only the rest of that resource's. It never sleeps: the caller steps it.
class Executor {
 public:
  Executor(Plan plan, const Backend& backend, ExecutorOptions options);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  // Does a bounded amount of work. Returns whether anything got further; if not, wait a little.
  bool step(Instant now);

  // Ends the run early. What was sent but not confirmed counts as failed.
  void stop(const std::string& why);

  // Starts nothing more, and defers all that is not yet written. Written ones are still confirmed.
  void withdraw(const std::string& why);

  // Those with an action under way that is not a move.
  std::set<ResourceKey> resources_being_written() const;
  std::set<std::string> unfinished_topics() const;
  // Or throttles to restore.
  bool has_moves_left() const { return moves_left_ > 0; }

  bool finished() const { return unfinished_ == 0; }
  Progress progress() const;

  const Plan& plan() const { return plan_; }
  // One per action; final once `finished`.
  const std::vector<Outcome>& outcomes() const { return outcomes_; }

 private:
  void begin(size_t action);
  void write(size_t action, std::vector<Write> writes);
  void end(size_t action, Outcome outcome);
  bool has_successor(size_t action) const;

  Plan plan_;
  ExecutorOptions options_;
  WriteQueue writes_;
  Mover mover_;
  std::vector<Outcome> outcomes_;
  std::vector<bool> ended_;
  size_t unfinished_;
  std::vector<bool> being_written_;
  std::string withdrawn_;  // why, if it has been
  bool withdrawing_ = false;
  int moves_left_ = 0;
  int partitions_to_move_ = 0;
  int partitions_begun_ = 0;
};

}  // namespace topickeeper
