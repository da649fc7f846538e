#include "base/text.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/scenario.h"

// The invariants about who may move what, and how fast.
namespace topickeeper::testing {
namespace {

const std::string leader_list = "leader.replication.throttled.replicas";
const std::string follower_list = "follower.replication.throttled.replicas";
const std::array<std::string, 2> rate_keys = {"leader.replication.throttled.rate",
                                              "follower.replication.throttled.rate"};

bool is_faster(int64_t first, int64_t second) {
  return second != 0 && (first == 0 || first > second);
}

int64_t rate_in(const ConfigMap& config, const std::string& key) {
  return std::stoll(value_in(config, key).value_or("0"));
}

// The brokers that send or receive a copy.
Replicas brokers_of(const Move& move) {
  return move.added().empty() ? Replicas() : brokers_in({move.from, move.to});
}

bool is_listed(const Move& move, const ConfigMap& config, const std::string& key) {
  const std::string list = "," + value_in(config, key).value_or("") + ",";
  return std::ranges::all_of(key == leader_list ? move.from : move.added(), [&](BrokerId id) {
    return list.find(fmt::format(",{}:{},", move.partition, id)) != std::string::npos;
  });
}

const TopicState* find_topic(const Simulation& sim, const std::string& name,
                             const TopicIdentity& identity) {
  const TopicState* topic = find_in(sim.cluster.state.topics, name);
  return topic && topic->identity == identity && !topic->deleting ? topic : nullptr;
}

// Calls `use` for each move that topickeeper started and that is still running.
template <typename Use>
void for_each_running(Simulation& sim, Use use) {
  for (auto& [partition, started] : sim.moves.started) {
    const TopicState* topic = find_topic(sim, partition.first, started.identity);
    if (started.entry && topic && value_in(topic->moving, partition.second) == started.move.to)
      use(partition.first, started);
  }
}

// The throttle that lets the move run faster than its entry says, if there is one.
std::optional<std::string> missing_throttle(Simulation& sim, const WrittenEntry& written,
                                            const Move& move) {
  const int64_t rate = written.entry.throttle;
  if (rate == 0 || move.added().empty()) return std::nullopt;
  const auto is_overridden = [&](const ResourceKey& resource) {
    if (sim.throttle_history(resource)->foreign_change < written.claimed - sim.lag()) return false;
    ++sim.coverage.limits["a rival changed a throttle that a move relied on"];
    return true;
  };
  for (const std::string& key : {leader_list, follower_list}) {
    if (!is_listed(move, sim.cluster.state.topics.at(written.topic).config, key) &&
        !is_overridden(topic_key(written.topic)))
      return fmt::format("{} lacks partition {}", key, move.partition);
  }
  for (const BrokerId id : brokers_of(move)) {
    if (!sim.cluster.state.brokers.contains(id)) continue;
    for (const std::string& key : rate_keys) {
      const int64_t set = rate_in(sim.cluster.broker_configs.at(std::to_string(id)), key);
      if (!is_faster(set, rate) || is_overridden(broker_key(id))) continue;
      if (sim.moves.broker_returned[id] < written.claimed)
        return fmt::format("broker {} has {}={}, not {}", id, key, set, rate);
      ++sim.coverage.limits["a broker came back after the rates were set"];
    }
  }
  return std::nullopt;
}

class MoveChecker {
 public:
  MoveChecker(Simulation& sim, const ProcessInfo& process, const Write& write)
      : sim_(sim), process_(process), settings_(process.revision->settings), write_(write) {}

  void operator()(const Reassign& reassign) {
    for (const Move& move : reassign.moves) check_start(reassign, move);
  }

  void operator()(const AlterConfig& alter) {
    if (!is_throttle_key(alter.changes.front().key)) return;
    for_each_running(sim_, [&](const std::string& topic, const StartedMove& started) {
      if (started.highest_rate == 0 || !loosens(alter, topic, started)) return;
      if (was_planned_before_return(alter)) {
        ++sim_.coverage.limits["a broker came back, and got a rate that was planned before"];
        return;
      }
      fail_because(invariant::rate_holds,
                   fmt::format("{}-{} is moving at {}", topic, started.move.partition,
                               started.highest_rate));
    });
  }

