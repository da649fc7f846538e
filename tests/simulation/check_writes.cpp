#include <limits>

#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/scenario.h"

namespace topickeeper::testing {
namespace {

class WriteJudge {
 public:
  WriteJudge(World& world, const Author& author, const Write& write)
      : world_(world), author_(author), write_(write), resource_(resource_of(write)) {}

  void judge() {
    if (resource_.kind == ResourceKind::topic && resource_.name.starts_with("__"))
      blame(invariant::internal_untouched, "it is an internal topic");
    require_no_pause();
    std::visit([this](const auto& held) { this->judge(held); }, write_);
  }

 private:
  [[noreturn]] void blame(std::string_view invariant, std::string_view why) const {
    violate(invariant, "process {} went on to {}, but {}", author_.id, describe(write_), why);
  }

  bool allows(Rule rule) const { return author_.revision->settings.allow.contains(rule); }

  // `holds` must be true of the resource now. The Admin API has no conditional writes, so there it
  // is enough that it was true as recently as a read can lag.
  template <typename Predicate>
  void require(std::string_view invariant, std::string_view otherwise, Predicate holds) {
    const auto recent = world_.history.from(resource_, world_.now - world_.lag());
    const auto held = [&](const Version& version) {
      return version.state && holds(*version.state);
    };
    if (held(recent.back())) return;
    if (!world_.is_admin() || std::ranges::none_of(recent, held)) blame(invariant, otherwise);
    ++world_.tally.limits["Admin API: wrote over a change that no read showed yet"];
  }

  void require_identity(const TopicIdentity& identity) {
    require(invariant::no_blind_overwrite, "that is a namesake of the topic that it read",
            [&](const TopicState& topic) { return topic.identity == identity; });
  }

  void require_no_other_owner() const {
    const std::string& other =
        author_.revision->settings.owner == our_owner ? second_owner : our_owner;
    if (is_recorded_for(world_, resource_, other))
      blame(invariant::no_blind_overwrite, "it has another owner");
  }

  // A pause that was there before the process began is one that it must have seen.
  void require_no_pause() const {
    if (resource_.kind == ResourceKind::store_entry ||
        std::holds_alternative<CancelMoves>(write_) || std::holds_alternative<ElectLeaders>(write_))
      return;
    const auto* alter = std::get_if<AlterConfig>(&write_);
    if (alter && is_throttle_key(alter->changes.front().key)) return;
    for (const auto& [glob, span] : world_.pauses) {
      const bool covers =
          glob == "*" || (resource_.kind == ResourceKind::topic && glob == resource_.name);
      // `reassign --cancel` is for working by hand, and carries the topic's other moves on.
      if (covers && span.first < author_.started && world_.now < span.second && !author_.by_hand)
        blame(invariant::pause_holds, "it is paused");
    }
  }

  void require_unwanted(bool was_claimed) const {
    const Settings& settings = author_.revision->settings;
    const auto declared = author_.revision->desired.presence_of(resource_);
    if (declared ? declared != Presence::absent : !(settings.prune && was_claimed))
      blame(invariant::no_loss, "it is neither declared absent nor ours to prune");
    if (!author_.unwanted_since) return;
    const Instant since = value_in(*author_.unwanted_since, resource_).value_or(author_.started);
    if (world_.now < since + settings.delete_after)
      blame(invariant::delete_waits, "its wait is not over");
  }

  // `--allow`, or a line on the entry that has not been spent.
  bool consents_to_loss() {
    if (allows(Rule::data_loss)) return true;
    const Desired& desired = author_.revision->desired;
    const TopicSpec* topic =
        resource_.kind == ResourceKind::topic ? desired.find(resource_.name) : nullptr;
    const EntitySpec* entity = desired.find(resource_);
    const bool has_line = (topic && !topic->allow.empty()) || (entity && !entity->allow.empty());
    world_.tally.situations["consent on an entry"] += has_line;
    return has_line && !world_.spent_consent.contains(resource_);
  }

  // No back end can make a write depend on another resource's config.
  bool rival_was_quicker() {
    if (world_.rival_moment <= author_.step_moment) return false;
    ++world_.tally.limits["a rival acted between the last look at the defaults and the write"];
    return true;
  }

