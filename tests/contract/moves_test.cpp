#include "tests/contract/contract.h"

namespace topickeeper::testing {
namespace {

bool is_idle(const TopicState& topic) { return topic.moving.empty(); }

TEST_P(Contract, AMoveEndsOnItsTargetAndKeepsALeaderThatStays) {
  const TopicState created = create({{1}, {1}});
  const Reassign reassign{topic, created.identity, {{0, {1}, {2, 1}}, {1, {1}, {3}}}};
  ASSERT_EQ(write(reassign), Kind::accepted);
  await_topic(topic, [](const TopicState& live) {
    return is_idle(live) && live.assignment == Assignment{{2, 1}, {3}};
  });
  EXPECT_EQ(write(reassign), Kind::stale);
  const State state = await(topic_key(topic), [&](const State& seen) {
    return seen.health_of(topic, 1).leader == 3 && !seen.reassignment_requested;
  });
  EXPECT_EQ(state.health_of(topic, 0).leader, 1);

  await(topic_key(topic), [&](const State& seen) {
    EXPECT_EQ(write(ElectLeaders{topic, {0}}), Kind::accepted);
    return seen.health_of(topic, 0).leader == 2;
  });
}

TEST_P(Contract, AMoveFromSomewhereElseIsStaleAndOneToNoReplicaListIsRejected) {
  const TopicState created = create({{1}});
  EXPECT_EQ(write(Reassign{topic, created.identity, {{0, {2}, {3}}}}), Kind::stale);
  EXPECT_EQ(write(Reassign{topic, created.identity, {{0, {1}, {9}}}}), Kind::stale);
  EXPECT_EQ(write(Reassign{topic, created.identity, {{0, {1}, {2, 2}}}}), Kind::rejected);
  EXPECT_EQ(read(topic_key(topic)).topics.at(topic), created);
}

TEST_P(Contract, InMidMoveAPartitionListsItsTargetThenTheRestAndHoldsOtherChangesBack) {
  const TopicState idle = create({{1}});
  const std::string& held = tested().held_topic;
  const TopicIdentity identity = await_topic(held, is_idle).identity;
  tested().set_copying(held, Copying::blocked);
  ASSERT_EQ(write(Reassign{held, identity, {{0, {1}, {2}}}}), Kind::accepted);

  const TopicState moving =
      await_topic(held, [](const TopicState& live) { return !live.adding.empty(); });
  EXPECT_EQ(moving.assignment, (Assignment{{2, 1}}));
  EXPECT_EQ(moving.moving, (std::map<int, Replicas>{{0, {2}}}));
  EXPECT_EQ(moving.adding, (std::map<int, Replicas>{{0, {2}}}));
  EXPECT_EQ(write(Reassign{held, identity, {{0, {1}, {3}}}}), Kind::stale);
  EXPECT_EQ(write(AddPartitions{held, identity, moving.assignment, 1, {{3}}}), Kind::stale);
  EXPECT_EQ(write(DeleteTopic{held, identity, 1}), Kind::stale);

  // ZooKeeper cannot cancel a move, and also takes only one reassignment request at a time.
  const State state = read(topic_key(held));
  const bool cancels = state.capabilities.cancels_moves;
  EXPECT_EQ(state.health_of(held, 0).in_sync, Replicas{1});
  EXPECT_EQ(state.reassignment_requested, !cancels);
  const std::vector<Write> second = {Reassign{topic, idle.identity, {{0, {1}, {3}}}}};
  EXPECT_EQ(tested().backend.writer->write(second).at(0).kind,
            cancels ? Kind::accepted : Kind::stale);
  EXPECT_EQ(write(CancelMoves{held, {0}}), cancels ? Kind::accepted : Kind::rejected);

  tested().set_copying(held, Copying::allowed);
  await_topic(held, [&](const TopicState& live) {
    return is_idle(live) && live.assignment == Assignment{{cancels ? 1 : 2}};
  });
}

}  // namespace
}  // namespace topickeeper::testing