  // If the process died now, the next one would restart any move that is still recorded.
  void operator()(const CancelMoves& cancel) {
    for_each_running(sim_, [&](const std::string& topic, const StartedMove& started) {
      if (topic != cancel.topic || !contains(cancel.partitions, started.move.partition) ||
          contains(sim_.moves.entries.at(*started.entry).entry.cancelled, started.move))
        return;
      const bool looks_alike = std::ranges::any_of(cancel.recorded, [&](const Move& meant) {
        return meant.partition == started.move.partition && meant.from != started.move.from &&
               std::ranges::is_permutation(meant.to, started.move.to);
      });
      if (!looks_alike &&
          started.at < (cancel.only_while ? sim_.now - sim_.lag() : process_.started))
        fail_because(invariant::cancel_holds, "that move is still recorded");
      ++sim_.coverage.limits["a cancel hit the move that followed the one it was meant for"];
    });
  }

  void operator()(const PutStoreEntry& put) {
    const std::string& name = put.resource.name;
    if (name.starts_with(move_entries)) return check_entry(name, put.to);
    if (name.starts_with(throttle_entries)) sim_.moves.throttle_entry_written[name] = sim_.now;
    if (!name.starts_with(heartbeat_entries)) return;
    const std::string runner = name.substr(heartbeat_entries.size());
    if (!has_heartbeat(runner)) {
      sim_.moves.alive_from[runner] = sim_.sequence;
      sim_.coverage.situations["runner back after a lapse"] += put.from && put.to;
    } else if (runner != process_.runner_id()) {
      fail_because(invariant::owner_holds, "that runner is alive");
    }
  }

  void operator()(const auto& /*other*/) {}

 private:
  [[noreturn]] void fail_because(std::string_view invariant, std::string_view why) const {
    fail_invariant(invariant, "process {} went on to {}, but {}", process_.id, describe(write_),
                   why);
  }

  bool has_heartbeat(const std::string& runner) const {
    const auto stored =
        value_in(sim_.cluster.state.store_entries, heartbeat_entry_key(runner).name);
    return stored && sim_.wall_clock() < decode_heartbeat_entry(*stored)->until;
  }

  // A run leaves out a broker that is down, so it does not stop another run's write to it.
  bool was_planned_before_return(const AlterConfig& alter) const {
    const auto planned =
        value_in(sim_.moves.throttle_entry_written, throttle_entry_key(alter.resource).name);
    return std::ranges::any_of(sim_.moves.broker_returned, [&](const auto& returned) {
      return alter.resource == broker_key(returned.first) && planned && *planned < returned.second;
    });
  }

  bool loosens(const AlterConfig& alter, const std::string& topic,
               const StartedMove& started) const {
    const Move& move = started.move;
    if (alter.resource == topic_key(topic) && !move.added().empty()) {
      const ConfigMap& before = sim_.cluster.state.topics.at(topic).config;
      const ConfigMap after = with_changes(before, alter.changes);
      return std::ranges::any_of(std::array{leader_list, follower_list}, [&](const auto& key) {
        return is_listed(move, before, key) && !is_listed(move, after, key);
      });
    }
    // A broker that is down copies nothing, and gets its rate when it comes back.
    const auto is_altered = [&](BrokerId id) {
      return alter.resource == broker_key(id) && sim_.cluster.state.brokers.contains(id);
    };
    if (std::ranges::none_of(brokers_of(move), is_altered)) return false;
    const ConfigMap& before = sim_.cluster.broker_configs.at(alter.resource.name);
    const ConfigMap after = with_changes(before, alter.changes);
    return std::ranges::any_of(rate_keys, [&](const std::string& key) {
      return is_faster(rate_in(after, key), rate_in(before, key)) &&
             is_faster(rate_in(after, key), started.highest_rate);
    });
  }

  void check_start(const Reassign& reassign, const Move& move) {
    const TopicState& topic = sim_.cluster.state.topics.at(reassign.topic);
    const TopicIdentity& identity = topic.identity;
    StartedMove started{move, identity, sim_.now};
    if (move.partition < count_of(topic.assignment))
      started.began_on = topic.assignment[move.partition];
    for (const auto& [name, written] : sim_.moves.entries) {
      const MoveEntry& entry = written.entry;
      if (written.topic != reassign.topic || entry.runner != process_.runner_id() ||
          !contains(entry.moves, move) || !reassign.only_while ||
          reassign.only_while->store_entry.name != name)
        continue;
      // A write that hits a namesake is counted as a blind overwrite.
      if (identity == entry.identity) {
        if (const auto missing = missing_throttle(sim_, written, move))
          fail_because(invariant::rate_holds, *missing);
        started.entry = name;
        started.highest_rate = entry.throttle;
      }
      sim_.moves.started[{reassign.topic, move.partition}] = started;
      return;
    }
    const bool only_reorders = std::ranges::is_permutation(move.from, move.to);
    if (!only_reorders ||
        !sim_.moves.cancelled_from.contains({reassign.topic, move.partition, move.to}))
      fail_because(invariant::owner_holds, "that move is in none of its entries");
    ++sim_.coverage.situations["order restored after a cancel"];
  }