  void judge_retention(const AlterConfig& alter, const ConfigChange& change) {
    const auto keeps_as_long = [&](const TopicState& topic) {
      return !shortens_retention(world_, topic, with_changes(topic.config, alter.changes));
    };
    if (keeps_as_long(world_.cluster.state.topics.at(resource_.name)) || consents_to_loss()) return;
    if ((change.from && change.to) || !rival_was_quicker())
      require(invariant::no_loss, "that shortens retention", keeps_as_long);
  }

  void judge_default(const AlterConfig& alter) {
    const auto keeps_as_long = [&](const TopicState& read) {
      return !lowers_default(world_, resource_, read.config,
                             with_changes(read.config, alter.changes));
    };
    if (keeps_as_long({.config = world_.cluster.broker_configs.at(resource_.name)})) return;
    if (!consents_to_loss() && !rival_was_quicker())
      require(invariant::no_loss, "that shortens the default retention", keeps_as_long);
    // Nobody consented to what a topic loses while it waits for its own retention.
    for (const std::string& name : author_.overriding) {
      const auto overrides = [](const Version& version) {
        return version.state && version.state->config.contains("retention.ms");
      };
      if (std::ranges::none_of(world_.history.from(topic_key(name), author_.started - world_.lag()),
                               overrides) &&
          !rival_was_quicker())
        require(invariant::no_loss, name + " has yet to get its own retention", keeps_as_long);
      ++world_.tally.situations["override before a lower default"];
    }
  }

  void judge_destinations(const Move& move) {
    const auto keeps_as_long = [&](const TopicState& topic) {
      const auto shortest = [&](const Replicas& replicas) {
        int64_t least = std::numeric_limits<int64_t>::max();
        for (const BrokerId id : replicas)
          least = std::min(least, world_.retention(topic.config, id));
        return least;
      };
      return shortest(move.to) >= shortest(move.from);
    };
    if (keeps_as_long(world_.cluster.state.topics.at(resource_.name))) return;
    // The consent of the run that began a move is recorded with it.
    const auto record = value_in(world_.cluster.state.store_entries, "moves/" + resource_.name);
    const bool recorded = record && record->find("accepted_losses") != std::string::npos;
    if (consents_to_loss() || (recorded && world_.consented_moves.contains(resource_.name)) ||
        rival_was_quicker())
      return;
    if (author_.lacked_defaults ||
        !world_.cluster.state.down_brokers({move.from, move.to}).empty()) {
      ++world_.tally.limits["a move began while the defaults could not be read"];
    } else {
      require(invariant::no_loss, "a destination keeps records less long", keeps_as_long);
    }
  }

  void note_throttle_write(const ResourceKey& throttled) {
    ThrottleLedger* ledger = world_.ledger_of(throttled);
    if (ledger && world_.is_admin() && ledger->foreign_change >= world_.now - world_.lag())
      ledger->outpaced = true;
  }

  void judge(const DeleteTopic& deletion) {
    const std::string& id = world_.cluster.state.topics.at(deletion.topic).identity.id;
    require_unwanted(world_.claimed.contains(id));
    if (deletion.topic == protected_topic) blame(invariant::no_loss, "it is protected");
    if (id != deletion.identity.id) blame(invariant::no_loss, "that is a namesake");
    require_no_other_owner();

    // No back end can make a delete depend on usage, so what arrives during the step is unseen.
    for (const auto& [rule, since, what] :
         {std::tuple(Rule::delete_nonempty, value_in(world_.filled_at, id), "it holds records"),
          std::tuple(Rule::delete_in_use, value_in(world_.consumed_since, id), "it is in use")}) {
      if (!since || allows(rule)) continue;
      if (*since <= author_.step_moment) blame(invariant::no_loss, what);
      ++world_.tally.limits["a client arrived between the last look and the delete"];
    }
    require(invariant::no_blind_overwrite, "it has grown or is moving",
            [&](const TopicState& topic) {
              return count_of(topic.assignment) == deletion.partitions && topic.moving.empty();
            });
  }

