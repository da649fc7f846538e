#include "planner/reassignment/move_planner.h"

#include <algorithm>
#include <deque>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/data_loss.h"
#include "cluster/moves.h"
#include "cluster/store/entries.h"
#include "planner/pauses.h"
#include "planner/placement/relocate.h"

namespace topickeeper {
namespace {

// The partitions that have a replica on one of `brokers`.
std::vector<std::string> partitions_on(const Assignment& assignment,
                                       const std::set<BrokerId>& brokers) {
  std::vector<std::string> partitions;
  for (size_t partition = 0; partition < assignment.size() && !brokers.empty(); ++partition) {
    if (std::ranges::any_of(assignment[partition],
                            [&](BrokerId id) { return brokers.contains(id); })) {
      partitions.push_back(std::to_string(partition));
    }
  }
  return partitions;
}

// One topic on its way through move planning.
struct Candidate {
  const std::string& name;
  const TopicState& topic;
  const TopicSpec* spec = nullptr;
  const ResourceDiff* approved = nullptr;
  const Unfinished* unfinished = nullptr;
  std::optional<PlacementError> obstacle{};  // why it cannot go wherever placement would like

  bool declared_move() const { return approved && approved->topic.moves; }
};

class MovePlanner {
 public:
  MovePlanner(const MoveInputs& inputs, ReplicaPlacer& placer)
      : in_(inputs),
        placer_(placer),
        pauses_(inputs.live, inputs.options),
        drained_(inputs.options.drained()) {}

  PlannedMoves plan() && {
    const bool wanted =
        !drained_.empty() || in_.options.rebalance || !in_.resumption.topics.empty() ||
        std::ranges::any_of(in_.approved,
                            [](const ResourceDiff* diff) { return diff->topic.moves; });
    if (!wanted) return {};
    RelocationRequest request = cluster_wide_request();
    std::vector<Candidate> candidates = all_candidates();
    for (const Candidate& candidate : candidates) request.topics.push_back(resident(candidate));
    std::vector<PlacementResult<Assignment>> targets = relocate(request);
    for (size_t i = 0; i < candidates.size(); ++i) settle(candidates[i], std::move(targets[i]));
    for (const auto& [name, unfinished] : in_.resumption.topics) {
      if (!in_.outlook.topics.contains(name))
        result_.actions[name] = {.topic = name, .resumed = true};
    }
    if (!uncompared_.empty()) {
      result_.warnings.push_back(
          {{},
           fmt::format("the brokers' defaults cannot all be seen, so a destination of {} may keep "
                       "fewer records",
                       join_some(uncompared_))});
    }
    return std::move(result_);
  }

 private:
  void refuse_cluster_wide(std::string_view what, const PlacementError& why) {
    result_.refusals.push_back(
        {{}, why.rule, fmt::format("cannot {}: {}", what, why.message), why.hint});
  }

  RelocationRequest cluster_wide_request() {
    for (const auto& [old_id, new_id] : in_.options.replacements) {
      const auto usable = placer_.check_explicit({{new_id}});
      if (usable) continue;
      refuse_cluster_wide(fmt::format("replace broker {} with {}", old_id, new_id), usable.error());
      drained_.erase(old_id);
    }
    RelocationRequest request{in_.live.brokers, drained_, in_.options.replacements,
                              in_.options.rebalance};
    std::erase_if(request.replacements,
                  [&](const auto& pair) { return !drained_.contains(pair.first); });

    // A balance struck without a broker would be undone when it came back.
    std::set<BrokerId> down;
    for (const auto& [name, topic] : in_.outlook.topics) {
      for (const BrokerId id : in_.live.down_brokers(topic.assignment)) {
        if (!drained_.contains(id)) down.insert(id);
      }
    }
    if (request.rebalance && !down.empty()) {
      request.rebalance = false;
      refuse_cluster_wide("rebalance",
                          {Rule::busy, describe_down_brokers({down.begin(), down.end()}),
                           "run again once it is back, or drain it"});
    }
    return request;
  }

