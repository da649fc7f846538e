#include "planner/reassignment/move_planner.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/moves.h"
#include "cluster/store/recorded_moves.h"
#include "planner/owners.h"
#include "planner/pauses.h"
#include "planner/placement/relocate.h"
#include "planner/reassignment/demotion.h"
#include "planner/reassignment/rebalance_inputs.h"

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

// What move planning knows about one topic.
struct Candidate {
  const std::string& name;
  const TopicState& topic;
  const TopicSpec* spec = nullptr;
  const ResourceDiff* approved = nullptr;
  const UnfinishedMoves* unfinished = nullptr;
  const OthersMoves* others = nullptr;
  std::optional<PlacementError> pinned_because{};  // why placement may not move it

  bool declared_move() const { return approved && approved->topic.moves; }

  // Why some of its partitions cannot be given a new move yet, if so.
  std::optional<PlacementError> why_busy() const {
    if (others && !others->have_ended())
      return {{Rule::busy, "it is " + others->describe(), others->advice()}};
    if (unfinished && !unfinished->running.empty()) {
      return {{Rule::busy, "an earlier move of it is being finished",
               "run again once that has finished"}};
    }
    return std::nullopt;
  }
};

class MovePlanner {
 public:
  MovePlanner(const MoveInputs& inputs, ReplicaPlacer& placer)
      : in_(inputs),
        placer_(placer),
        pauses_(inputs.live, inputs.options),
        drained_(inputs.options.drained()),
        room_(disk_room(inputs.live, inputs.options.settings.max_disk_use)),
        bytes_left_(inputs.options.max_bytes) {
    for (const auto& [name, others] : inputs.resumption.others) {
      for (const Move& move : others.waiting) reserve_room(name, move, inputs.live, room_);
    }
  }

  PlannedMoves plan() && {
    RelocationRequest request = cluster_wide_request();
    const std::vector<Candidate> candidates = all_candidates();
    for (const Candidate& candidate : candidates) {
      request.topics.push_back(to_existing_topic(candidate));
      if (candidate.pinned_because && !in_.options.demoted.empty())
        result_.pinned[candidate.name] = *candidate.pinned_because;
    }
    if (request.rebalance) add_rebalance_inputs(request);
    auto [targets, limits] = relocate(request);
    for (std::string& limit : limits) result_.warnings.push_back({{}, std::move(limit)});
    for (size_t i = 0; i < candidates.size(); ++i) plan_topic(candidates[i], std::move(targets[i]));
    for (const auto& [name, unfinished] : in_.resumption.topics) {
      if (!in_.projected_state.topics.contains(name))
        result_.actions[name] = resumed_action(name, {}, unfinished, in_.options);
    }
    if (!unknown_defaults_.empty()) {
      result_.warnings.push_back(
          {{},
           fmt::format("the brokers' defaults cannot all be seen, so a destination of {} may keep "
                       "fewer records",
                       join_some(unknown_defaults_))});
    }
    if (!in_.live.capabilities.features.has_throttles()) remove_throttles();
    for (const auto& [id, topics] : unknown_racks_) {
      result_.warnings.push_back(
          {{},
           fmt::format("the rack of broker {} is unknown while it is down, so a new replica of {} "
                       "may share that rack",
                       id, join_some(std::vector(topics.begin(), topics.end())))});
    }
    return std::move(result_);
  }

 private:
  void remove_throttles() {
    bool wanted = false;
    for (auto& [name, action] : result_.actions) wanted |= std::exchange(action.throttle, 0) != 0;
    if (!wanted) return;
    result_.warnings.push_back(
        {{}, "the cluster has no replication throttles, so it copies replicas at its own rate"});
  }

  // Notes the replicas that stay on a broker whose rack placement could not take into account.
  void note_unknown_racks(const Candidate& candidate, const std::vector<Move>& moves) {
    const auto has_rack = [](const auto& broker) { return !broker.second.rack.empty(); };
    const bool is_explicit = candidate.spec && candidate.spec->assignment;
    if (is_explicit || std::ranges::none_of(in_.live.brokers, has_rack)) return;
    const TopicState& live = in_.live.topics.at(candidate.name);
    for (const Move& move : moves) {
      if (move.added().empty() || live.moving.contains(move.partition)) continue;
      for (const BrokerId id : in_.live.down_brokers({move.to})) {
        if (!in_.live.down_racks.contains(id))
          unknown_racks_[id].insert("'" + candidate.name + "'");
      }
    }
  }

