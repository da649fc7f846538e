#include "cluster/records.h"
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
    const auto record = value_in(world_.cluster.state.records, "owners/" + resource_.name);
    if (record && record->find("\"them\"") != std::string::npos)
      blame(invariant::no_blind_overwrite, "it has another owner");
  }

  void note_throttle_write(const ResourceKey& throttled) {
    ThrottleLedger* ledger = world_.ledger_of(throttled);
    if (ledger && world_.is_admin() && ledger->foreign_change >= world_.now - world_.lag())
      ledger->outpaced = true;
  }

  void judge(const DeleteTopic& deletion) {
    const std::string& id = world_.cluster.state.topics.at(deletion.topic).identity.id;
    const TopicSpec* spec = author_.revision->desired.find(deletion.topic);
    const bool pruned = author_.revision->settings.prune && world_.claimed.contains(id);
    if (spec ? spec->presence != Presence::absent : !pruned)
      blame(invariant::no_loss, "it is neither declared absent nor ours to prune");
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
      if (change.key != "retention.ms" || allows(Rule::data_loss)) continue;
      require(invariant::no_loss, "that shortens retention", [&](const TopicState& topic) {
        return !shortens_retention(value_in(topic.config, change.key), change.to);
      });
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
      if (allows(Rule::reduce_replication)) continue;
      require(invariant::no_loss, "that leaves fewer replicas", [&](const TopicState& topic) {
        return rests(topic) && topic.assignment[move.partition].size() <= move.to.size();
      });
    }
  }

  void judge(const PutRecord& put) {
    const std::string& name = resource_.name;
    if (value_in(world_.cluster.state.records, name) != put.from)
      blame(invariant::no_blind_overwrite, "another process has changed that record");
    for (const auto& [resource, versions] : world_.history.versions()) {
      if (name.starts_with(throttle_records) && throttle_record_key(resource) == resource_)
        note_throttle_write(resource);
      if (!put.to || !name.starts_with(owner_records) || name != "owners/" + resource.name)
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
    const auto record = find_move_record(world_.cluster.state.records, cancel.topic);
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
