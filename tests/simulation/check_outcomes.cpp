#include "cluster/store/entries.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/scenario.h"

namespace topickeeper::testing {
namespace {

// Checks that an action's result has been true at some time since it was planned. It need not be
// true now, because someone else may have undone it.
class OutcomeChecker {
 public:
  OutcomeChecker(const Simulation& sim, const Action& action, bool confirmed, Instant planned)
      : sim_(sim),
        confirmed_(confirmed),
        versions_(sim.history.from(resource_of(action), planned)) {}

  bool operator()(const CreateTopic& create) const {
    return ever_online(create.partitions, [&](const TopicState& topic) {
      const Assignment settled = topic.target_assignment();
      return count_of(settled) == create.partitions &&
             count_of(settled.front()) == create.replication_factor &&
             (create.assignment.empty() || settled == create.assignment) &&
             std::ranges::includes(topic.config, create.config);
    });
  }

  bool operator()(const AddPartitions& add) const {
    const int total = count_of(add.existing) + add.count;
    return ever_online(
        total, [&](const TopicState& topic) { return count_of(topic.assignment) == total; });
  }

  bool operator()(const AlterConfig& alter) const {
    return ever([&](const TopicState& live) {
      return std::ranges::all_of(alter.changes, [&](const ConfigChange& change) {
        return value_in(live.config, change.key) == change.to;
      });
    });
  }

  bool operator()(const Reassign& reassign) const {
    return std::ranges::all_of(reassign.moves, [&](const Move& move) {
      // A new order holds as soon as Kafka has accepted it.
      const bool only_reorders = std::ranges::is_permutation(move.from, move.to);
      return ever([&](const TopicState& topic) {
        return move.partition < count_of(topic.assignment) &&
               topic.assignment[move.partition] == move.to &&
               (only_reorders || !topic.moving.contains(move.partition));
      });
    });
  }

  bool operator()(const CancelMoves& cancel) const {
    return ever_gone() || ever([&](const TopicState& topic) {
             return std::ranges::none_of(cancel.partitions, [&](int partition) {
               return topic.moving.contains(partition);
             });
           });
  }

  // No simulated command plans an election.
  bool operator()(const ElectLeaders& /*election*/) const { return false; }

  bool operator()(const DeleteTopic& deletion) const {
    const std::optional<TopicState>& live = versions_.back().state;
    return !live || live->identity != deletion.identity || (live->deleting && !confirmed_);
  }

  bool operator()(const Claim& claim) const {
    const std::string stored = store_entry(owner_entry_key(claim.resource).name).value_or("");
    return stored.find('"' + claim.owner + '"') != std::string::npos &&
           stored.find('"' + claim.identity.id + '"') != std::string::npos;
  }

  bool operator()(const Disown& disown) const {
    return !store_entry(owner_entry_key(disown.resource).name);
  }

  bool operator()(const RestoreThrottles& restore) const {
    return !store_entry(throttle_entry_key(restore.resource).name) &&
           (!restore.writes.config || ever_gone() || (*this)(*restore.writes.config));
  }

  bool operator()(const WritePassword& write) const {
    return store_entry(password_entry_key(write.resource).name) ==
           encode(PasswordEntry{*write.version.to});
  }

  bool operator()(const PutStoreEntry& put) const {
    return store_entry(put.resource.name) == put.to;
  }

 private:
  std::optional<std::string> store_entry(const std::string& name) const {
    return value_in(sim_.cluster.state.store_entries, name);
  }

  bool ever_gone() const {
    return std::ranges::any_of(versions_,
                               [](const ResourceVersion& version) { return !version.state; });
  }

  template <typename Predicate>
  bool ever(Predicate holds) const {
    return ever_online(0, holds);
  }

  template <typename Predicate>
  bool ever_online(int partitions, Predicate holds) const {
    const auto online = [&](const ResourceVersion& version) {
      return version.partitions_online >= partitions;
    };
    const auto held = [&](const ResourceVersion& version) {
      return version.state && holds(*version.state);
    };
    return std::ranges::any_of(versions_, held) &&
           (!confirmed_ || std::ranges::any_of(versions_, online));
  }

  const Simulation& sim_;
  bool confirmed_;
  std::span<const ResourceVersion> versions_;
};

}  // namespace

void check_outcome(Simulation& sim, const Action& action, const Outcome& outcome, Instant planned) {
  if (sim.schedule.traced) {
    sim.trace("{}: {} {}", outcome.succeeded() ? "done" : "not done", summarise(action),
              outcome.detail);
  }
  if (!outcome.succeeded()) return;
  ++sim.coverage.actions[type_name(action)];
  const bool confirmed = outcome.kind == Outcome::Kind::done;
  // A run may have resumed, from a stale read, a move that had just ended.
  if (std::holds_alternative<Reassign>(action)) planned -= sim.lag();
  if (!std::visit(OutcomeChecker(sim, action, confirmed, planned), action))
    fail_invariant(invariant::no_false_success, "'{}' was reported, and never true",
                   summarise(action));
}

}  // namespace topickeeper::testing