  void check_entry(const std::string& name, const std::optional<std::string>& value) {
    const size_t separator = name.find('+');
    const std::optional<WrittenEntry> before = value_in(sim_.moves.entries, name);
    WrittenEntry after = before.value_or(WrittenEntry());
    after.topic = name.substr(0, separator).substr(move_entries.size());
    after.entry = value ? *decode_move_entry(*value) : MoveEntry();
    after.sequence = sim_.sequence;
    sim_.coverage.situations["second entry of a topic"] +=
        !before && separator != std::string::npos;

    if (before && !process_.edits_entries()) check_takeover(*before);
    if (value && process_.edits_entries()) check_edit(before, after);
    if (value && !process_.edits_entries()) check_claim(before, after);
    check_running_moves(name, after.entry);
    if (before) check_ended_cancels(*before, after.entry);
    for (const Move& move : after.entry.cancelled)
      sim_.moves.cancelled_from.insert({after.topic, move.partition, move.from});
    sim_.moves.entries.erase(name);
    if (value) sim_.moves.entries[name] = std::move(after);
  }

  void check_takeover(const WrittenEntry& before) {
    const std::string& runner = *before.entry.runner;
    if (runner == process_.runner_id()) return;
    // A runner that comes back after a lapse has to write its entry again in order to keep it.
    if (has_heartbeat(runner) && sim_.moves.alive_from.at(runner) <= before.sequence)
      fail_because(invariant::owner_holds, "its runner is alive");
    if (before.entry.owner == settings_.owner) return;
    if (process_.command == Command::resume) {
      ++sim_.coverage.situations["resumed by another owner"];
      return;
    }
    for (const Move& move : before.entry.moves) {
      const auto is_waiting = [&](const ResourceVersion& version) {
        const auto& topic = version.state;
        return topic && topic->identity == before.entry.identity && !topic->deleting &&
               move.partition < count_of(topic->assignment) &&
               topic->assignment[move.partition] == move.from &&
               !topic->moving.contains(move.partition);
      };
      if (std::ranges::all_of(
              sim_.history.from(topic_key(before.topic), before.claimed - sim_.lag()), is_waiting))
        fail_because(invariant::owner_holds, "another owner has yet to make those moves");
    }
  }

  // An operator's cancel or change of rate leaves the entry with its owner and its runner.
  void check_edit(const std::optional<WrittenEntry>& before, WrittenEntry& after) const {
    if (!before || before->entry.owner != after.entry.owner ||
        before->entry.runner != after.entry.runner)
      fail_because(invariant::owner_holds, "an operator may only edit it");
    for (const Move& move : after.entry.moves) {
      if (!is_carried_over(*before, move))
        fail_because(invariant::cancel_holds, "it adds a move that is not running");
    }
    if (after.entry.throttle == before->entry.throttle) return;
    if (!process_.gives_rate || after.entry.throttle != settings_.throttle)
      fail_because(invariant::rate_holds, "nobody gave that rate");
    after.rate_from = process_.id;
  }

  void check_claim(const std::optional<WrittenEntry>& before, WrittenEntry& after) const {
    const MoveEntry& entry = after.entry;
    if (entry.owner != settings_.owner || entry.runner != process_.runner_id())
      fail_because(invariant::owner_holds, "the entry does not name it");
    const bool inherits =
        before && (before->entry.owner == settings_.owner || process_.command == Command::resume);
    for (const Move& move : entry.moves) {
      if ((inherits && is_carried_over(*before, move)) || is_asked_for(after.topic, move)) continue;
      const bool was_cancelled = before && contains(before->entry.cancelled, move);
      fail_because(was_cancelled ? invariant::cancel_holds : invariant::owner_holds,
                   fmt::format("its owner did not ask to move partition {}", move.partition));
    }
    const bool keeps_rate = inherits && entry.throttle == before->entry.throttle;
    if (!keeps_rate && entry.throttle != settings_.throttle)
      fail_because(invariant::rate_holds, "its owner did not give that rate");
    if (!keeps_rate) after.rate_from = process_.id;
    after.claimed = sim_.now;
    after.may_reduce =
        settings_.allow.contains(Rule::reduce_replication) || (inherits && before->may_reduce);
  }

  // ZooKeeper cannot cancel a move that has started, so that one goes on.
  bool is_carried_over(const WrittenEntry& before, const Move& move) const {
    if (contains(before.entry.moves, move)) return true;
    const auto has_moved = [&](const ResourceVersion& version) {
      return version.state && version.state->moving.contains(move.partition);
    };
    return !sim_.is_admin() && contains(before.entry.cancelled, move) &&
           std::ranges::any_of(sim_.history.from(topic_key(before.topic), before.claimed),
                               has_moved);
  }

