#include "reconciler/executor.h"

#include "base/lookup.h"

namespace topickeeper {

Executor::Executor(Plan plan, Reader& reader, Writer& writer, ExecutorOptions options)
    : plan_(std::move(plan)),
      options_(options),
      writes_(reader, writer, options.timeout),
      outcomes_(plan_.actions.size()),
      unfinished_(plan_.actions.size()) {
  for (size_t action = 0; action < plan_.actions.size(); ++action) {
    if (action == 0 || !has_successor(action - 1)) begin(action);
  }
}

bool Executor::step(Instant now) { return writes_.step(now); }

void Executor::stop(const std::string& why) { writes_.abandon(why); }

Progress Executor::progress() const {
  return {.actions = count_of(outcomes_),
          .actions_done = static_cast<int>(outcomes_.size() - unfinished_)};
}

bool Executor::has_successor(size_t action) const {
  return action + 1 < plan_.actions.size() &&
         resource_of(plan_.actions[action]) == resource_of(plan_.actions[action + 1]);
}

void Executor::begin(size_t action) {
  const auto until = options_.wait ? WriteQueue::Until::confirmed : WriteQueue::Until::accepted;
  writes_.push(plan_.actions[action], until,
               [this, action](Outcome outcome) { end(action, std::move(outcome)); });
}

void Executor::end(size_t action, Outcome outcome) {
  const bool succeeded =
      outcome.kind == Outcome::Kind::done || outcome.kind == Outcome::Kind::started;
  outcomes_[action] = std::move(outcome);
  --unfinished_;
  if (!has_successor(action)) return;
  if (succeeded) return begin(action + 1);
  end(action + 1, {Outcome::Kind::skipped, "an earlier change to it was not completed"});
}

}  // namespace topickeeper
