#include "reconciler/executor.h"

#include "base/lookup.h"

namespace topickeeper {
namespace {

int partitions_moved_by(const Action& action) {
  const auto* reassign = std::get_if<Reassign>(&action);
  return reassign ? count_of(reassign->moves) : 0;
}

// The writes that make an action, in order.
template <typename Change>
std::deque<Write> writes_for(const Change& change) {
  return {change};
}

std::deque<Write> writes_for(const RestoreThrottles& restore) {
  std::deque<Write> writes;
  if (restore.writes.config) writes.emplace_back(*restore.writes.config);
  if (restore.writes.record) writes.emplace_back(*restore.writes.record);
  return writes;
}

}  // namespace

Executor::Executor(Plan plan, Reader& reader, Writer& writer, ExecutorOptions options)
    : plan_(std::move(plan)),
      options_(options),
      writes_(reader, writer, options.timeout),
      mover_(reader, writer, {plan_.throttle, options.waves, options.timeout, options.wait}),
      outcomes_(plan_.actions.size()),
      unfinished_(plan_.actions.size()) {
  for (size_t action = 0; action < plan_.actions.size(); ++action) {
    partitions_to_move_ += partitions_moved_by(plan_.actions[action]);
    if (action == 0 || !has_successor(action - 1)) begin(action);
  }
}

bool Executor::step(Instant now) {
  const bool wrote = writes_.step(now);
  // Without waiting there is one wave only, so let every move that can join it get there first.
  if (!options_.wait && !writes_.empty()) return wrote;
  return mover_.step(now) || wrote;
}

void Executor::stop(const std::string& why) {
  writes_.abandon(why);
  mover_.abandon(why);
}

Progress Executor::progress() const {
  return {.actions = count_of(outcomes_),
          .actions_done = static_cast<int>(outcomes_.size() - unfinished_),
          .partitions = partitions_to_move_,
          .partitions_done = partitions_begun_ - mover_.partitions_left()};
}

bool Executor::has_successor(size_t action) const {
  return action + 1 < plan_.actions.size() &&
         resource_of(plan_.actions[action]) == resource_of(plan_.actions[action + 1]);
}

void Executor::begin(size_t action) {
  if (const auto* reassign = std::get_if<Reassign>(&plan_.actions[action])) {
    partitions_begun_ += count_of(reassign->moves);
    mover_.add(*reassign, [this, action](Outcome outcome) { end(action, std::move(outcome)); });
  } else {
    write(action,
          std::visit([](const auto& held) { return writes_for(held); }, plan_.actions[action]));
  }
}

void Executor::write(size_t action, std::deque<Write> writes) {
  if (writes.empty()) return end(action, {Outcome::Kind::done});
  Write first = std::move(writes.front());
  writes.pop_front();
  const bool waits = options_.wait || !writes.empty();
  writes_.push(std::move(first), waits ? WriteQueue::Until::confirmed : WriteQueue::Until::accepted,
               [this, action, rest = std::move(writes)](Outcome outcome) {
                 if (outcome.succeeded() && !rest.empty()) return write(action, rest);
                 end(action, std::move(outcome));
               });
}

void Executor::end(size_t action, Outcome outcome) {
  const Outcome::Kind kind = outcome.kind;
  outcomes_[action] = std::move(outcome);
  --unfinished_;
  if (!has_successor(action)) return;
  if (kind == Outcome::Kind::underway || kind == Outcome::Kind::deferred) {
    end(action + 1, {Outcome::Kind::deferred, "it waits for the move; the next run carries on"});
  } else if (outcomes_[action].succeeded()) {
    begin(action + 1);
  } else {
    end(action + 1, {Outcome::Kind::skipped, "an earlier change to it was not completed"});
  }
}

}  // namespace topickeeper
