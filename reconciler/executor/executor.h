#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "cluster/ports.h"
#include "planner/plan.h"
#include "reconciler/reassignment/runner.h"
#include "reconciler/writes/write_queue.h"
#include "report/progress.h"

namespace topickeeper {

struct ExecutorOptions {
  Duration timeout = std::chrono::seconds(30);  // without progress
  bool wait = true;                             // for Kafka to act on each write
  WaveLimits waves{};
  std::function<void(const Action&, const Outcome&)> on_end{};
  std::function<void(const ResourceKey& record)> on_store_update{};
};

// Whether it moves replicas or restores throttles.
bool concerns_moves(const Action& action);

// Carries out a plan. Resources proceed side by side; one resource's actions go in order, and a
// failure skips only the rest of that resource's. An action with a `WriteStage` also waits for
// those of the earlier stages, and is skipped if one fails. It never sleeps: the caller steps it.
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
  std::set<ResourceKey> unfinished_resources() const;
  // Or throttles to restore.
  bool has_moves_left() const { return moves_left_ > 0; }

  bool finished() const { return unfinished_ == 0 && writes_.empty(); }
  Progress progress() const;

  const Plan& plan() const { return plan_; }
  // One per action; final once `finished`.
  const std::vector<Outcome>& outcomes() const { return outcomes_; }

  // Why any of the plan's record updates were not made.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  enum class Phase { waiting, writing, moving, ended };

  // One action, and how far it has got.
  struct Step {
    Action* action;
    const ResourceChange* change;
    Phase phase = Phase::waiting;
  };

  struct Stage {
    int unfinished = 0;
    std::vector<size_t> waiting{};       // for the earlier stages only
    std::optional<Outcome> hindrance{};  // what later stages get, if this one did not succeed
  };

  void begin(size_t step);
  void begin_due_stages();
  void start(size_t step);
  void write(size_t step, std::vector<Write> writes);
  void end(size_t step, Outcome outcome);
  void update_records(const std::optional<ResourceKey>& after);
  bool has_successor(size_t step) const;

  Plan plan_;
  ExecutorOptions options_;
  WriteQueue writes_;
  ReassignmentRunner reassignments_;
  std::vector<Step> steps_;
  std::vector<Outcome> outcomes_;
  std::map<WriteStage, Stage> stages_;
  std::multimap<std::optional<ResourceKey>, const PutStoreEntry*> record_updates_;
  std::vector<std::string> warnings_;
  size_t unfinished_ = 0;
  std::string withdrawn_;  // why, if it has been
  bool withdrawing_ = false;
  int moves_left_ = 0;
  int partitions_to_move_ = 0;
  int partitions_begun_ = 0;
};

}  // namespace topickeeper
