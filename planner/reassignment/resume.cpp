#include "planner/reassignment/resume.h"

#include <algorithm>
#include <map>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/moves.h"
#include "cluster/store/recorded_moves.h"
#include "planner/destinations.h"
#include "planner/diff.h"
#include "planner/pauses.h"

namespace topickeeper {
namespace {

// Leaves out any partition that someone else has moved elsewhere, since it is no longer ours.
UnfinishedMoves group_by_stage(const MoveEntry& entry, const TopicState& live,
                               const Capabilities& capabilities) {
  UnfinishedMoves unfinished;
  for (const Move& move : entry.cancelled) {
    const bool goes_on = !capabilities.cancels_moves && stage_of(move, live) == MoveStage::running;
    (goes_on ? unfinished.running : unfinished.cancelled).push_back(move);
  }
  for (const Move& move : entry.moves) {
    switch (stage_of(move, live)) {
      case MoveStage::moved:
        unfinished.moved.push_back(move);
        break;
      case MoveStage::running:
        unfinished.running.push_back(move);
        break;
      case MoveStage::waiting:
        unfinished.waiting.push_back(move);
        break;
      case MoveStage::diverged:
        break;
    }
  }
  return unfinished;
}

void assume_moved(const std::vector<Move>& moves, TopicState& topic) {
  for (const Move& move : moves) {
    topic.assignment[move.partition] = move.to;
    topic.moving.erase(move.partition);
  }
}

// The manifest, or which brokers take new replicas, may have changed since the move was planned.
bool still_wanted(const std::vector<Move>& waiting, TopicState topic, const TopicSpec* spec,
                  const std::set<BrokerId>& closed) {
  assume_moved(waiting, topic);
  if (spec && spec->presence == Presence::absent) return false;
  if (spec && replicas_differ(*spec, topic.assignment)) return false;
  return std::ranges::none_of(waiting, [&](const Move& move) {
    return std::ranges::any_of(move.added(), [&](BrokerId id) { return closed.contains(id); });
  });
}

bool grows(const TopicSpec* spec, const TopicState* live) {
  return spec && live && spec->partitions && spec->partitions->value > count_of(live->assignment);
}

bool belongs_to_us(const MoveEntry& entry, const PlanOptions& options) {
  return !entry.owner || options.resume.any_owner || options.settings.acts_for(*entry.owner) ||
         entry.owner == options.settings.run_owner();
}

bool is_our_runner(const MoveEntry& entry, const PlanOptions& options) {
  return entry.runner && entry.runner == options.resume.runner_id;
}

void inherit_terms(const MoveEntry& entry, const PlanOptions& options,
                   UnfinishedMoves& unfinished) {
  if (!options.resume.replaces_throttle || is_our_runner(entry, options))
    unfinished.throttle = entry.throttle;
  unfinished.accepted_losses = entry.accepted_losses;
  unfinished.allowed = entry.allowed;
  unfinished.drained = entry.drained;
  // The earliest entries do not say what was waived. If their moves have begun, they were approved.
  if (!entry.owner && !(unfinished.moved.empty() && unfinished.running.empty())) {
    for (const Rule rule : {Rule::reduce_replication, Rule::min_isr})
      unfinished.allowed.emplace(to_string(rule));
  }
}

class Resumer {
 public:
  Resumer(const Desired& desired, const State& state, const PlanOptions& options)
      : desired_(desired),
        state_(state),
        options_(options),
        pauses_(state, options),
        closed_(closed_brokers(excluded_brokers(desired, state, options), options)) {}

  Resumption resume() && {
    for (const RecordedMoves& recorded : recorded_moves(state_, options_.now)) add(recorded);
    return std::move(result_);
  }

 private:
  void add(const RecordedMoves& recorded) {
    const TopicState* live = find_in(state_.topics, recorded.topic);
    if (live && !recorded.entry && is_in_scope(recorded.topic)) {
      projected(recorded.topic).unreadable =
          fmt::format("the record {} is damaged or from a newer release: {}", recorded.key().name,
                      recorded.entry.error().message);
    }
    if (live && (live->unreadable || !recorded.entry)) return;

    // If the topic is gone, only its store entry and its throttles remain to be removed.
    const MoveEntry entry = recorded.entry.value_or(MoveEntry());
    const bool exists =
        live && !live->deleting && same_topic(live->identity, entry.identity) != false;
    UnfinishedMoves unfinished =
        exists ? group_by_stage(entry, *live, state_.capabilities) : UnfinishedMoves();
    const bool is_finished =
        unfinished.running.empty() && unfinished.waiting.empty() && unfinished.cancelled.empty();
    const bool may_resume =
        is_our_runner(entry, options_) ||
        (!recorded.runner_alive && (is_finished || belongs_to_us(entry, options_)));
    if (!may_resume || result_.topics.contains(recorded.topic)) {
      leave_alone(recorded, unfinished);
    } else if (is_in_scope(recorded.topic)) {
      take_over(recorded, std::move(unfinished));
    }
  }

