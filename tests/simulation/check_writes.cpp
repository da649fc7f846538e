#include <limits>

#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/scenario.h"

namespace topickeeper::testing {
namespace {

class WriteChecker {
 public:
  WriteChecker(Simulation& sim, const ProcessInfo& process, const Write& write)
      : sim_(sim), process_(process), write_(write), resource_(resource_of(write)) {}

  void check() {
    if (resource_.kind == ResourceKind::topic && resource_.name.starts_with("__"))
      fail_because(invariant::internal_untouched, "it is an internal topic");
    require_no_pause();
    std::visit([this](const auto& held) { this->check(held); }, write_);
  }

 private:
  [[noreturn]] void fail_because(std::string_view invariant, std::string_view why) const {
    fail_invariant(invariant, "process {} went on to {}, but {}", process_.id, describe(write_),
                   why);
  }

  bool allows(Rule rule) const { return process_.revision->settings.allow.contains(rule); }

  // `holds` must be true of the resource now. The Admin API has no conditional writes, so there it
  // is enough that a stale read could still have shown it to be true.
  template <typename Predicate>
  void require(std::string_view invariant, std::string_view otherwise, Predicate holds) {
    const auto recent = sim_.history.from(resource_, sim_.now - sim_.lag());
    const auto held = [&](const ResourceVersion& version) {
      return version.state && holds(*version.state);
    };
    if (held(recent.back())) return;
    if (!sim_.is_admin() || std::ranges::none_of(recent, held)) fail_because(invariant, otherwise);
    ++sim_.coverage.limits["Admin API: wrote over a change that no read showed yet"];
  }

  void require_identity(const TopicIdentity& identity) {
    require(invariant::no_blind_overwrite, "that is a namesake of the topic that it read",
            [&](const TopicState& topic) { return topic.identity == identity; });
  }

  void require_no_other_owner() const {
    const std::string& other =
        process_.revision->settings.owner == our_owner ? second_owner : our_owner;
    if (is_recorded_for(sim_, resource_, other))
      fail_because(invariant::no_blind_overwrite, "it has another owner");
  }

  // The process must have seen any pause that was set before it started.
  void require_no_pause() const {
    if (resource_.kind == ResourceKind::store_entry ||
        std::holds_alternative<CancelMoves>(write_) || std::holds_alternative<ElectLeaders>(write_))
      return;
    const auto* alter = std::get_if<AlterConfig>(&write_);
    if (alter && is_throttle_key(alter->changes.front().key)) return;
    for (const auto& [glob, span] : sim_.pauses) {
      const bool covers =
          glob == "*" || (resource_.kind == ResourceKind::topic && glob == resource_.name);
      // `reassign --cancel` and `--throttle` ignore pauses.
      if (covers && span.first < process_.started && sim_.now < span.second &&
          !process_.edits_entries())
        fail_because(invariant::pause_holds, "it is paused");
    }
  }

  void require_unwanted(bool was_claimed) const {
    const Settings& settings = process_.revision->settings;
    const auto declared = process_.revision->desired.presence_of(resource_);
    if (declared ? declared != Presence::absent : !(settings.prune && was_claimed))
      fail_because(invariant::no_loss, "it is neither declared absent nor ours to prune");
    if (!process_.unwanted_since) return;
    const Instant since = value_in(*process_.unwanted_since, resource_).value_or(process_.started);
    if (sim_.now < since + settings.delete_after)
      fail_because(invariant::delete_waits, "its wait is not over");
  }

  // Whether there is `--allow`, or a waiver in the manifest that has not been spent.
  bool waives_data_loss() {
    if (allows(Rule::data_loss)) return true;
    const Desired& desired = process_.revision->desired;
    const TopicSpec* topic =
        resource_.kind == ResourceKind::topic ? desired.find(resource_.name) : nullptr;
    const EntitySpec* entity = desired.find(resource_);
    const bool has_waiver = (topic && !topic->allow.empty()) || (entity && !entity->allow.empty());
    sim_.coverage.situations["consent on an entry"] += has_waiver;
    return has_waiver && !sim_.spent_waivers.contains(resource_);
  }

  // No back end can make a write conditional on another resource's config, so this race remains.
  bool lost_race() {
    if (sim_.concurrent_write_sequence <= process_.step_sequence) return false;
    ++sim_.coverage.limits["a rival acted between the last look at the defaults and the write"];
    return true;
  }