  void judge(const AlterConfig& alter) {
    // Clearing a throttle from a topic that looked gone is meant for whichever namesake there is.
    const bool for_any =
        alter.only_while && alter.identity == TopicIdentity() &&
        std::ranges::none_of(alter.changes, [](const ConfigChange& c) { return c.to.has_value(); });
    if (resource_.kind == ResourceKind::topic && !for_any) require_identity(alter.identity);
    for (const ConfigChange& change : alter.changes) {
      if (is_throttle_key(change.key)) {
        note_throttle_write(resource_);
        const TopicState* topic = find_in(world_.cluster.state.topics, resource_.name);
        if (topic && topic->identity != alter.identity)
          world_.ledger_of(resource_)->outpaced = true;
      } else {
        require_no_other_owner();
      }
      require(invariant::no_blind_overwrite, "the value is not the one that it read",
              [&](const TopicState& live) {
                const auto value = value_in(live.config, change.key);
                return value == change.from || value == change.to;
              });
      if (change.key == "retention.ms") judge_retention(alter, change);
      if (change.key == "log.retention.ms") judge_default(alter);
      if (resource_.kind >= ResourceKind::quota && !change.to)
        require_unwanted(world_.claimed_entities.contains(resource_));
    }
  }

  void judge(const AddPartitions& add) {
    require_no_other_owner();
    require_identity(add.identity);
    require(
        invariant::no_blind_overwrite, "its partitions are not those that it read",
        [&](const TopicState& topic) { return topic.assignment.size() == add.existing.size(); });
  }

  void judge(const Reassign& reassign) {
    require_identity(reassign.identity);
    for (const Move& move : reassign.moves) {
      const auto rests = [&](const TopicState& topic) {
        return move.partition < count_of(topic.assignment) &&
               !topic.moving.contains(move.partition);
      };
      require(invariant::no_blind_overwrite, "someone else has moved that partition",
              [&](const TopicState& topic) {
                return rests(topic) && topic.assignment[move.partition] == move.from;
              });
      judge_destinations(move);
      if (allows(Rule::reduce_replication)) continue;
      require(invariant::no_loss, "that leaves fewer replicas", [&](const TopicState& topic) {
        return rests(topic) && topic.assignment[move.partition].size() <= move.to.size();
      });
    }
  }

  void judge(const PutStoreEntry& put) {
    const std::string& name = resource_.name;
    if (value_in(world_.cluster.state.store_entries, name) != put.from)
      blame(invariant::no_blind_overwrite, "another process has changed that record");
    if (name.starts_with(move_entries)) {
      const std::string topic = name.substr(move_entries.size());
      const TopicSpec* spec = author_.revision->desired.find(topic);
      if (spec && !spec->allow.empty()) world_.consented_moves.insert(topic);
    }
    for (const auto& [resource, versions] : world_.history.versions()) {
      if (name.starts_with(throttle_entries) && throttle_entry_key(resource) == resource_)
        note_throttle_write(resource);
      if (put.to && is_entity(resource.kind) && owner_entry_key(resource) == resource_)
        world_.claimed_entities.insert(resource);
      if (!put.to || !name.starts_with(owner_entries) || name != "owners/" + resource.name)
        continue;
      for (const Version& version : versions) {
        if (version.state &&
            put.to->find('"' + version.state->identity.id + '"') != std::string::npos)
          world_.claimed.insert(version.state->identity.id);
      }
    }
  }

  // Were the process to die now, the next would start again whatever is still recorded.
  void judge(const CancelMoves& cancel) {
    const auto record = find_move_entry(world_.cluster.state.store_entries, cancel.topic);
    if (!record || world_.last_foreign_change >= author_.started) return;
    for (const Move& move : record->moves) {
      if (contains(cancel.partitions, move.partition))
        blame(invariant::cancel_holds, "that move is still recorded");
    }
  }

  // These lose nothing, and Kafka itself refuses to create a topic twice.
  void judge(const CreateTopic& /*create*/) {}
  void judge(const ElectLeaders& /*elect*/) {}

  World& world_;
  const Author& author_;
  const Write& write_;
  const ResourceKey resource_;
};

}  // namespace

void judge_write(World& world, const Author& author, const Write& write) {
  WriteJudge(world, author, write).judge();
}

}  // namespace topickeeper::testing