  std::vector<Candidate> all_candidates() const {
    ByName<const ResourceDiff*> approved;
    for (const ResourceDiff* diff : in_.approved) approved.emplace(diff->resource.name, diff);
    std::vector<Candidate> candidates;
    for (const auto& [name, topic] : in_.outlook.topics) {
      Candidate candidate{name, topic, in_.desired.find(name),
                          value_in(approved, name).value_or(nullptr),
                          find_in(in_.resumption.topics, name)};
      candidate.obstacle = obstacle_for(candidate);
      candidates.push_back(std::move(candidate));
    }
    return candidates;
  }

  std::optional<PlacementError> obstacle_for(const Candidate& candidate) const {
    const TopicState& topic = candidate.topic;
    const TopicSpec* spec = candidate.spec;
    const char* later = "run again once that has finished";
    if (topic.unreadable) return {{Rule::unreadable, *topic.unreadable, "repair it"}};
    if (topic.deleting || (candidate.approved && candidate.approved->deletes())) {
      return {{Rule::busy, "it is being deleted", later}};
    }
    if (!in_.options.scope.selects(candidate.name))
      return {{Rule::placement, "--only leaves it out", ""}};
    if (!spec && in_.desired.excluded_by_selector.contains(candidate.name))
      return {
          {Rule::placement, "--selector leaves out its manifest, which pauses or places it", ""}};
    if (pauses_.cover(topic_key(candidate.name), spec))
      return {{Rule::busy, "it is paused", "resume it"}};
    if (!topic.moving.empty()) return {{Rule::busy, "someone else is moving it", later}};
    if (candidate.unfinished && !candidate.unfinished->running.empty()) {
      return {{Rule::busy, "an earlier move of it is being finished", later}};
    }
    if (in_.options.is_internal(candidate.name) && !in_.options.allows(Rule::internal_moves)) {
      return {{Rule::internal_moves, "it is an internal topic",
               "to go ahead, pass --allow internal-moves"}};
    }
    if (spec && spec->assignment) {
      return {{Rule::placement, "its replicaAssignment says so", "name other brokers there"}};
    }
    // Placement would bring it within `brokers`, which is one of the changes being held back.
    if (spec && spec->brokers && !candidate.approved) {
      return {{Rule::placement, "its manifest is refused", "settle that refusal first"}};
    }
    return std::nullopt;
  }

  ExistingTopic resident(const Candidate& candidate) {
    // The store topic may be created by this very plan, and must not upset the balance that it
    // strikes.
    static const Assignment weightless;
    const bool is_store = candidate.name == in_.options.settings.store_topic;
    if (is_store && partitions_on(candidate.topic.assignment, drained_).empty())
      return {.current = &weightless, .pinned = true};

    ExistingTopic resident{.current = &candidate.topic.assignment,
                           .pinned = candidate.obstacle.has_value(),
                           .health = find_in(in_.live.health, candidate.name)};
    if (const auto* sizes = find_in(in_.live.sizes, candidate.name)) {
      std::vector<int64_t>& bytes = bytes_.emplace_back();
      for (int partition = 0; partition < count_of(*sizes); ++partition) {
        bytes.push_back(in_.live.bytes_of(candidate.name, partition).value_or(0));
      }
      bytes.resize(candidate.topic.assignment.size());
      resident.bytes = &bytes;
    }
    // The store topic has up to three replicas, so it must not keep a small cluster from shrinking.
    if (is_store) {
      int fits = count_of(candidate.topic.assignment.front());
      for (; fits > 1; --fits) {
        const auto pool = placer_.eligible(nullptr, fits);
        if (pool || pool.error().rule == Rule::busy) break;
      }
      resident.replication_factor = fits;
    }
    if (!candidate.approved) return resident;
    const TopicSpec& spec = *candidate.spec;
    if (spec.replication_factor) resident.replication_factor = spec.replication_factor->value;
    if (spec.brokers) resident.allowed = &spec.brokers->value;
    return resident;
  }