  bool is_in_scope(const std::string& topic) const {
    const TopicSpec* spec = desired_.find(topic);
    // Adding partitions depends on where the others end up, so the unfinished move must go first.
    return options_.scope.selects(topic) && !pauses_.is_paused(topic_key(topic), spec) &&
           (options_.scope.finishes_moves || grows(spec, find_in(state_.topics, topic)));
  }

  TopicState& projected(const std::string& topic) {
    if (!result_.projected_state) result_.projected_state = state_;
    return result_.projected_state->topics.at(topic);
  }

  void leave_alone(const RecordedMoves& recorded, const UnfinishedMoves& unfinished) {
    OthersMoves& others = result_.others[recorded.topic];
    if (others.slots.empty() && recorded.entry) {
      others.owner = recorded.entry->owner;
      others.runner_alive = recorded.runner_alive;
    }
    others.slots.insert(recorded.slot);
    std::ranges::copy(unfinished.running, std::back_inserter(others.running));
    std::ranges::copy(unfinished.waiting, std::back_inserter(others.waiting));
    std::ranges::copy(unfinished.cancelled, std::back_inserter(others.cancelled));
    for (const auto* moves : {&unfinished.running, &unfinished.waiting}) {
      if (!moves->empty()) assume_moved(*moves, projected(recorded.topic));
    }
  }

  void take_over(const RecordedMoves& recorded, UnfinishedMoves unfinished) {
    unfinished.slot = recorded.slot;
    unfinished.stored = recorded.stored;
    unfinished.of_another_owner = recorded.entry && !belongs_to_us(*recorded.entry, options_);
    if (!unfinished.running.empty() || !unfinished.waiting.empty()) {
      TopicState& topic = projected(recorded.topic);
      assume_moved(unfinished.running, topic);
      if (!still_wanted(unfinished.waiting, topic, desired_.find(recorded.topic), closed_))
        unfinished.waiting.clear();
      assume_moved(unfinished.waiting, topic);
    }
    if (!unfinished.running.empty() || !unfinished.waiting.empty() || !unfinished.cancelled.empty())
      inherit_terms(*recorded.entry, options_, unfinished);
    result_.topics[recorded.topic] = std::move(unfinished);
  }

  const Desired& desired_;
  const State& state_;
  const PlanOptions& options_;
  const Pauses pauses_;
  const std::set<BrokerId> closed_;
  Resumption result_;
};

}  // namespace

Resumption resume_moves(const Desired& desired, const State& state, const PlanOptions& options) {
  return Resumer(desired, state, options).resume();
}

std::optional<int64_t> resumable_at(const State& state, const PlanOptions& options) {
  const ByName<int64_t> alive_until = heartbeats(state);
  std::optional<int64_t> last;
  for (const RecordedMoves& recorded : recorded_moves(state, options.now)) {
    if (recorded.runner_alive && belongs_to_us(*recorded.entry, options) &&
        !is_our_runner(*recorded.entry, options) && options.scope.selects(recorded.topic))
      last = std::max(last.value_or(0), alive_until.at(*recorded.entry->runner));
  }
  return last;
}

std::vector<Warning> others_moves_warnings(const Resumption& resumption,
                                           const PlanOptions& options) {
  // A rebalance can move thousands of topics, so there is one warning for each owner.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> topics;
  for (const auto& [name, others] : resumption.others) {
    if (options.scope.selects(name) && !others.have_ended())
      topics[{others.describe(), others.advice()}].push_back("'" + name + "'");
  }
  std::vector<Warning> warnings;
  warnings.reserve(topics.size());
  for (const auto& [text, names] : topics) {
    warnings.push_back({{},
                        fmt::format("{} {} {}; {}", join_some(names),
                                    names.size() == 1 ? "is" : "are", text.first, text.second)});
  }
  return warnings;
}

}  // namespace topickeeper