  void refuse_cluster_wide(std::string_view what, std::string key, const PlacementError& why) {
    result_.refusals.push_back({.rule = why.rule,
                                .message = fmt::format("cannot {}: {}", what, why.message),
                                .hint = why.hint,
                                .key = std::move(key)});
  }

  RelocationRequest cluster_wide_request() {
    for (const auto& [old_id, new_id] : in_.options.replacements) {
      const auto usable = placer_.check_explicit({{new_id}});
      if (usable) continue;
      refuse_cluster_wide(fmt::format("replace broker {} with {}", old_id, new_id),
                          fmt::format("{}={}", old_id, new_id), usable.error());
      drained_.erase(old_id);
    }
    RelocationRequest request{.live = in_.live.brokers,
                              .drained = drained_,
                              .replacements = in_.options.replacements,
                              .rebalance = in_.options.rebalance,
                              .excluded = placer_.excluded(),
                              .cordoned = in_.live.cordoned,
                              .down_racks = in_.live.down_racks,
                              .disk_room = room_,
                              .max_bytes = bytes_left_,
                              .demoted = in_.options.demoted};
    std::erase_if(request.replacements,
                  [&](const auto& pair) { return !drained_.contains(pair.first); });

    if (const auto can = check_can_demote(in_.live); !can && !request.demoted.empty()) {
      request.demoted.clear();
      refuse_cluster_wide("demote", "",
                          {Rule::invalid_config, can.error().message, can.error().hint});
    }

    // A rebalance without a broker that is down would have to be redone when it came back.
    std::set<BrokerId> down;
    for (const auto& [name, topic] : in_.projected_state.topics) {
      for (const BrokerId id : in_.live.down_brokers(topic.assignment)) {
        if (!drained_.contains(id)) down.insert(id);
      }
    }
    if (request.rebalance && !down.empty()) {
      request.rebalance = false;
      refuse_cluster_wide("rebalance", "",
                          {Rule::busy, describe_down_brokers({down.begin(), down.end()}),
                           "run again once it is back, or drain it"});
    }
    return request;
  }

  void add_rebalance_inputs(RelocationRequest& request) {
    auto warnings = set_rebalance_goal(in_.live, in_.options, request);
    if (!warnings) {
      request.rebalance = false;
      return refuse_cluster_wide("rebalance", "", warnings.error());
    }
    for (std::string& warning : *warnings) result_.warnings.push_back({{}, std::move(warning)});
  }

  std::vector<Candidate> all_candidates() const {
    ByName<const ResourceDiff*> approved;
    for (const ResourceDiff* diff : in_.approved) approved.emplace(diff->resource.name, diff);
    std::vector<Candidate> candidates;
    for (const auto& [name, topic] : in_.projected_state.topics) {
      Candidate candidate{name,
                          topic,
                          in_.desired.find(name),
                          value_in(approved, name).value_or(nullptr),
                          find_in(in_.resumption.topics, name),
                          find_in(in_.resumption.others, name)};
      candidate.pinned_because = why_pinned(candidate);
      candidates.push_back(std::move(candidate));
    }
    return candidates;
  }

