#pragma once

#include <functional>
#include <limits>
#include <list>
#include <optional>
#include <span>
#include <string>

#include "base/clock.h"
#include "cluster/ports.h"
#include "planner/plan.h"
#include "reconciler/writes/partition_steps.h"

namespace topickeeper {

// Sends writes in batches, resends those that may have been lost, and reads until Kafka shows the
// result. It never sleeps.
class WriteQueue {
 public:
  using Callback = std::function<void(Outcome)>;

  enum class Until {
    accepted,   // the back end has taken it
    visible,    // a read shows it, though Kafka may have yet to act
    confirmed,  // the brokers have acted on it
  };

  // All writes fail once none of them has made progress for `timeout`.
  WriteQueue(Backend backend, Duration timeout) : backend_(std::move(backend)), timeout_(timeout) {}

  // `on_finish` is called once, from `step` or `abandon`. It may push more writes.
  void push(Write write, Until until, Callback on_finish);

  // Sends one batch and checks one. Returns whether there was progress.
  bool step(Instant now);

  // Ends every write: as skipped if it was never tried, and otherwise as failed.
  void abandon(const std::string& why);

  // Like `abandon`, but keeps the writes that were sent and are waiting to be checked.
  void abandon_unsent(const std::string& why);

  bool empty() const { return unsent_.empty() && sent_.empty(); }

 private:
  struct QueuedWrite {
    Write write;
    Until until;
    Callback on_finish;
    bool tried = false;
    bool accepted = false;
    std::string detail{};  // the latest reason why it is not done
    int remaining = std::numeric_limits<int>::max();
    std::optional<Instant> visible_since{};  // when a read that may lag first showed the result
    std::optional<PartitionSteps> steps{};   // if set, `write` is the current one of these
  };

  std::list<QueuedWrite> take_batch();
  void send();
  void split(QueuedWrite queued);
  void take_next_step(QueuedWrite queued, const State& fresh);
  void hold_back_unsafe(std::list<QueuedWrite>& batch);
  Result<State> read(std::span<const ResourceKey> resources, const RequiredFacts& wanted) const;
  void check(Instant now);
  bool needs_another_read(QueuedWrite& queued, Instant now);
  void handle_read(QueuedWrite queued, const WriteResults& results, Instant now,
                   std::list<QueuedWrite>& stored);
  void confirm(std::list<QueuedWrite> stored, const WriteResults& results);
  void finish(const QueuedWrite& queued, Outcome outcome);

  Backend backend_;
  Duration timeout_;
  std::list<QueuedWrite> unsent_;  // to be sent, or sent again
  std::list<QueuedWrite> sent_;    // to be checked against a read
  bool progressed_ = false;
  Instant last_progress_{};
};

}  // namespace topickeeper