  void check_retention(const AlterConfig& alter, const ConfigChange& change) {
    const auto keeps_as_long = [&](const TopicState& topic) {
      return !shortens_retention(sim_, topic, with_changes(topic.config, alter.changes));
    };
    if (keeps_as_long(sim_.cluster.state.topics.at(resource_.name)) || waives_data_loss()) return;
    if ((change.from && change.to) || !lost_race())
      require(invariant::no_loss, "that shortens retention", keeps_as_long);
  }

  void check_default(const AlterConfig& alter) {
    const auto keeps_as_long = [&](const TopicState& read) {
      return !lowers_default(sim_, resource_, read.config,
                             with_changes(read.config, alter.changes));
    };
    if (keeps_as_long({.config = sim_.cluster.broker_configs.at(resource_.name)})) return;
    if (!waives_data_loss() && !lost_race())
      require(invariant::no_loss, "that shortens the default retention", keeps_as_long);
    // The waiver does not cover a topic that is still waiting for its own retention.
    for (const std::string& name : process_.awaiting_override) {
      const auto overrides = [](const ResourceVersion& version) {
        return version.state && version.state->config.contains("retention.ms");
      };
      if (std::ranges::none_of(sim_.history.from(topic_key(name), process_.started - sim_.lag()),
                               overrides) &&
          !lost_race())
        require(invariant::no_loss, name + " has yet to get its own retention", keeps_as_long);
      ++sim_.coverage.situations["override before a lower default"];
    }
  }

  const WrittenEntry* entry_of(const Move& move) const {
    for (const auto& [name, written] : sim_.moves.entries) {
      if (written.topic == resource_.name && written.entry.runner == process_.runner_id() &&
          contains(written.entry.moves, move))
        return &written;
    }
    return nullptr;
  }

  void check_destinations(const Move& move) {
    const auto keeps_as_long = [&](const TopicState& topic) {
      const auto shortest = [&](const Replicas& replicas) {
        int64_t least = std::numeric_limits<int64_t>::max();
        for (const BrokerId id : replicas)
          least = std::min(least, sim_.retention(topic.config, id));
        return least;
      };
      return shortest(move.to) >= shortest(move.from);
    };
    if (keeps_as_long(sim_.cluster.state.topics.at(resource_.name))) return;
    // A move's store entry keeps the losses that the run which began it accepted.
    const WrittenEntry* written = entry_of(move);
    const bool recorded = written && !written->entry.accepted_losses.empty();
    if (waives_data_loss() || (recorded && sim_.waived_moves.contains(resource_.name)) ||
        lost_race())
      return;
    if (process_.lacked_defaults ||
        !sim_.cluster.state.down_brokers({move.from, move.to}).empty()) {
      ++sim_.coverage.limits["a move began while the defaults could not be read"];
    } else {
      require(invariant::no_loss, "a destination keeps records less long", keeps_as_long);
    }
  }

  void note_throttle_write(const ResourceKey& throttled) {
    ThrottleHistory* throttles = sim_.throttle_history(throttled);
    if (throttles && sim_.is_admin() && throttles->foreign_change >= sim_.now - sim_.lag())
      throttles->raced = true;
  }

  void check(const DeleteTopic& deletion) {
    const std::string& id = sim_.cluster.state.topics.at(deletion.topic).identity.id;
    require_unwanted(sim_.claimed.contains(id));
    if (deletion.topic == protected_topic) fail_because(invariant::no_loss, "it is protected");
    if (id != deletion.identity.id) fail_because(invariant::no_loss, "that is a namesake");
    require_no_other_owner();

    // A delete cannot be conditional on usage, so a client that arrives during the step is missed.
    for (const auto& [rule, since, what] :
         {std::tuple(Rule::delete_nonempty, value_in(sim_.filled_at, id), "it holds records"),
          std::tuple(Rule::delete_in_use, value_in(sim_.consumed_since, id), "it is in use")}) {
      if (!since || allows(rule)) continue;
      if (*since <= process_.step_sequence) fail_because(invariant::no_loss, what);
      ++sim_.coverage.limits["a client arrived between the last look and the delete"];
    }
    // The two come from different requests, so they need not have been true at the same moment.
    require(invariant::no_blind_overwrite, "it has grown", [&](const TopicState& topic) {
      return count_of(topic.assignment) == deletion.partitions;
    });
    require(invariant::no_blind_overwrite, "it is moving",
            [](const TopicState& topic) { return topic.moving.empty(); });
  }