  PlacementResult<Assignment> declared_target(const Candidate& candidate) const {
    Assignment target = candidate.spec->assignment->value;
    target.resize(candidate.topic.assignment.size());
    Assignment added;
    for (int partition = 0; partition < count_of(target); ++partition) {
      added.push_back(
          Move{partition, candidate.topic.assignment[partition], target[partition]}.added());
    }
    return placer_.check_explicit(added).map([&] { return target; });
  }

  // Why Kafka could not carry out the move now, if it could not.
  std::optional<PlacementError> blocker(const Candidate& candidate, const Move& move) const {
    auto reason = why_not_movable(candidate.name, move, in_.live);
    if (!reason && in_.live.reassignment_requested && !our_request_is_running()) {
      reason = "someone else's reassignment is running, and ZooKeeper takes one at a time";
    }
    if (!reason) return std::nullopt;
    return PlacementError{Rule::busy, *reason, "run again once that has changed"};
  }

  bool our_request_is_running() const {
    return std::ranges::any_of(in_.resumption.topics,
                               [](const auto& entry) { return !entry.second.running.empty(); });
  }

  // The moves from where the replicas are to `target`, less those that are blocked.
  std::vector<Move> startable_moves(Candidate& candidate, const Assignment& target,
                                    std::optional<PlacementError>& blocked) const {
    const TopicState& live = in_.live.topics.at(candidate.name);
    std::vector<Move> moves =
        candidate.unfinished ? candidate.unfinished->running : std::vector<Move>();
    for (int partition = 0; partition < count_of(target); ++partition) {
      Move move{partition, live.assignment[partition], target[partition]};
      if (move.from == move.to || live.moving.contains(partition)) continue;
      if (auto reason = blocker(candidate, move)) {
        if (!blocked) blocked = std::move(reason);
      } else {
        moves.push_back(std::move(move));
      }
    }
    std::ranges::sort(moves, {}, &Move::partition);
    return moves;
  }

  // Moves that are running have to finish whatever the rules say.
  Verdict evaluate_unstarted(const Candidate& candidate, std::vector<Move> moves) {
    const TopicState& live = in_.live.topics.at(candidate.name);
    std::erase_if(moves, [&](const Move& move) { return live.moving.contains(move.partition); });
    if (moves.empty()) return {};
    const TopicSpec undeclared{.name = candidate.name};
    const TopicSpec& spec = candidate.spec ? *candidate.spec : undeclared;
    ResourceDiff diff{topic_key(spec.name), spec.where, spec.presence,
                      spec.config,          spec.allow, {&spec, &candidate.topic}};
    if (candidate.approved) diff.config_changes = candidate.approved->config_changes;
    diff.config_before = live.config;
    diff.config_after = with_changes(live.config, diff.config_changes);

    Verdict verdict = evaluate_moves(diff, moves, in_.rules);
    if (verdict.refusals.empty() &&
        losses_of_moves(moves, {diff.config_after, in_.rules.defaults_after}).unknown)
      uncompared_.push_back(diff.subject());
    return verdict;
  }