  std::optional<PlacementError> why_pinned(const Candidate& candidate) const {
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
      return {{Rule::placement, "this run leaves out its manifest, which pauses or places it", ""}};
    if (!spec && has_stopped_owner(candidate.name, in_.desired, in_.live))
      return {{Rule::placement, "its owner's manifests have errors", "correct them"}};
    if (pauses_.is_paused(topic_key(candidate.name), spec))
      return {{Rule::busy, "it is paused", "resume it"}};
    if (!topic.moving.empty()) return {{Rule::busy, "someone else is moving it", later}};
    // A drain does not wait for an earlier move. It takes the partitions that are free.
    if (auto busy = candidate.why_busy(); busy && partitions_on(topic.assignment, drained_).empty())
      return busy;
    if (in_.options.is_internal(candidate.name) && !in_.options.allows(Rule::internal_moves)) {
      return {{Rule::internal_moves, "it is an internal topic",
               "to go ahead, pass --allow internal-moves"}};
    }
    if (spec && spec->assignment) {
      return {{Rule::placement, "its replicaAssignment says so", "name other brokers there"}};
    }
    // Its owner would move it back. A drain cannot leave it, though.
    if (!spec && owner_declares_placement(topic_key(candidate.name), in_.live) &&
        !candidate.unfinished && partitions_on(topic.assignment, drained_).empty())
      return {{Rule::placement, "its owner's manifest places it", "change it there"}};
    // Placement would move it onto its `brokers`, and that change is being held back.
    if (spec && spec->brokers && !candidate.approved) {
      return {{Rule::placement, "its manifest is refused", "settle that refusal first"}};
    }
    return std::nullopt;
  }

