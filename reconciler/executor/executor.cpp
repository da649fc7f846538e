#include "reconciler/executor/executor.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/lookup.h"
#include "base/overloaded.h"
#include "cluster/resources/scram_user.h"

namespace topickeeper {
namespace {

// The writes that carry out an action, in order.
template <typename Change>
std::vector<Write> writes_for(const Change& change) {
  std::vector<Write> writes;
  writes.emplace_back(change);
  return writes;
}

std::vector<Write> writes_for(const Claim& claim) {
  return {PutStoreEntry{owner_entry_key(claim.resource), claim.previous,
                        encode(OwnerEntry{claim.owner, claim.identity})}};
}

std::vector<Write> writes_for(const Disown& disown) {
  return {PutStoreEntry{owner_entry_key(disown.resource), disown.previous}};
}

std::vector<Write> writes_for(const RestoreThrottles& restore) {
  return writes_to_restore(restore.writes).in_order();
}

// The version is stored last, so that a run that is cut short writes the password again.
std::vector<Write> writes_for(const WritePassword& write, std::string password) {
  return {AlterConfig{.resource = write.resource,
                      .changes = diff_configs({}, scram_credential_set),
                      .password = std::move(password)},
          PutStoreEntry{password_entry_key(write.resource), write.previous,
                        encode(PasswordEntry{write.version.to.value_or("")})}};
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
      reassignments_(backend,
                     {.throttle = plan_.throttle,
                      .limits = options_.moves,
                      .disk_limits = plan_.disk_limits,
                      .timeout = options_.timeout,
                      .wait = options_.wait,
                      .runner_id = options_.runner_id,
                      .wall_clock = options_.wall_clock,
                      .warn = [this](std::string text) { warnings_.push_back(std::move(text)); }}) {
  for (ResourceChange& change : plan_.changes) {
    for (Action& action : change.actions) {
      steps_.push_back({&action, &change});
      if (stage_of(action) != WriteStage::unordered) ++stages_[stage_of(action)].unfinished;
      if (concerns_moves(action)) ++moves_left_;
      if (const auto* reassign = std::get_if<Reassign>(&action)) to_move_.add(*reassign);
    }
  }
  unfinished_ = steps_.size();
  outcomes_.resize(steps_.size());
  for (const StoreUpdate& update : plan_.store_updates)
    store_updates_.emplace(update.after, &update.put);
  queue_store_updates(std::nullopt);
  for (size_t step = 0; step < steps_.size(); ++step) {
    if (step == 0 || !has_successor(step - 1)) schedule(step);
  }
}

bool Executor::step(Instant now) {
  // The queue resends a write that turns out not to have been made, so withdraw such writes too.
  if (withdraw_reason_) withdraw(*withdraw_reason_);
  const bool wrote = writes_.step(now);
  // Without `wait` the window is filled only once. Finish the other writes first, so that the moves
  // that follow them can be in it.
  if (!options_.wait && !writes_.empty()) return wrote;
  const bool moved = reassignments_.step(now);
  sample_copy_rate(now);
  return moved || wrote;
}

void Executor::stop(const std::string& why) {
  writes_.abandon(why);
  reassignments_.abandon(why);
  reassignments_.release();
}

void Executor::withdraw(const std::string& why) {
  withdraw_reason_ = why;
  withdrawing_ = true;
  writes_.abandon_unsent(why);
  reassignments_.abandon(why);
  withdrawing_ = false;
}

std::set<ResourceKey> Executor::resources_being_written() const {
  std::set<ResourceKey> resources;
  for (const Step& step : steps_) {
    if (step.phase == Phase::writing) resources.insert(step.change->resource);
  }
  return resources;
}

std::set<ResourceKey> Executor::unfinished_resources() const {
  std::set<ResourceKey> resources;
  for (const Step& step : steps_) {
    if (step.phase != Phase::ended) resources.insert(step.change->resource);
  }
  return resources;
}

void Executor::Amount::add(const Reassign& reassign) {
  partitions += count_of(reassign.moves) + count_of(reassign.moved);
  if (!reassign.moves.empty())
    bytes = bytes && reassign.bytes ? std::optional(*bytes + *reassign.bytes) : std::nullopt;
}

Progress Executor::progress() const {
  const CopyProgress left = reassignments_.progress();
  Progress progress{.actions = count_of(outcomes_),
                    .actions_done = static_cast<int>(outcomes_.size() - unfinished_),
                    .partitions = to_move_.partitions,
                    .partitions_done = handed_over_.partitions - left.partitions_left,
                    .notice = reassignments_.notice()};
  if (to_move_.bytes.value_or(0) == 0 || !left.bytes_left) return progress;
  // Partitions grow while they are copied.
  progress.bytes_done = std::max<int64_t>(*handed_over_.bytes - *left.bytes_left, 0);
  progress.bytes = std::max(*to_move_.bytes, *left.bytes_left);
  if (bytes_done_.size() > 1) {
    const auto& [first_time, first] = bytes_done_.front();
    const auto& [last_time, last] = bytes_done_.back();
    const double seconds = std::chrono::duration<double>(last_time - first_time).count();
    progress.bytes_per_second =
        static_cast<int64_t>(static_cast<double>(std::max<int64_t>(last - first, 0)) / seconds);
  }
  return progress;
}

void Executor::sample_copy_rate(Instant now) {
  using namespace std::chrono_literals;
  if (moves_left_ == 0 || (!bytes_done_.empty() && now < bytes_done_.back().first + 1s)) return;
  // The first bytes may be those that an earlier run copied.
  const int64_t done = progress().bytes_done;
  if (done > 0 || !bytes_done_.empty()) bytes_done_.emplace_back(now, done);
  // Kafka enforces a throttle over eleven seconds, so a shorter span would show bursts.
  if (bytes_done_.size() > 30) bytes_done_.pop_front();
}

bool Executor::has_successor(size_t step) const {
  return step + 1 < steps_.size() && steps_[step + 1].change == steps_[step].change;
}

void Executor::schedule(size_t step) {
  const WriteStage stage = stage_of(*steps_[step].action);
  if (stage == WriteStage::unordered) return start(step);
  stages_[stage].waiting.push_back(step);
  start_due_stages();
}

void Executor::start_due_stages() {
  std::optional<Outcome> blocked;
  for (auto& [name, stage] : stages_) {
    for (const size_t step : std::exchange(stage.waiting, {})) {
      if (blocked) {
        end(step, *blocked);
      } else {
        start(step);
      }
    }
    if (!blocked) blocked = stage.blocked;
    if (!blocked && stage.unfinished > 0) return;
  }
}

void Executor::start(size_t step) {
  Action& action = *steps_[step].action;
  auto* claim = std::get_if<Claim>(&action);
  if (claim && claim->kind == Claim::Kind::new_topic)
    claim->identity = outcomes_[step - 1].identity;
  if (const auto* reassign = std::get_if<Reassign>(&action)) {
    steps_[step].phase = Phase::moving;
    handed_over_.add(*reassign);
    reassignments_.add(*reassign, [this, step](Outcome outcome) { end(step, std::move(outcome)); });
  } else if (auto writes = writes_of(action)) {
    steps_[step].phase = Phase::writing;
    write(step, std::move(*writes));
  } else {
    end(step, {.kind = Outcome::Kind::failed,
               .detail = writes.error().message,
               .known_not_applied = true});
  }
}

Result<std::vector<Write>> Executor::writes_of(const Action& action) const {
  using Writes = Result<std::vector<Write>>;
  const auto with_password = [&](const WritePassword& write) -> Writes {
    if (!options_.read_secret)
      return fail("its password is in the file '{}', so --secrets-dir is needed", write.secret);
    return options_.read_secret(write.secret).map([&](std::string password) {
      return writes_for(write, std::move(password));
    });
  };
  return std::visit(
      Overloaded{with_password, [](const auto& other) { return Writes(writes_for(other)); }},
      action);
}

void Executor::write(size_t step, std::vector<Write> writes) {
  if (writes.empty()) return end(step, {Outcome::Kind::done});
  Write first = std::move(writes.front());
  writes.erase(writes.begin());

  // Even without `wait`, a write must be visible before anything that depends on it starts.
  using enum WriteQueue::Until;
  const bool is_last = writes.empty() && !has_successor(step) &&
                       stage_of(*steps_[step].action) == WriteStage::unordered;
  const auto without_waiting = is_last ? accepted : visible;
  writes_.push(std::move(first), options_.wait ? confirmed : without_waiting,
               [this, step, rest = std::move(writes)](Outcome outcome) {
                 if (outcome.succeeded() && !rest.empty()) return write(step, rest);
                 end(step, std::move(outcome));
               });
}

void Executor::end(size_t step, Outcome outcome) {
  using enum Outcome::Kind;
  if (withdrawing_) outcome = {deferred, *withdraw_reason_};
  const Outcome& ended = outcomes_[step] = std::move(outcome);
  const Action& action = *steps_[step].action;
  steps_[step].phase = Phase::ended;
  --unfinished_;
  if (concerns_moves(action)) --moves_left_;
  if (options_.on_end) options_.on_end(action, ended);

  // The outcome of an action that depends on this one, or nothing if it may go ahead.
  const auto dependent_outcome = [&](std::string_view subject) -> std::optional<Outcome> {
    if (withdraw_reason_) return Outcome{deferred, *withdraw_reason_};
    if (ended.kind == in_progress || ended.kind == deferred)
      return Outcome{deferred, "it waits for the move; the next run carries on"};
    if (ended.succeeded()) return std::nullopt;
    return Outcome{skipped, fmt::format("an earlier change to {} was not completed", subject)};
  };
  const WriteStage stage = stage_of(action);
  if (stage != WriteStage::unordered) {
    --stages_[stage].unfinished;
    if (auto why = dependent_outcome(to_string(steps_[step].change->resource)))
      stages_[stage].blocked = why;
  }
  if (!has_successor(step)) {
    if (ended.succeeded()) queue_store_updates(steps_[step].change->resource);
  } else if (auto why = dependent_outcome("it")) {
    end(step + 1, std::move(*why));
  } else {
    schedule(step + 1);
  }
  if (stage != WriteStage::unordered) start_due_stages();
}

void Executor::queue_store_updates(const std::optional<ResourceKey>& after) {
  const auto [first, last] = store_updates_.equal_range(after);
  for (const auto& [trigger, put] : std::ranges::subrange(first, last)) {
    writes_.push(*put, WriteQueue::Until::accepted, [this, put = put](const Outcome& outcome) {
      if (options_.on_store_update) options_.on_store_update(put->resource);
      if (!outcome.succeeded())
        warnings_.push_back(fmt::format("could not {}: {}", describe(*put), outcome.detail));
    });
  }
}

}  // namespace topickeeper
