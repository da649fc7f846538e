#include "planner/destinations.h"

#include <random>

#include <gmock/gmock.h>

#include "base/lookup.h"
#include "cluster/moves.h"
#include "cluster/snapshot/snapshot.h"
#include "cluster/store/entries.h"
#include "planner/commands/store_copy.h"
#include "planner/review/saved_plan.h"
#include "tests/unit/support/builders.h"

namespace topickeeper::testing {
namespace {

using ::testing::HasSubstr;

const Capabilities via_zookeeper{.moves_need_all_replicas_live = true, .uses_zookeeper = true};
const Capabilities admin_on_zookeeper{.validates_configs = true, .uses_zookeeper = true};
const Capabilities older_kraft{.validates_configs = true};
const Capabilities newer_kraft{
    .validates_configs = true, .places_replicas = true, .moves_wait_only_for_new_replicas = true};

// Six brokers in the racks a, b, c, a, b, c.
class Destinations : public ::testing::Test {
 protected:
  Destinations() { state.capabilities = newer_kraft; }

  // Every live replica is in sync, and the first of them leads.
  void set_health() {
    for (const auto& [name, topic] : state.topics) {
      TopicHealth& health = state.health[name] = {};
      for (Replicas replicas : topic.assignment) {
        std::erase_if(replicas, [&](BrokerId id) { return !state.brokers.contains(id); });
        health.push_back({replicas.empty() ? no_leader : replicas.front(), replicas});
      }
    }
  }

  // Plans through a stored snapshot, which gives only the facts that the planner asks for.
  Plan plan(const std::string& topics = "") {
    set_health();
    const Backend backend = snapshot_backend(decode_snapshot(encode(Snapshot{state}))->state);
    State read = *backend.reader->read_cluster();
    const Desired desired = declared(topics);
    EXPECT_TRUE(read_required_facts(*backend.reader, *backend.inspector,
                                    required_facts(desired, read, options), read));
    return make_plan(desired, read, options);
  }

  Assignment after(const Plan& planned, const std::string& topic) const {
    Assignment assignment = state.topics.at(topic).assignment;
    for (const Action& action : planned.actions()) {
      const auto* reassign = std::get_if<Reassign>(&action);
      if (!reassign || reassign->topic != topic) continue;
      for (const Move& move : reassign->moves) assignment[move.partition] = move.to;
    }
    return assignment;
  }

  static std::string messages(const Plan& planned) {
    std::string text;
    for (const Refusal& refusal : planned.refusals) text += refusal.message + "\n";
    for (const Warning& warning : planned.warnings) text += warning.message + "\n";
    return text;
  }

  void record_drain(const std::string& owner, std::set<BrokerId> brokers) {
    state.store_entries[drain_entry_key(owner).name] =
        encode(DrainEntry{owner, std::move(brokers)});
  }

