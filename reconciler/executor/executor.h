#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/text.h"
#include "cluster/ports.h"
#include "planner/plan.h"
#include "reconciler/reassignment/runner.h"
#include "reconciler/writes/write_queue.h"
#include "report/progress.h"

namespace topickeeper {

struct ExecutorOptions {
  Duration timeout = std::chrono::seconds(30);  // without progress
  bool wait = true;                             // for Kafka to act on each write
  MoveLimits moves{};
  std::string runner_id = random_id();  // names the heartbeat of this run's moves
  std::function<int64_t()> wall_clock = [] { return epoch_ms(std::chrono::system_clock::now()); };
  std::function<void(const Action&, const Outcome&)> on_end{};
  std::function<void(const ResourceKey& store_entry)> on_store_update{};
  // The password in the file with this name. Without it, writing a password fails.
  std::function<Result<std::string>(const std::string& name)> read_secret{};
};

// Whether it moves replicas or restores throttles.
bool concerns_moves(const Action& action);

// Carries out a plan. Different resources proceed concurrently. The actions of one resource run in
// order, and a failure skips only that resource's remaining actions. An action with a `WriteStage`
// also waits for the actions of earlier stages, and is skipped if one of them fails.
//
// It never sleeps: the caller calls `step` until it is `finished`.
class Executor {
 public:
  Executor(Plan plan, const Backend& backend, ExecutorOptions options);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  // Does a bounded amount of work. Returns whether there was progress; if not, wait a little.
  bool step(Instant now);

  // Ends the run early. What was sent but not confirmed counts as failed. The owner's next run can
  // resume the moves at once.
  void stop(const std::string& why);

  // Starts nothing more, and defers every action that is not yet written. Writes that were already
  // sent are still confirmed. The heartbeat stays, for the next executor with this `runner_id`.
  void withdraw(const std::string& why);

  // The resources that have an action in progress, other than a reassignment.
  std::set<ResourceKey> resources_being_written() const;
  std::set<ResourceKey> unfinished_resources() const;
  // Whether any replicas have yet to be moved, or any throttles to be restored.
  bool has_moves_left() const { return moves_left_ > 0; }

  bool finished() const { return unfinished_ == 0 && writes_.empty(); }
  Progress progress() const;

  const Plan& plan() const { return plan_; }
  // One per action; final once `finished`.
  const std::vector<Outcome>& outcomes() const { return outcomes_; }

  // What went wrong without failing an action, such as a store update.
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
    std::vector<size_t> waiting{};     // steps that wait only for the earlier stages
    std::optional<Outcome> blocked{};  // the outcome of later stages, if this one did not succeed
  };

  // Starts the step as soon as its stage is due.
  void schedule(size_t step);
  void start_due_stages();
  void start(size_t step);
  void write(size_t step, std::vector<Write> writes);
  Result<std::vector<Write>> writes_of(const Action& action) const;
  void end(size_t step, Outcome outcome);
  void sample_copy_rate(Instant now);
  void queue_store_updates(const std::optional<ResourceKey>& after);
  // Whether the same resource has another action after this one.
  bool has_successor(size_t step) const;

  Plan plan_;
  ExecutorOptions options_;
  WriteQueue writes_;
  ReassignmentRunner reassignments_;
  std::vector<Step> steps_;
  std::vector<Outcome> outcomes_;
  std::map<WriteStage, Stage> stages_;
  std::multimap<std::optional<ResourceKey>, const PutStoreEntry*> store_updates_;
  std::vector<std::string> warnings_;
  size_t unfinished_ = 0;
  std::optional<std::string> withdraw_reason_;
  bool withdrawing_ = false;  // inside `withdraw`
  int moves_left_ = 0;

  // Of all the plan's moves, and of those that the runner has been given.
  struct Amount {
    int partitions = 0;
    std::optional<int64_t> bytes = 0;

    void add(const Reassign& reassign);
  };
  Amount to_move_;
  Amount handed_over_;
  std::deque<std::pair<Instant, int64_t>> bytes_done_;  // recent samples
};

}  // namespace topickeeper
