#pragma once

#include <functional>
#include <limits>
#include <list>
#include <string>

#include "base/clock.h"
#include "cluster/ports.h"
#include "planner/plan.h"

namespace topickeeper {

// Takes writes through to their outcome, in batches: sends them, sends again what may have been
// lost, and reads until Kafka shows the result. Never sleeps.
class WriteQueue {
 public:
  using Callback = std::function<void(Outcome)>;

  enum class Until {
    accepted,
    visible,  // a read shows it, though Kafka may have yet to act
    confirmed,
  };

  // Writes fail once `timeout` has passed with none of them getting anywhere.
  WriteQueue(Backend backend, Duration timeout) : backend_(std::move(backend)), timeout_(timeout) {}

  // `finished` is called once, from `step` or `abandon`, and may push more.
  void push(Write write, Until until, Callback finished);

  // Sends one batch and checks one. Returns whether anything got further.
  bool step(Instant now);

  // Ends every write: skipped if it was never sent, and otherwise failed.
  void abandon(const std::string& why);

  // The same for only those that are not known to have been made.
  void abandon_unsent(const std::string& why);

  bool empty() const { return unsent_.empty() && sent_.empty(); }

 private:
  struct Entry {
    Write write;
    Until until;
    Callback finished;
    bool tried = false;
    bool accepted = false;
    std::string seen{};  // the latest reason why it is not done
    int remaining = std::numeric_limits<int>::max();
    std::optional<Instant> shown_since{};  // by reads that may lag
  };

  std::list<Entry> take_batch();
  void send();
  void hold_back_unsafe(std::list<Entry>& batch);
  Result<State> read(std::span<const ResourceKey> resources, const RequiredFacts& wanted) const;
  void check(Instant now);
  bool needs_second_look(Entry& entry, Instant now);
  void settle(Entry entry, const State& fresh, Instant now, std::list<Entry>& stored);
  void confirm(std::list<Entry> stored, const State& fresh);
  void finish(const Entry& entry, Outcome outcome);

  Backend backend_;
  Duration timeout_;
  std::list<Entry> unsent_;
  std::list<Entry> sent_;
  bool progressed_ = false;
  Instant last_progress_{};
};

}  // namespace topickeeper