  State state = cluster_in_racks("abcabc");
  PlanOptions options{.settings = {.kafka_version = KafkaVersion{3, 9}}};
};

TEST_F(Destinations, ACordonedBrokerGetsNoNewReplica) {
  add_topic(state, "t", {{1, 2}, {1, 2}, {2, 1}});
  state.cordoned = {3, 4, 6};
  options.settings.drain = {1};
  const Plan planned =
      plan("{name: t, partitions: 6}, {name: u, partitions: 6, replicationFactor: 2}");
  ASSERT_EQ(outline(planned), "reassign t; add-partitions t; create-topic u");
  const std::vector<BrokerId> open = {2, 5};
  EXPECT_EQ(brokers_in(after(planned, "t")), open);
  EXPECT_EQ(brokers_in(std::get<AddPartitions>(planned.changes[0].actions[1]).added), open);
  EXPECT_EQ(brokers_in(std::get<CreateTopic>(planned.changes[1].actions[0]).assignment), open);
}

TEST_F(Destinations, ARefusalNamesTheCordonedBroker) {
  add_topic(state, "t", {{1}});
  state.cordoned = {3};
  for (const char* topics :
       {"{name: t, replicaAssignment: [[3]]}", "{name: u, replicaAssignment: [[3]]}",
        "{name: u, partitions: 1, replicationFactor: 6}", "{name: t, replicationFactor: 6}"}) {
    const Plan planned = plan(topics);
    EXPECT_THAT(outline(planned), ::testing::MatchesRegex("refuse . placement")) << topics;
    EXPECT_THAT(messages(planned), HasSubstr("broker 3 is cordoned")) << topics;
  }
}

TEST_F(Destinations, APartitionMovesOnlyByLeavingItsCordonedBroker) {
  add_topic(state, "t", {{1, 3}, {1, 3}, {1, 3}});
  state.cordoned = {3};
  options.rebalance = true;
  EXPECT_EQ(outline(plan()), "");
  options = {.settings = {.drain = {1}}};
  EXPECT_EQ(outline(plan()), "refuse t busy");
  EXPECT_THAT(messages(plan()), HasSubstr("while broker 3 is cordoned"));
  options.settings.drain = {3};
  EXPECT_EQ(outline(plan()), "reassign t");
}

TEST_F(Destinations, APlanThatPlacesNothingAsksNothingAboutBrokers) {
  add_topic(state, "t", {{1, 2}});
  state.brokers.erase(2);
  for (const char* topics : {"{name: t, partitions: 1}", "{name: t, config: {segment.ms: 1h}}"}) {
    const RequiredFacts facts = required_facts(declared(topics), state, options);
    EXPECT_FALSE(facts.cordoned || facts.down_racks || !facts.sizes.empty()) << topics;
  }
}

TEST_F(Destinations, AMoveIsBusyWhereTheControllerMayWaitForAReplicaThatIsDown) {
  struct Case {
    const char* name;
    Replicas from, to;
    std::string busy_on;  // through ZooKeeper, Admin API on ZooKeeper, older KRaft, newer KRaft
  };
  const std::vector<Case> cases = {
      {"adding beside it", {1, 3}, {1, 3, 2}, "xxx-"},
      {"swapping beside it", {1, 2, 3}, {1, 4, 3}, "xxx-"},
      {"shrinking beside it", {1, 2, 3}, {1, 3}, "xxxx"},
      {"reordering", {1, 2, 3}, {2, 1, 3}, "xx--"},
      {"moving onto it", {1}, {1, 3}, "xxxx"},
      {"replacing it", {1, 3}, {1, 2}, "----"},
      {"dropping it", {1, 3}, {1}, "----"},
  };
  state.brokers.erase(3);
  for (const Case& c : cases) {
    add_topic(state, "t", {c.from});
    set_health();
    std::string busy_on;
    for (const Capabilities& kind : {via_zookeeper, admin_on_zookeeper, older_kraft, newer_kraft}) {
      state.capabilities = kind;
      const auto why = why_not_movable("t", {0, c.from, c.to}, state);
      busy_on += why ? 'x' : '-';
      EXPECT_THAT(why.value_or("broker 3 is down"), HasSubstr("broker 3 is down")) << c.name;
    }
    EXPECT_EQ(busy_on, c.busy_on) << c.name;
  }
}

TEST_F(Destinations, TheRackOfABrokerThatIsDownCountsOrIsSaidToBeUnknown) {
  add_topic(state, "t", {{6, 5, 4}});
  add_topic(state, "load", {{1}, {1}});
  state.brokers.erase(5);
  options.settings.drain = {4};
  EXPECT_THAT(messages(plan()), HasSubstr("the rack of broker 5 is unknown"));

  state.down_racks[5] = "b";
  EXPECT_THAT(after(plan(), "t").front(), ::testing::UnorderedElementsAre(6, 5, 1));
  EXPECT_THAT(messages(plan()), ::testing::Not(HasSubstr("rack")));

  state.down_racks.clear();
  options.settings.drain = {5};
  EXPECT_THAT(messages(plan()), ::testing::Not(HasSubstr("rack")));
}

TEST_F(Destinations, AnotherOwnersDrainNeitherGainsNorLosesReplicasInARebalance) {
  record_drain("platform", {5, 6});
  options.rebalance = true;
  for (int seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    Assignment assignment(8);
    for (Replicas& replicas : assignment) {
      replicas = {1, 2, 3, 4, 5, 6};
      std::ranges::shuffle(replicas, random);
      replicas.resize(1 + seed % 5);
    }
    add_topic(state, "t", assignment);
    const Plan planned = plan();
    EXPECT_TRUE(planned.refusals.empty()) << seed;
    const Assignment moved = after(planned, "t");
    for (size_t i = 0; i < moved.size(); ++i) {
      for (const BrokerId id : {5, 6})
        EXPECT_EQ(contains(moved[i], id), contains(assignment[i], id)) << seed;
    }
  }
}

TEST_F(Destinations, ADrainInTheStoreTopicReachesARunThroughZooKeeper) {
  record_drain("platform", {6});
  state.capabilities = via_zookeeper;
  state.store_topic_entries = std::exchange(state.store_entries, {});
  add_topic(state, options.settings.store_topic, {{1}});
  EXPECT_THAT(messages(plan("{name: u, replicaAssignment: [[6]]}")),
              HasSubstr("broker 6 is being drained by the owner 'platform'"));
}

TEST_F(Destinations, ADamagedDrainEntryIsReported) {
  state.store_entries["drains/owner.a"] = "{";
  EXPECT_THAT(messages(plan()), HasSubstr("the record drains/owner.a cannot be read"));
}

TEST_F(Destinations, StoreCopyCarriesADrain) {
  const State target = state;
  record_drain("a/b", {6});
  const Plan planned = plan_store_copy(state, target, options);
  ASSERT_EQ(outline(planned), "put-record drains/owner.a%2Fb");
  EXPECT_EQ(std::get<PutStoreEntry>(planned.changes[0].actions[0]).to,
            R"({"brokers":[6],"owner":"a/b","version":1})");
}

TEST_F(Destinations, ASavedPlanIsStaleOnceItsDestinationIsClosed) {
  const auto staleness = [&](const Plan& planned, const State& now) {
    return join(
        stale_reasons(decode_saved_plan(encode(save_plan(planned, state))).value(), now, options),
        "; ");
  };
  const Plan on_six = plan("{name: u, replicaAssignment: [[6]]}");
  const Plan anywhere = plan("{name: u, partitions: 1, replicationFactor: 1}");
  State cordoned = state;
  cordoned.cordoned = {6};
  EXPECT_EQ(staleness(on_six, cordoned), "topic u: broker 6 is cordoned");
  EXPECT_EQ(staleness(anywhere, cordoned), "");

  record_drain("platform", {6});
  EXPECT_THAT(staleness(on_six, state), HasSubstr("the owner 'platform'"));
  EXPECT_THAT(staleness(anywhere, state), HasSubstr("the owner 'platform'"));

  // The plan that ends a drain may use its broker.
  options.settings.declared_drain = {.owner = "platform", .is_complete = true};
  const Plan ending = plan("{name: u, replicaAssignment: [[6]]}");
  ASSERT_EQ(outline(ending), "create-topic u");
  EXPECT_EQ(staleness(ending, state), "");
}

TEST_F(Destinations, ARecordedMoveToAClosedBrokerIsNotResumed) {
  add_topic(state, "t", {{1}});
  state.store_entries["moves/t"] = encode(MoveEntry{.moves = {{0, {1}, {6}}}});
  EXPECT_EQ(after(plan(), "t"), (Assignment{{6}}));
  record_drain("platform", {6});
  EXPECT_EQ(after(plan(), "t"), (Assignment{{1}}));
}

TEST_F(Destinations, OnlyKRaftDeletesATopicWhoseBrokerIsGone) {
  add_topic(state, "t", {{3}});
  state.brokers.erase(3);
  state.usage["t"] = {.active_groups = std::vector<std::string>(), .why_unknown = "no leader"};
  const std::string absent = "{name: t, state: absent}";
  EXPECT_EQ(outline(plan(absent)), "refuse t delete-nonempty");
  options.settings.allow = {Rule::delete_nonempty};
  EXPECT_EQ(outline(plan(absent)), "delete-topic t");
  for (const Capabilities& kind : {via_zookeeper, admin_on_zookeeper}) {
    state.capabilities = kind;
    EXPECT_EQ(outline(plan(absent)), "refuse t busy");
  }
}

}  // namespace
}  // namespace topickeeper::testing