  ExistingTopic to_existing_topic(const Candidate& candidate) {
    // This plan may itself create the store topic. Its load is ignored, or the next rebalance would
    // find the cluster uneven again.
    static const Assignment no_replicas;
    const bool is_store = candidate.name == in_.options.settings.store_topic;
    if (is_store && partitions_on(candidate.topic.assignment, drained_).empty())
      return {.current = &no_replicas, .pinned = true};

    ExistingTopic existing{.current = &candidate.topic.assignment,
                           .pinned = candidate.pinned_because.has_value(),
                           .health = find_in(in_.live.health, candidate.name),
                           .traffic = find_in(in_.live.figures.traffic, candidate.name),
                           .name = candidate.name};
    if (const auto* sizes = find_in(in_.live.sizes, candidate.name)) {
      std::vector<int64_t>& bytes = bytes_.emplace_back();
      for (int partition = 0; partition < count_of(*sizes); ++partition) {
        bytes.push_back(in_.live.bytes_of(candidate.name, partition).value_or(0));
      }
      bytes.resize(candidate.topic.assignment.size());
      existing.bytes = &bytes;
    }
    // The store topic gives up replicas if it must, so that a small cluster can still shrink.
    if (is_store) {
      int factor = count_of(candidate.topic.assignment.front());
      for (; factor > 1; --factor) {
        const auto pool = placer_.eligible(nullptr, factor, candidate.topic.assignment.front());
        if (pool || pool.error().rule == Rule::busy) break;
      }
      existing.replication_factor = factor;
    }
    if (!candidate.approved) return existing;
    const TopicSpec& spec = *candidate.spec;
    // A change that waits for a running move has not passed the rules, so a drain must not make it.
    if (spec.replication_factor && candidate.declared_move())
      existing.replication_factor = spec.replication_factor->value;
    if (spec.brokers) existing.allowed = &spec.brokers->value;
    return existing;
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
  std::optional<PlacementError> why_blocked(const Candidate& candidate, const Move& move) const {
    auto reason = why_not_movable(candidate.name, move, in_.live);
    if (!reason && in_.live.reassignment_requested && !recorded_request_is_running()) {
      reason = "someone else's reassignment is running, and ZooKeeper takes one at a time";
    }
    if (!reason) return std::nullopt;
    return PlacementError{Rule::busy, *reason, "run again once that has changed"};
  }

  // Takes the move's copies from `left`, or says why --max-bytes does not allow them.
  std::optional<PlacementError> spend_bytes(const std::string& topic, const Move& move,
                                            std::optional<int64_t>& left) const {
    if (!left || move.added().empty()) return std::nullopt;
    const auto bytes = in_.live.bytes_of(topic, move.partition);
    if (!bytes) {
      return {{Rule::placement, fmt::format("the size of partition {} is unknown", move.partition),
               "leave out --max-bytes"}};
    }
    if (*bytes * count_of(move.added()) > *left) {
      return {{Rule::placement,
               fmt::format("the plan would copy more than {}", rough_size(*in_.options.max_bytes)),
               "run again after this plan, or raise --max-bytes"}};
    }
    *left -= *bytes * count_of(move.added());
    return std::nullopt;
  }

  // If so, the runner waits for its turn.
  bool recorded_request_is_running() const {
    const auto runs = [](const auto& entry) { return !entry.second.running.empty(); };
    return std::ranges::any_of(in_.resumption.topics, runs) ||
           std::ranges::any_of(in_.resumption.others, runs);
  }

  // The moves that bring the topic to `target`, without the blocked ones. Sets `blocked` to the
  // first reason, unless it is already set.
  std::vector<Move> startable_moves(const Candidate& candidate, const Assignment& target,
                                    std::optional<PlacementError>& blocked) const {
    const TopicState& live = in_.live.topics.at(candidate.name);
    std::vector<Move> moves =
        candidate.unfinished ? candidate.unfinished->running : std::vector<Move>();
    std::optional<int64_t> bytes_left = bytes_left_;
    for (int partition = 0; partition < count_of(target); ++partition) {
      Move move{partition, live.assignment[partition], target[partition]};
      if (move.from == move.to || live.moving.contains(partition) ||
          (candidate.others && candidate.others->includes(partition)))
        continue;
      auto reason = why_blocked(candidate, move);
      if (!reason) reason = spend_bytes(candidate.name, move, bytes_left);
      if (reason) {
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

    Verdict verdict = evaluate_moves(diff, moves, in_.rules, room_);
    if (verdict.refusals.empty() && verdict.destination_defaults_unknown)
      unknown_defaults_.push_back(diff.subject());
    return verdict;
  }

  void plan_topic(const Candidate& candidate, PlacementResult<Assignment> target) {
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
    // A drain moves whatever it can, but a manifest's changes to a topic are all or nothing.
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
    // If moves are blocked and none is running, the store entry is kept for a later run.
    const UnfinishedMoves* unfinished = candidate.unfinished;
    if (moves.empty() && (!unfinished || (blocked && !unfinished->waiting.empty()))) return;
    note_unknown_racks(candidate, moves);
    reserve_copies(candidate.name, moves);
    placer_.remove_load(expected);
    placer_.add_load(after);
    Reassign& action = result_.actions[candidate.name];
    action = new_action(candidate, std::move(moves));
    if (unfinished && blocked) action.postponed = unfinished->waiting;
    if (refused) return;
    record_waivers(verdict.warnings, action);
    for (DataLoss& loss : verdict.accepted_losses) {
      if (!contains(action.accepted_losses, loss))
        action.accepted_losses.push_back(std::move(loss));
    }
    std::ranges::move(verdict.warnings, std::back_inserter(result_.warnings));
    result_.used_waivers[candidate.name] = std::move(verdict.used_waivers);
  }

  void reserve_copies(const std::string& topic, const std::vector<Move>& moves) {
    for (const Move& move : moves) {
      if (in_.live.topics.at(topic).moving.contains(move.partition)) continue;
      reserve_room(topic, move, in_.live, room_);
      spend_bytes(topic, move, bytes_left_);
    }
  }

  Reassign new_action(const Candidate& candidate, std::vector<Move> moves) const {
    Reassign action = resumed_action(
        candidate.name, candidate.topic.identity,
        candidate.unfinished ? *candidate.unfinished : UnfinishedMoves(), in_.options);
    if (!candidate.unfinished) {
      action.resumed = false;
      action.previous.reset();
      while (candidate.others && candidate.others->slots.contains(action.slot)) ++action.slot;
    }
    if (candidate.spec && !candidate.spec->owner.empty()) action.owner = candidate.spec->owner;
    action.moves = std::move(moves);
    // The new entry is ours, and a later run could start any move that it holds.
    if (candidate.unfinished && candidate.unfinished->of_another_owner && !action.moves.empty())
      action.moved.clear();
    std::erase_if(action.moved, [&](const Move& move) {
      return std::ranges::count(action.moves, move.partition, &Move::partition) > 0;
    });
    for (const Move& move : action.moves) {
      // The rules have passed it, or it is the store topic, which may shrink with the cluster.
      if (move.to.size() < move.from.size())
        action.allowed.emplace(to_string(Rule::reduce_replication));
      for (const BrokerId id : move.from) {
        if (drained_.contains(id) && !contains(move.to, id)) action.drained.insert(id);
      }
    }
    return action;
  }

  void report(const Candidate& candidate, Assignment after,
              const std::optional<PlacementError>& blocked) {
    // Someone else's move may stall or be cancelled, so count the replicas where they are now.
    if (!candidate.topic.moving.empty()) after = candidate.topic.assignment;
    for (int partition = 0; candidate.others && partition < count_of(after); ++partition) {
      if (candidate.others->includes(partition))
        after[partition] = in_.live.topics.at(candidate.name).assignment[partition];
    }
    auto on_drained = partitions_on(after, drained_);
    if (after.empty() && !drained_.empty()) on_drained = {"(unknown)"};
    const bool is_deleted =
        candidate.topic.deleting || (candidate.approved && candidate.approved->deletes());
    auto why = blocked ? blocked : candidate.pinned_because;
    if (!why) why = candidate.why_busy();
    if (!why || is_deleted || !in_.options.scope.selects(candidate.name) ||
        (!blocked && on_drained.empty()))
      return;
    std::string message = fmt::format("'{}' cannot be moved: {}", candidate.name, why->message);
    if (!on_drained.empty()) {
      message = fmt::format("'{}' keeps partition {} on a drained broker: {}", candidate.name,
                            join_some(on_drained, 20), why->message);
    }
    Location where = candidate.spec ? candidate.spec->where : Location();
    if (candidate.approved) where = candidate.approved->topic.where_replicas();
    result_.refusals.push_back(
        {topic_key(candidate.name), why->rule, message, why->hint, where, join(on_drained, ",")});
  }

  const MoveInputs& in_;
  ReplicaPlacer& placer_;
  Pauses pauses_;
  std::set<BrokerId> drained_;
  DiskRoom room_;
  std::optional<int64_t> bytes_left_;
  std::deque<std::vector<int64_t>> bytes_;     // what `ExistingTopic::bytes` points to
  std::vector<std::string> unknown_defaults_;  // topics that move to brokers with unknown defaults
  std::map<BrokerId, std::set<std::string>> unknown_racks_;  // with the topics concerned
  PlannedMoves result_;
};

}  // namespace

bool may_move(const MoveInputs& inputs) {
  // A scope of changes has no topic on a drained broker.
  return (inputs.options.moves_any_topic() && !inputs.options.scope.changed) ||
         !inputs.resumption.topics.empty() ||
         std::ranges::any_of(inputs.approved,
                             [](const ResourceDiff* diff) { return diff->topic.moves; });
}

PlannedMoves plan_moves(const MoveInputs& inputs, ReplicaPlacer& placer) {
  return MovePlanner(inputs, placer).plan();
}

Reassign resumed_action(const std::string& topic, const TopicIdentity& identity,
                        const UnfinishedMoves& unfinished, const PlanOptions& options) {
  return {.topic = topic,
          .identity = identity,
          .moves = unfinished.running,
          .resumed = true,
          .moved = unfinished.moved,
          .cancelled = unfinished.cancelled,
          .accepted_losses = unfinished.accepted_losses,
          .slot = unfinished.slot,
          .previous = unfinished.stored,
          .owner = options.settings.run_owner(),
          .throttle = unfinished.throttle.value_or(options.settings.throttle),
          .allowed = unfinished.allowed,
          .drained = unfinished.drained};
}

void record_waivers(const std::vector<Warning>& warnings, Reassign& action) {
  for (const Warning& warning : warnings) {
    if (warning.allowed) action.allowed.emplace(to_string(*warning.allowed));
  }
}

std::vector<std::string> movable_topics(const Desired& desired, const State& state,
                                        const PlanOptions& options) {
  const std::set<BrokerId> drained = options.drained();
  std::set<std::string, std::less<>> recorded;
  for (const auto& [item, data] : entries_in(state.store_entries, move_entries))
    recorded.emplace(topic_of_move_item(item));
  std::vector<std::string> names;
  for (const auto* live : options.scope.changed_topics_in(state)) {
    const auto& [name, topic] = *live;
    const TopicSpec* spec = desired.find(name);
    if (options.rebalance || recorded.contains(name) ||
        !partitions_on(topic.assignment, drained).empty() ||
        !partitions_on(topic.assignment, options.demoted).empty() ||
        (spec && replicas_differ(*spec, topic.assignment))) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace topickeeper