  void check(const AlterConfig& alter) {
    // If the topic looked deleted, its throttle is cleared from any re-created topic of that name.
    const bool for_any =
        alter.only_while && alter.identity == TopicIdentity() &&
        std::ranges::none_of(alter.changes, [](const ConfigChange& c) { return c.to.has_value(); });
    if (resource_.kind == ResourceKind::topic && !for_any) require_identity(alter.identity);
    for (const ConfigChange& change : alter.changes) {
      if (is_throttle_key(change.key)) {
        note_throttle_write(resource_);
        const TopicState* topic = find_in(sim_.cluster.state.topics, resource_.name);
        if (topic && topic->identity != alter.identity)
          sim_.throttle_history(resource_)->raced = true;
      } else {
        require_no_other_owner();
      }
      require(invariant::no_blind_overwrite, "the value is not the one that it read",
              [&](const TopicState& live) {
                const auto value = value_in(live.config, change.key);
                return value == change.from || value == change.to;
              });
      if (change.key == "retention.ms") check_retention(alter, change);
      if (change.key == "log.retention.ms") check_default(alter);
      if (resource_.kind >= ResourceKind::quota && !change.to)
        require_unwanted(sim_.claimed_entities.contains(resource_));
    }
  }

  void check(const AddPartitions& add) {
    require_no_other_owner();
    require_identity(add.identity);
    require(
        invariant::no_blind_overwrite, "its partitions are not those that it read",
        [&](const TopicState& topic) { return topic.assignment.size() == add.existing.size(); });
  }

  void check(const Reassign& reassign) {
    require_identity(reassign.identity);
    for (const Move& move : reassign.moves) {
      const auto is_idle = [&](const TopicState& topic) {
        return move.partition < count_of(topic.assignment) &&
               !topic.moving.contains(move.partition);
      };
      require(invariant::no_blind_overwrite, "someone else has moved that partition",
              [&](const TopicState& topic) {
                return is_idle(topic) && topic.assignment[move.partition] == move.from;
              });
      check_destinations(move);
      const WrittenEntry* written = entry_of(move);
      if (written && written->may_reduce) continue;
      require(invariant::no_loss, "that leaves fewer replicas", [&](const TopicState& topic) {
        return is_idle(topic) && topic.assignment[move.partition].size() <= move.to.size();
      });
    }
  }

  void check(const PutStoreEntry& put) {
    const std::string& name = resource_.name;
    if (value_in(sim_.cluster.state.store_entries, name) != put.from)
      fail_because(invariant::no_blind_overwrite, "another process has changed that record");
    if (name.starts_with(move_entries)) {
      const std::string topic = name.substr(0, name.find('+')).substr(move_entries.size());
      const TopicSpec* spec = process_.revision->desired.find(topic);
      if (allows(Rule::data_loss) || (spec && !spec->allow.empty()))
        sim_.waived_moves.insert(topic);
    }
    for (const auto& [resource, versions] : sim_.history.versions()) {
      if (name.starts_with(throttle_entries) && throttle_entry_key(resource) == resource_)
        note_throttle_write(resource);
      if (put.to && is_entity(resource.kind) && owner_entry_key(resource) == resource_)
        sim_.claimed_entities.insert(resource);
      if (!put.to || !name.starts_with(owner_entries) || name != "owners/" + resource.name)
        continue;
      for (const ResourceVersion& version : versions) {
        if (version.state &&
            put.to->find('"' + version.state->identity.id + '"') != std::string::npos)
          sim_.claimed.insert(version.state->identity.id);
      }
    }
  }

  // These lose nothing, and Kafka itself refuses to create a topic twice.
  void check(const CreateTopic& /*create*/) {}
  void check(const ElectLeaders& /*elect*/) {}
  void check(const CancelMoves& /*cancel*/) {}

  Simulation& sim_;
  const ProcessInfo& process_;
  const Write& write_;
  const ResourceKey resource_;
};

}  // namespace

void check_write(Simulation& sim, const ProcessInfo& process, const Write& write) {
  WriteChecker(sim, process, write).check();
  check_move_write(sim, process, write);
}

}  // namespace topickeeper::testing