  bool is_asked_for(const std::string& topic, const Move& move) const {
    const auto is_drained = [&](BrokerId id) {
      return settings_.drain.contains(id) && !contains(move.to, id);
    };
    if (std::ranges::any_of(move.from, is_drained)) return true;
    const TopicSpec* spec = process_.revision->desired.find(topic);
    if (!spec || spec->presence != Presence::present || !spec->replication_factor) return false;
    if (!spec->assignment) return count_of(move.to) == spec->replication_factor->value;
    const Assignment& declared = spec->assignment->value;
    return move.partition < count_of(declared) && declared[move.partition] == move.to;
  }

  void check_running_moves(const std::string& name, const MoveEntry& after) {
    const WrittenEntry* before = find_in(sim_.moves.entries, name);
    for_each_running(sim_, [&](const std::string& /*topic*/, StartedMove& started) {
      if (started.entry != name) return;
      if (!contains(after.moves, started.move) && !contains(after.cancelled, started.move))
        fail_because(invariant::rate_holds, "that leaves a running move unrecorded");
      if (after.owner != before->entry.owner && process_.command != Command::resume)
        fail_because(invariant::owner_holds, "another owner's move is running");
      if (after.throttle != before->entry.throttle && !process_.gives_rate)
        fail_because(invariant::rate_holds, "that changes the rate of a running move");
      if (is_faster(after.throttle, started.highest_rate)) started.highest_rate = after.throttle;
    });
  }

  // The runner may have seen the defaults as they were at any time `since`.
  bool may_keep_less(const TopicState& topic, BrokerId broker, BrokerId than, Instant since) const {
    return sim_.retention(topic.config, broker) < sim_.retention(topic.config, than) ||
           sim_.last_foreign_change >= since - sim_.lag();
  }

  void check_ended_cancels(const WrittenEntry& before, const MoveEntry& after) {
    const TopicState* topic = find_topic(sim_, before.topic, before.entry.identity);
    for (const Move& move : before.entry.cancelled) {
      const StartedMove* started =
          find_in(sim_.moves.started, std::pair(before.topic, move.partition));
      if (!topic || contains(after.cancelled, move) || !started || !started->entry ||
          started->move != move || started->identity != topic->identity)
        continue;
      const Replicas& replicas = topic->assignment[move.partition];
      const bool is_moving = topic->moving.contains(move.partition);
      const auto began_there = [&](const Move& one) {
        return one.partition == move.partition && one.from == replicas;
      };
      if (!is_moving && std::ranges::any_of(before.entry.cancelled, began_there)) continue;
      // A start that replaced a change which no read had shown is counted as a blind overwrite.
      if (!is_moving && replicas == started->began_on) continue;
      if (!is_moving && std::ranges::is_permutation(replicas, move.from) &&
          may_keep_less(*topic, move.from.front(), replicas.front(), before.claimed)) {
        ++sim_.coverage.limits["a cancel left the leader that keeps more records"];
        continue;
      }
      if (is_moving ? sim_.is_admin() : replicas != move.to && sim_.is_admin())
        fail_because(invariant::cancel_holds,
                     fmt::format("partition {} is on {}, not {}", move.partition,
                                 to_string(replicas), to_string(move.from)));
      ++sim_.coverage.limits["a cancel came too late for Kafka to take the move back"];
    }
  }

  Simulation& sim_;
  const ProcessInfo& process_;
  const Settings& settings_;
  const Write& write_;
};

}  // namespace

void check_move_write(Simulation& sim, const ProcessInfo& process, const Write& write) {
  std::visit(MoveChecker(sim, process, write), write);
}

void check_new_rate(Simulation& sim, const ProcessInfo& process, const Reassign& follow_up) {
  const std::string name = move_entry_key(follow_up.topic, follow_up.slot).name;
  const WrittenEntry* written = find_in(sim.moves.entries, name);
  if (!written || written->rate_from != process.id) return;
  for_each_running(sim, [&](const std::string& /*topic*/, StartedMove& started) {
    if (started.entry != name || !contains(written->entry.moves, started.move)) return;
    WrittenEntry since_command = *written;
    since_command.claimed = std::min(written->claimed, process.started);
    if (const auto missing = missing_throttle(sim, since_command, started.move))
      fail_invariant(invariant::no_false_success, "process {} changed a rate, but {}", process.id,
                     *missing);
    started.highest_rate = written->entry.throttle;
    ++sim.coverage.situations["new rate for a running move"];
  });
}

}  // namespace topickeeper::testing
