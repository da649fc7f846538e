#include "planner/planner.h"

#include <gtest/gtest.h>

#include "planner/pauses.h"
#include "tests/unit/support/builders.h"

namespace topickeeper::testing {
namespace {

State small_cluster() {
  State state = cluster_in_racks();
  add_topic(state, "orders", {{1, 2}, {2, 3}},
            {{"retention.ms", "604800000"}, {"segment.ms", "5000"}});
  add_topic(state, "plain", {{1}});
  add_topic(state, "pay.in", {{1}});
  add_topic(state, "profiles", {{1}}, {{"cleanup.policy", "compact,delete"}});
  add_topic(state, "throttled", {{1}}, {{"leader.replication.throttled.replicas", "0:1"}});
  add_topic(state, "moving", {{1, 2, 3}}).moving = {{0, {2, 3}}};
  add_topic(state, "going", {{1}}).deleting = true;
  add_topic(state, "damaged", {}).unreadable = "its znode is not JSON";
  add_topic(state, "stranded", {{9}});
  add_topic(state, "tally-store-changelog", {{1}});
  add_topic(state, "__consumer_offsets", {{1}});
  return state;
}

TEST(Planner, APauseThatCannotBeReadHoldsEverythingAndSaysSo) {
  State state = small_cluster();
  state.store_entries["pauses/61"] = R"({"version": 2})";
  const Plan plan = make_plan(declared("{name: plain, partitions: 2}"), state, {});
  EXPECT_EQ(outline(plan), "");
  EXPECT_NE(plan.warnings.at(0).message.find("from a newer release"), std::string::npos);
  EXPECT_EQ(outline(plan_pause({"*"}, state, 1)), "put-record pauses/61");
}

TEST(Planner, ActionsAndRefusals) {
  struct Case {
    const char* topics;
    const char* expected;
  };
  const std::vector<Case> cases = {
      {"{name: new, partitions: 2, replicationFactor: 3}", "create-topic new"},
      {"{name: plain}", ""},
      {"{name: plain, partitions: 2}", "add-partitions plain"},
      {"{name: orders, config: {retention.ms: 6.048e+08, segment.ms: 5s}}", ""},
      {"{name: orders, config: {retention.ms: 7d}}", "alter-config orders"},
      {"{name: orders, ignoreConfigs: [segment.ms, retention.ms]}", ""},
      {"{name: profiles, config: {cleanup.policy: 'delete, compact'}}", ""},
      {"{name: throttled}", ""},
      {"{name: nothing, state: absent}", ""},
      {"{name: orders, state: unmanaged}", ""},
      {"{name: plain, partitions: 5, paused: true}", ""},

      {"{name: orders, partitions: 1, config: {retention.ms: 9d}}, {name: plain, partitions: 2}",
       "add-partitions plain; refuse orders partition-shrink"},
      {"{name: __consumer_offsets, partitions: 9}", "refuse __consumer_offsets internal-topic"},
      {"{name: __old-status, state: absent}", "refuse __old-status internal-topic"},
      {"{name: _topickeeper}", "refuse _topickeeper internal-topic"},
      {"{name: pay_in, replicaAssignment: [[1]]}", "refuse pay_in name-collision"},
      {"{name: a.b, replicaAssignment: [[1]]}, {name: a_b, replicaAssignment: [[1]]}",
       "refuse a.b name-collision; refuse a_b name-collision"},
      {"{name: new, partitions: 1}", "refuse new incomplete"},
      {"{name: new, partitions: 1, replicationFactor: 5}", "refuse new placement"},
      {"{name: new, replicaAssignment: [[7]]}", "refuse new placement"},
      {"{name: new, partitions: 1, replicationFactor: 4}", "refuse new busy"},
      {"{name: new, replicaAssignment: [[9]]}", "refuse new busy"},
      {"{name: plain, config: {compression.zstd.level: 3}}", "refuse plain invalid-config"},
      {"{name: plain, config: {min.insync.replicas: 2}}", "refuse plain min-isr"},
      {"{name: plain, config: {min.insync.replicas: 2}, allow: [min-isr]}", "alter-config plain"},
      {"{name: damaged}", "refuse damaged unreadable"},
      {"{name: going}", "refuse going busy"},

      {"{name: moving, replicationFactor: 2}", ""},
      {"{name: moving, partitions: 2, config: {segment.ms: 1h}}",
       "alter-config moving; refuse moving busy"},

      {"{name: plain, state: absent}", "refuse plain delete-nonempty; refuse plain delete-in-use"},
      {"{name: plain, state: absent, allow: [delete-nonempty]}", "refuse plain delete-in-use"},
      {"{name: plain, state: absent, allow: [delete-nonempty, delete-in-use]}",
       "delete-topic plain"},
      {"{name: stranded, state: absent, allow: [delete-nonempty, delete-in-use]}",
       "refuse stranded busy"},
      {"{name: tally-store-changelog, state: absent, allow: [delete-nonempty, delete-in-use]}",
       "refuse tally-store-changelog protected-topic"},
  };
  const State state = small_cluster();
  for (const auto& [topics, expected] : cases) {
    EXPECT_EQ(outline(make_plan(declared(topics), state, {})), expected) << topics;
  }
}

TEST(Planner, DataLoss) {
  struct Case {
    ConfigMap live;
    const char* config;
    bool refused;
  };
  const std::vector<Case> cases = {
      {{{"retention.ms", "2000"}}, "retention.ms: 1s", true},
      {{{"retention.ms", "2000"}}, "retention.ms: 3s", false},
      {{{"retention.ms", "2000"}}, "retention.ms: infinite", false},
      {{{"retention.ms", "-1"}}, "retention.ms: 999d", true},
      {{{"retention.ms", "2000"}}, "", true},
      {{}, "retention.ms: 30d", true},  // the broker's default may be longer
      {{}, "retention.ms: infinite", false},
      {{{"retention.bytes", "-1"}}, "retention.bytes: 1TiB", true},
      {{{"retention.bytes", "5"}}, "retention.bytes: 1TiB", false},
      {{{"cleanup.policy", "compact"}}, "", true},
      {{{"cleanup.policy", "delete"}}, "cleanup.policy: compact", true},
      {{{"cleanup.policy", "compact"}}, "cleanup.policy: compact, delete.retention.ms: 1h", true},
      {{{"cleanup.policy", "delete"}}, "cleanup.policy: delete, delete.retention.ms: 1h", false},
      {{}, "delete.retention.ms: 1h", true},  // the default may be to compact
      {{}, "unclean.leader.election.enable: true", true},
      {{}, "unclean.leader.election.enable: false", false},
  };
  for (const auto& [live, config, refused] : cases) {
    State state = cluster_in_racks();
    add_topic(state, "t", {{1}}, live);
    const Plan plan =
        make_plan(declared(fmt::format("{{name: t, config: {{{}}}}}", config)), state, {});
    EXPECT_EQ(outline(plan), refused ? "refuse t data-loss" : "alter-config t") << config;
  }
}

TEST(Planner, TheSuggestedWaiverAllowsDataLossOnlyFromThatValue) {
  for (const ConfigMap& live : {ConfigMap{{"retention.ms", "2592000000"}}, ConfigMap{}}) {
    State state = cluster_in_racks();
    add_topic(state, "t", {{1}}, live);
    const std::string hint =
        make_plan(declared("{name: t, config: {retention.ms: 1d}}"), state, {}).refusals.at(0).hint;
    const Desired allowed = declared("{name: t, config: {retention.ms: 1d}, " +
                                     hint.substr(hint.find("allow: [")) + "}");
    EXPECT_EQ(outline(make_plan(allowed, state, {})), "alter-config t") << hint;

    state.topics["t"].config["retention.ms"] = "7776000000";
    EXPECT_EQ(outline(make_plan(allowed, state, {})), "refuse t data-loss");
  }
}

TEST(Planner, MergeKeepsUndeclaredOverridesExceptRemovals) {
  Desired desired = declared("{name: orders, config: {flush.ms: 5}}");
  desired.topics[0].config.mode = DesiredConfig::Mode::merge;
  desired.topics[0].config.removals = {"segment.ms"};
  const Plan plan = make_plan(desired, small_cluster(), {});
  const std::vector<ConfigChange> expected = {{"flush.ms", {}, "5"}, {"segment.ms", "5000", {}}};
  EXPECT_EQ(std::get<AlterConfig>(plan.changes.at(0).actions.at(0)).changes, expected);
}

TEST(Planner, SettingsDefaultsOnlyCreate) {
  const PlanOptions options{.settings = {.defaults = {4, 3}}};
  const Plan plan = make_plan(declared("{name: new}, {name: plain}"), small_cluster(), options);
  ASSERT_EQ(outline(plan), "create-topic new");
  EXPECT_EQ(std::get<CreateTopic>(plan.changes[0].actions[0]).assignment.size(), 4U);
}

}  // namespace
}  // namespace topickeeper::testing