  void settle(Candidate& candidate, PlacementResult<Assignment> target) {
    const Assignment& expected = candidate.topic.assignment;
    if (candidate.declared_move() && candidate.spec->assignment)
      target = declared_target(candidate);
    std::optional<PlacementError> blocked;
    if (!target) blocked = target.error();
    const bool relocated = target && !target->empty();
    std::vector<Move> moves;
    if (relocated || candidate.unfinished) {
      moves = startable_moves(candidate, relocated ? *target : expected, blocked);
    }
    // A drain takes what it can, but a manifest's changes to a topic are all or nothing.
    const bool all_blocked = blocked && (candidate.declared_move() || candidate.unfinished);
    Verdict verdict = all_blocked ? Verdict() : evaluate_unstarted(candidate, moves);
    const bool refused = !verdict.refusals.empty();
    if (all_blocked || refused) {
      result_.held_back.insert(candidate.name);
      moves = candidate.unfinished ? candidate.unfinished->running : std::vector<Move>();
    }
    std::ranges::move(verdict.refusals, std::back_inserter(result_.refusals));

    Assignment after = in_.live.topics.at(candidate.name).target_assignment();
    for (const Move& move : moves) after[move.partition] = move.to;
    report(candidate, after, blocked);
    // With moves that have to wait and none running, the record is kept for a later run.
    const Unfinished* unfinished = candidate.unfinished;
    if (moves.empty() && (!unfinished || (blocked && !unfinished->waiting.empty()))) return;
    placer_.remove_load(expected);
    placer_.add_load(after);
    Reassign& action = result_.actions[candidate.name];
    action = {candidate.name, candidate.topic.identity, std::move(moves), unfinished != nullptr};
    if (unfinished) keep_history(*unfinished, blocked.has_value(), action);
    if (refused) return;
    for (DataLoss& loss : verdict.accepted_losses) {
      if (!contains(action.accepted_losses, loss))
        action.accepted_losses.push_back(std::move(loss));
    }
    std::ranges::move(verdict.warnings, std::back_inserter(result_.warnings));
    result_.used_consent[candidate.name] = std::move(verdict.used_consent);
  }

  static void keep_history(const Unfinished& unfinished, bool blocked, Reassign& action) {
    for (const Move& move : unfinished.moved) {
      if (std::ranges::find(action.moves, move.partition, &Move::partition) == action.moves.end()) {
        action.moved.push_back(move);
      }
    }
    if (blocked) action.postponed = unfinished.waiting;
    action.accepted_losses = unfinished.accepted_losses;
  }

  void report(const Candidate& candidate, const Assignment& after,
              const std::optional<PlacementError>& blocked) {
    // Someone else's move may stall or be cancelled, so until it ends the replicas are still there.
    auto left = partitions_on(candidate.topic.moving.empty() ? after : candidate.topic.assignment,
                              drained_);
    if (after.empty() && !drained_.empty()) left = {"(unknown)"};
    const bool vanishes =
        candidate.topic.deleting || (candidate.approved && candidate.approved->deletes());
    const auto& why = blocked ? blocked : candidate.obstacle;
    if (!why || vanishes || !in_.options.scope.selects(candidate.name) ||
        (!blocked && left.empty()))
      return;
    std::string message = fmt::format("'{}' cannot be moved: {}", candidate.name, why->message);
    if (!left.empty()) {
      message = fmt::format("'{}' keeps partition {} on a drained broker: {}", candidate.name,
                            join_some(left, 20), why->message);
    }
    Location where = candidate.spec ? candidate.spec->where : Location();
    if (candidate.approved) where = candidate.approved->topic.where_replicas();
    result_.refusals.push_back({topic_key(candidate.name), why->rule, message, why->hint, where});
  }

  const MoveInputs& in_;
  ReplicaPlacer& placer_;
  Pauses pauses_;
  std::set<BrokerId> drained_;
  std::deque<std::vector<int64_t>> bytes_;  // what residents point at
  std::vector<std::string> uncompared_;     // topics that move where the defaults are unknown
  PlannedMoves result_;
};

}  // namespace

PlannedMoves plan_moves(const MoveInputs& inputs, ReplicaPlacer& placer) {
  return MovePlanner(inputs, placer).plan();
}

std::vector<std::string> movable_topics(const Desired& desired, const State& state,
                                        const PlanOptions& options) {
  const std::set<BrokerId> drained = options.drained();
  const auto recorded = entries_in(state.store_entries, move_entries);
  std::vector<std::string> names;
  for (const auto& [name, topic] : state.topics) {
    const TopicSpec* spec = desired.find(name);
    if (options.rebalance || recorded.contains(name) ||
        !partitions_on(topic.assignment, drained).empty() ||
        (spec && replicas_differ(*spec, topic.assignment))) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace topickeeper
