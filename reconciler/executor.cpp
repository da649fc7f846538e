#include "reconciler/executor.h"

#include "base/lookup.h"

namespace topickeeper {
namespace {

// The writes that make an action, in order.
template <typename Change>
std::vector<Write> writes_for(const Change& change) {
  std::vector<Write> writes;
  writes.emplace_back(change);
  return writes;
}

std::vector<Write> writes_for(const Claim& claim) {
  return {PutRecord{owner_record_key(claim.resource), claim.previous,
                    encode(OwnerRecord{claim.owner, claim.identity})}};
}

std::vector<Write> writes_for(const Release& release) {
  return {PutRecord{owner_record_key(release.resource), release.previous}};
}

std::vector<Write> writes_for(const RestoreThrottles& restore) {
  return writes_to_restore(restore.writes).in_order();
}

}  // namespace

bool concerns_moves(const Action& action) {
  return std::holds_alternative<Reassign>(action) ||
         std::holds_alternative<RestoreThrottles>(action);
}

Executor::Executor(Plan plan, const Backend& backend, ExecutorOptions options)
    : plan_(std::move(plan)),
      options_(std::move(options)),
      writes_(backend, options_.timeout),
      mover_(backend, {plan_.throttle, options_.waves, options_.timeout, options_.wait}),
      outcomes_(plan_.actions.size()),
      ended_(plan_.actions.size()),
      unfinished_(plan_.actions.size()),
      being_written_(plan_.actions.size()) {
  for (size_t action = 0; action < plan_.actions.size(); ++action) {
    if (concerns_moves(plan_.actions[action])) ++moves_left_;
    if (const auto* reassign = std::get_if<Reassign>(&plan_.actions[action]))
      partitions_to_move_ += count_of(reassign->moves);
    if (action == 0 || !has_successor(action - 1)) begin(action);
  }
}

bool Executor::step(Instant now) {
  // A write that turned out not to have been made is queued again.
  if (!withdrawn_.empty()) withdraw(withdrawn_);
  const bool wrote = writes_.step(now);
  // Without waiting there is one wave only, so let every move that can join it get there first.
  if (!options_.wait && !writes_.empty()) return wrote;
  return mover_.step(now) || wrote;
}

void Executor::stop(const std::string& why) {
  writes_.abandon(why);
  mover_.abandon(why);
}

void Executor::withdraw(const std::string& why) {
  withdrawn_ = why;
  withdrawing_ = true;
  writes_.abandon_unsent(why);
  mover_.abandon(why);
  withdrawing_ = false;
}

std::set<ResourceKey> Executor::resources_being_written() const {
  std::set<ResourceKey> resources;
  for (size_t action = 0; action < being_written_.size(); ++action) {
    if (being_written_[action]) resources.insert(resource_of(plan_.actions[action]));
  }
  return resources;
}

std::set<std::string> Executor::unfinished_topics() const {
  std::set<std::string> topics;
  for (size_t action = 0; action < ended_.size(); ++action) {
    const auto [kind, name] = resource_of(plan_.actions[action]);
    if (!ended_[action] && kind == ResourceKind::topic) topics.insert(name);
  }
  return topics;
}

Progress Executor::progress() const {
  return {.actions = count_of(outcomes_),
          .actions_done = static_cast<int>(outcomes_.size() - unfinished_),
          .partitions = partitions_to_move_,
          .partitions_done = partitions_begun_ - mover_.partitions_left()};
}

bool Executor::has_successor(size_t action) const {
  if (action + 1 == plan_.actions.size()) return false;
  const ResourceKey resource = resource_of(plan_.actions[action]);
  const ResourceKey next = resource_of(plan_.actions[action + 1]);
  // The record of a topic's moves takes its turn among that topic's actions.
  return resource == next ||
         (resource.kind == ResourceKind::record && resource == move_record_key(next.name));
}

void Executor::begin(size_t action) {
  auto* claim = std::get_if<Claim>(&plan_.actions[action]);
  if (claim && claim->of == Claim::Of::new_topic) claim->identity = outcomes_[action - 1].identity;
  if (const auto* reassign = std::get_if<Reassign>(&plan_.actions[action])) {
    partitions_begun_ += count_of(reassign->moves);
    mover_.add(*reassign, [this, action](Outcome outcome) { end(action, std::move(outcome)); });
  } else {
    being_written_[action] = true;
    write(action,
          std::visit([](const auto& held) { return writes_for(held); }, plan_.actions[action]));
  }
}

void Executor::write(size_t action, std::vector<Write> writes) {
  if (writes.empty()) return end(action, {Outcome::Kind::done});
  Write first = std::move(writes.front());
  writes.erase(writes.begin());
  // What follows builds on this write, so it has to be there even if nobody waits for Kafka.
  using enum WriteQueue::Until;
  const auto without_waiting = writes.empty() && !has_successor(action) ? accepted : visible;
  writes_.push(std::move(first), options_.wait ? confirmed : without_waiting,
               [this, action, rest = std::move(writes)](Outcome outcome) {
                 if (outcome.succeeded() && !rest.empty()) return write(action, rest);
                 end(action, std::move(outcome));
               });
}

void Executor::end(size_t action, Outcome outcome) {
  if (withdrawing_) outcome = {Outcome::Kind::deferred, withdrawn_};
  const Outcome::Kind kind = outcome.kind;
  outcomes_[action] = std::move(outcome);
  ended_[action] = true;
  --unfinished_;
  being_written_[action] = false;
  if (concerns_moves(plan_.actions[action])) --moves_left_;
  if (options_.on_end) options_.on_end(plan_.actions[action], outcomes_[action]);
  if (!has_successor(action)) return;
  if (!withdrawn_.empty()) {
    end(action + 1, {Outcome::Kind::deferred, withdrawn_});
  } else if (kind == Outcome::Kind::underway || kind == Outcome::Kind::deferred) {
    end(action + 1, {Outcome::Kind::deferred, "it waits for the move; the next run carries on"});
  } else if (outcomes_[action].succeeded()) {
    begin(action + 1);
  } else {
    end(action + 1, {Outcome::Kind::skipped, "an earlier change to it was not completed"});
  }
}

}  // namespace topickeeper
