#include "cluster/data_loss.h"

#include <fstream>
#include <sstream>

#include "cluster/config/definitions.h"
#include "tests/unit/support/planning.h"

namespace topickeeper::testing::data_loss_tests {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

using DataLossTest = PlanningTest;

const std::string inherits = "topics: [{name: t}]\n";

std::string with_default(const std::string& config, const std::string& more = "") {
  return fmt::format("brokerConfigs: [{{broker: '<default>', config: {{{}}}{}}}]\n", config, more);
}

const std::string lower_default = with_default(
    "log.retention.ms: 1h", ", allow: [{rule: data-loss, key: log.retention.ms, from: default}]");

TEST(EffectiveConfigs, EachLayerHidesTheNextAndAnUnknownOneHidesAll) {
  BrokerDefaults defaults{.cluster = ConfigMap{{"log.retention.ms", "3"}}};
  defaults.brokers[1] = {ConfigMap{{"log.retention.ms", "2"}}, {{"log.retention.ms", "4"}}};
  defaults.brokers[2] = {ConfigMap{}, {{"log.retention.ms", "4"}, {"log.retention.bytes", "5"}}};
  defaults.brokers[3] = {std::nullopt, {{"log.retention.ms", "4"}}};
  defaults.brokers[4] = {ConfigMap{{"log.retention.ms", "2"}}, {}, {"log.retention.ms"}};
  const ConfigMap none;
  const ConfigMap own = {{"retention.ms", "1"}};
  const EffectiveConfig inheriting{none, defaults};
  EXPECT_EQ((EffectiveConfig{own, defaults}.on(3, "retention.ms")), "1");
  EXPECT_EQ(inheriting.on(1, "retention.ms"), "2");
  EXPECT_EQ(inheriting.on(2, "retention.ms"), "3");
  EXPECT_EQ(inheriting.on(2, "retention.bytes"), "5");
  EXPECT_EQ(inheriting.on(1, "retention.bytes"), std::nullopt);
  for (const BrokerId id : {3, 4, 5}) EXPECT_EQ(inheriting.on(id, "retention.ms"), std::nullopt);
  EXPECT_EQ(inheriting.on(5, "remote.storage.enable"), "false");
}

TEST(DiscardingKeys, TheManualSaysOfEveryKeyWhetherItIsGuarded) {
  std::stringstream manual;
  manual << std::ifstream(TOPICKEEPER_SOURCE_DIR "/docs/safety.md").rdbuf();
  const std::string text = manual.str();
  const size_t guarded = text.find("### Keys that can discard records");
  const size_t others = text.find("### The other keys");
  ASSERT_LT(guarded, others);
  const std::string first = text.substr(guarded, others - guarded);
  const std::string second = text.substr(others, text.find("\n#", others) - others);
  for (const catalogue::Definition& entry : catalogue::definitions()) {
    EXPECT_THAT(can_discard_records(entry.key) ? first : second,
                HasSubstr(fmt::format("`{}`", entry.key)));
  }
}

TEST_F(DataLossTest, ADroppedOverrideIsEvaluatedWithWhatTheBrokersUse) {
  enum Verdict { allowed, refused };
  struct Case {
    ConfigMap live;
    const char* kept;
    ConfigMap on_brokers;
    Verdict verdict;
  };
  const std::string unclean = "unclean.leader.election.enable";
  const ConfigMap tombstones = {{"cleanup.policy", "compact"}, {"delete.retention.ms", a_day}};
  const ConfigMap append_time = {{"message.timestamp.type", "LogAppendTime"}};
  const std::vector<Case> cases = {
      {{{"retention.ms", a_week}}, "", {}, allowed},
      {{{"retention.ms", a_week}}, "", {{"log.retention.ms", a_day}}, refused},
      {{{unclean, "false"}}, "", {}, allowed},
      {{{unclean, "false"}}, "", {{unclean, "true"}}, refused},
      {tombstones, "cleanup.policy: compact", {}, allowed},
      {tombstones, "cleanup.policy: compact", {{"log.cleaner.delete.retention.ms", "1"}}, refused},
      {append_time, "", {}, refused},
      {append_time, "", {{"log.message.timestamp.type", "LogAppendTime"}}, allowed},
      {append_time, "retention.ms: infinite", {}, allowed},
      {{{"message.timestamp.before.max.ms", an_hour}}, "", {}, refused},
      {{{"message.timestamp.before.max.ms", an_hour}},
       "message.timestamp.before.max.ms: 1d",
       {},
       allowed},
      {{},
       "message.timestamp.type: LogAppendTime, message.timestamp.before.max.ms: 1h",
       {},
       allowed},
  };
  const auto built_in = cluster.static_configs;
  for (const auto& [live, kept, on_brokers, verdict] : cases) {
    cluster.static_configs = built_in;
    overrides() = live;
    // Broker 1 alone differs.
    for (const auto& [key, value] : on_brokers) cluster.static_configs[1][key] = value;
    if (verdict == allowed)
      for (const auto& [key, value] : on_brokers) set_static(key, value);
    EXPECT_EQ(planned(fmt::format("topics: [{{name: t, config: {{{}}}}}]", kept)),
              verdict == refused ? "refuse t data-loss" : "alter-config t")
        << ::testing::PrintToString(live) << ::testing::PrintToString(on_brokers);
  }
}

TEST_F(DataLossTest, OnlyTheBrokersThatHoldTheTopicCount) {
  overrides()["retention.ms"] = a_week;
  cluster.broker_configs["3"]["log.retention.ms"] = an_hour;
  EXPECT_EQ(planned(inherits), "alter-config t");
  cluster.stop_broker(2);
  EXPECT_EQ(planned(inherits), "refuse t data-loss");
}

TEST_F(DataLossTest, DroppingTheClustersOverrideIsEvaluatedWithTheStaticValue) {
  cluster_default()["unclean.leader.election.enable"] = "false";
  EXPECT_EQ(planned(with_default("")), "alter-config <default>");
  set_static("unclean.leader.election.enable", "true");
  EXPECT_EQ(planned(with_default("")), "refuse <default> data-loss");
}

TEST_F(DataLossTest, ATopicIsEvaluatedWithTheDefaultThatThePlanLeaves) {
  overrides()["retention.ms"] = a_week;
  EXPECT_EQ(planned(inherits + lower_default), "alter-config <default>; refuse t data-loss");
  EXPECT_EQ(planned(inherits + with_default("log.retention.ms: 1h")),
            "alter-config t; refuse <default> data-loss");

  set_static("log.retention.ms", a_day);
  EXPECT_EQ(planned(inherits + with_default("log.retention.ms: 7d")),
            "alter-config t; alter-config <default>");
  EXPECT_EQ(planned(inherits + with_default("log.retention.ms: 7d, num.io.threads: 16")),
            "refuse t data-loss; refuse <default> invalid-config");
}

TEST_F(DataLossTest, NoTopicPassesThroughAShorterRetentionWhileDefaultsChange) {
  std::vector<std::string> order;
  cluster.intercept = [&](const Write& write, const auto& make) {
    if (std::holds_alternative<AlterConfig>(write)) order.push_back(resource_of(write).name);
    return make();
  };
  add_topic(cluster.state, "a", {{1}}, {{"retention.ms", an_hour}});
  cluster.tick();
  apply("topics: [{name: a}, {name: t, config: {retention.ms: 7d}}]\n" + lower_default);
  EXPECT_THAT(order, ElementsAre("t", "<default>", "a"));
}

TEST_F(DataLossTest, ADefaultIsNotLoweredIfAnOverrideThatGoesFirstFails) {
  cluster.intercept = [&](const Write& write, const auto& make) {
    return resource_of(write).name == "t" ? WriteOutcome{WriteOutcome::Kind::rejected} : make();
  };
  const auto outcomes =
      cluster.run(plan("topics: [{name: t, config: {retention.ms: 7d}}]\n" + lower_default));
  EXPECT_EQ(outcomes.at(1).kind, Outcome::Kind::skipped);
  EXPECT_TRUE(cluster_default().empty());
}

TEST_F(DataLossTest, ADefaultIsNotLoweredIfAnOverrideIsRefusedOrPaused) {
  const auto with = [](const std::string& more) {
    return fmt::format("topics: [{{name: t, config: {{retention.ms: 7d}}, {}}}]\n{}", more,
                       lower_default);
  };
  EXPECT_EQ(planned(with("partitions: 1")), "alter-config t; alter-config <default>");
  EXPECT_EQ(planned(with("replicationFactor: 1")),
            "refuse t reduce-replication; refuse <default> busy");
  EXPECT_EQ(planned(with("replicationFactor: 4")), "refuse t placement; refuse <default> busy");
  EXPECT_EQ(planned(with("paused: true")), "refuse <default> busy");
}

TEST_F(DataLossTest, NoLogConfigIsChangedOnABrokerThatWouldLoseItsStaticRetention) {
  set_static("log.retention.ms", "-1");
  cluster.state.defaults.brokers[1].loses_static_retention = true;
  const std::string harmless = with_default("message.max.bytes: 2MiB");
  EXPECT_EQ(planned(harmless), "refuse <default> data-loss");
  EXPECT_THAT(plan(harmless).refusals.at(0).hint, HasSubstr("declare log.retention.ms"));
  EXPECT_EQ(planned(with_default("num.io.threads: 8")), "alter-config <default>");
  EXPECT_EQ(planned(with_default("message.max.bytes: 2MiB, log.retention.ms: infinite")),
            "alter-config <default>");

  cluster_default()["log.retention.ms"] = "-1";
  EXPECT_EQ(planned(with_default("")), "refuse <default> data-loss");

  overrides()["retention.ms"] = "-1";
  cluster_default().clear();
  EXPECT_EQ(planned(inherits), "alter-config t");
  cluster_default()["message.max.bytes"] = "2097152";
  EXPECT_EQ(planned(inherits), "refuse t data-loss");
}

TEST_F(DataLossTest, ARefusalOverAnUnknownDefaultNamesTheBrokerThatIsDown) {
  cluster.stop_broker(2);
  EXPECT_THAT(plan("topics: [{name: t, config: {retention.ms: 30d}}]").refusals.at(0).hint,
              HasSubstr("broker 2 is down"));
}

TEST_F(DataLossTest, ARollbackByHandDoesNotRenewAConsent) {
  const std::string before = "topics: [{name: t, config: {retention.ms: 7d}}]";
  const std::string after =
      "topics: [{name: t, config: {retention.ms: 1h},"
      " allow: [{rule: data-loss, key: retention.ms, from: 7d}]}]";
  for (const std::string& manifest : {before, after, before}) apply(manifest);
  EXPECT_EQ(planned(after), "refuse t data-loss");

  cluster.state.store_topic_entries = std::exchange(cluster.state.store_entries, {});
  EXPECT_EQ(planned(after), "refuse t data-loss");
}

TEST_F(DataLossTest, ARefusedClusterDefaultHoldsBackNoBrokersSafeChange) {
  cluster.broker_configs["2"]["log.retention.ms"] = a_week;
  EXPECT_EQ(planned("brokerConfigs: [{broker: 2, state: absent},"
                    " {broker: '<default>', config: {log.retention.ms: 1h}}]"),
            "alter-config 2; refuse <default> data-loss");
}

TEST_F(DataLossTest, ABrokerThatAnUnfinishedMoveLeavesStillCounts) {
  overrides()["retention.ms"] = a_week;
  cluster.static_configs[1]["log.retention.ms"] = an_hour;
  cluster.state.store_entries[move_entry_key("t").name] =
      encode(MoveEntry{cluster.state.topics.at("t").identity, {{0, {1, 2}, {3, 2}}}});
  EXPECT_THAT(planned(inherits), HasSubstr("refuse t data-loss"));
}

TEST_F(DataLossTest, ADefaultThatFallsAfterThePlanStopsTheWrite) {
  overrides()["retention.ms"] = a_week;
  const SavedPlan saved = save(inherits);
  cluster_default()["log.retention.ms"] = "-1";
  EXPECT_EQ(staleness(saved), "");

  cluster_default()["log.retention.ms"] = an_hour;
  EXPECT_THAT(staleness(saved), HasSubstr("retention.ms would now go from 7d to 1h"));
  EXPECT_THAT(cluster.run(saved.plan).at(0).detail, HasSubstr("from 7d to 1h"));
  EXPECT_EQ(overrides().size(), 1U);
}

TEST_F(DataLossTest, ConsentToOneLossIsNotConsentToAGreaterOne) {
  overrides()["retention.ms"] = "-1";
  options.settings.allow = {Rule::data_loss};
  const SavedPlan saved = save(inherits);
  EXPECT_EQ(staleness(saved), "");
  cluster_default()["log.retention.ms"] = an_hour;
  EXPECT_THAT(staleness(saved), HasSubstr("from infinite to 1h"));
}

TEST_F(DataLossTest, AMoveIsRefusedOnlyWhereADestinationIsKnownToKeepLess) {
  options.replacements = {{1, 3}};
  EXPECT_EQ(planned("topics: []"), "reassign t");
  EXPECT_EQ(warnings("topics: []"), "");

  cluster.static_configs[3]["log.retention.ms"] = an_hour;
  EXPECT_EQ(planned("topics: []"), "refuse t data-loss");
  EXPECT_EQ(planned("topics: [{name: t, config: {retention.ms: 7d}}]"),
            "alter-config t; reassign t");
  overrides()["cleanup.policy"] = "compact";
  EXPECT_EQ(planned("topics: []"), "reassign t");

  cluster.static_configs.erase(3);
  EXPECT_EQ(planned("topics: []"), "reassign t");
  EXPECT_THAT(warnings("topics: []"), HasSubstr("a destination of 't' may keep fewer records"));
}

TEST_F(DataLossTest, LeadershipDoesNotGoToAReplicaThatKeepsLess) {
  cluster.static_configs[2]["log.retention.ms"] = an_hour;
  EXPECT_EQ(planned("topics: [{name: t, replicaAssignment: [[2, 1]]}]"), "refuse t data-loss");
}

TEST_F(DataLossTest, AMoveIsCheckedAgainBeforeItStartsAndKeepsItsConsent) {
  const std::string manifest = "topics: [{name: t, replicaAssignment: [[1, 3]]}]";
  const Plan early = plan(manifest);
  cluster.broker_configs["3"]["log.retention.ms"] = an_hour;
  EXPECT_THAT(cluster.run(early).at(0).detail, HasSubstr("from 7d to 1h"));
  EXPECT_EQ(cluster.state.topics.at("t").assignment, (Assignment{{1, 2}}));

  options = PlanOptions::for_command(options.settings);
  EXPECT_EQ(planned(manifest), "refuse t data-loss");

  // The run that had consent dies after storing the MoveEntry.
  options = {.settings = {.allow = {Rule::data_loss}}};
  cluster.intercept = [](const Write& write, const auto& make) {
    const bool starts = std::holds_alternative<Reassign>(write);
    return starts ? WriteOutcome{WriteOutcome::Kind::retry} : make();
  };
  cluster.step({cluster.start(plan(manifest)).get()}, 20);
  cluster.step({}, 20);
  cluster.intercept = {};
  options = {};
  apply(manifest);
  EXPECT_EQ(cluster.state.topics.at("t").assignment, (Assignment{{1, 3}}));
}

TEST_F(DataLossTest, AnEntrysConsentIsSpentOnceUsedAndRenewedByRemovingIt) {
  const std::string plain = "topics: [{name: t, config: {retention.ms: 1d}}]";
  const std::string allowed =
      "topics: [{name: t, config: {retention.ms: 1d}, allow: "
      "[{rule: data-loss, key: retention.ms, from: infinite}]}]";
  overrides()["retention.ms"] = "-1";
  EXPECT_THAT(warnings(allowed), Not(HasSubstr("no longer needed")));
  apply(allowed);
  EXPECT_EQ(overrides()["retention.ms"], a_day);
  EXPECT_EQ(planned(allowed), "");
  EXPECT_THAT(warnings(allowed), HasSubstr("from: infinite} on 't' is no longer needed"));

  overrides()["retention.ms"] = "-1";
  EXPECT_THAT(plan(allowed).refusals.at(0).hint, HasSubstr("is spent"));
  apply(plain);
  EXPECT_EQ(planned(allowed), "alter-config t");
}

TEST_F(DataLossTest, ConsentThatAnEarlierReleaseUsedIsSpentByTheNextApply) {
  const std::string allowed =
      "topics: [{name: t, config: {retention.ms: 1d}, allow: "
      "[{rule: data-loss, key: retention.ms, from: infinite}]}]";
  overrides()["retention.ms"] = a_day;
  apply(allowed);
  overrides()["retention.ms"] = "-1";
  EXPECT_EQ(planned(allowed), "refuse t data-loss");
}

TEST_F(DataLossTest, ConsentToADeleteOrToFewerReplicasIsSpentToo) {
  const std::string fewer =
      "topics: [{name: t, replicationFactor: 1, allow: [reduce-replication]}]";
  apply(fewer);
  add_topic(cluster.state, "t", {{1, 2}});
  cluster.reset_health();
  EXPECT_EQ(planned(fewer), "refuse t reduce-replication");

  const std::string gone = "topics: [{name: t, state: absent, allow: [delete-nonempty]}]";
  cluster.usage["t"] = {1000, std::vector<std::string>()};
  apply(gone);
  EXPECT_FALSE(cluster.state.topics.contains("t"));
  add_topic(cluster.state, "t", {{1}});
  EXPECT_EQ(planned(gone), "refuse t delete-nonempty");
}

TEST_F(DataLossTest, AFailedChangeDoesNotSpendItsConsent) {
  const std::string allowed =
      "topics: [{name: t, config: {retention.ms: 1d}, allow: "
      "[{rule: data-loss, key: retention.ms, from: default}]}]";
  cluster.intercept = [](const Write& write, const auto& make) {
    const bool alters = std::holds_alternative<AlterConfig>(write);
    return alters ? WriteOutcome{WriteOutcome::Kind::rejected} : make();
  };
  apply(allowed);
  EXPECT_EQ(planned(allowed), "alter-config t");
}

using MinIsrTest = PlanningTest;

TEST_F(MinIsrTest, ADynamicDefaultCountsWhereTheBrokersCannotBeAsked) {
  cluster.static_configs.clear();
  cluster_default()["min.insync.replicas"] = "2";
  options.settings.allow = {Rule::reduce_replication};
  EXPECT_EQ(planned("topics: [{name: t, replicationFactor: 1}]"), "refuse t min-isr");
  EXPECT_EQ(planned("topics: [{name: new, partitions: 1, replicationFactor: 1}]"),
            "refuse new min-isr");
}

TEST_F(MinIsrTest, OnlyTheChangeThatCausesTheGapIsRefused) {
  overrides()["min.insync.replicas"] = "3";
  EXPECT_EQ(planned("topics: [{name: t, config: {min.insync.replicas: 3, segment.ms: 1h}}]"),
            "alter-config t");
  EXPECT_EQ(planned("topics: [{name: t, config: {min.insync.replicas: 4}}]"), "refuse t min-isr");

  overrides().clear();
  EXPECT_EQ(planned(with_default("min.insync.replicas: 2")), "alter-config <default>");
  EXPECT_EQ(planned(with_default("min.insync.replicas: 3")), "refuse <default> min-isr");
  EXPECT_EQ(planned("brokerConfigs: [{broker: 3, config: {min.insync.replicas: 3}}]"),
            "alter-config 3");
  cluster.broker_configs["3"]["min.insync.replicas"] = "3";
  EXPECT_EQ(planned("topics: [{name: t, replicaAssignment: [[1, 3]]}]"), "refuse t min-isr");
}

TEST_F(MinIsrTest, ADefaultRisesAfterTheReplicasThatItNeeds) {
  cluster.intercept = [&](const Write& write, const auto& make) {
    if (resource_of(write).name == "<default>") {
      EXPECT_EQ(cluster.state.topics.at("t").assignment.at(0).size(), 3U);
      EXPECT_TRUE(cluster.state.topics.at("t").moving.empty());
    }
    return make();
  };
  apply("topics: [{name: t, replicationFactor: 3}]\n" + with_default("min.insync.replicas: 3"));
  EXPECT_EQ(cluster_default()["min.insync.replicas"], "3");
}

TEST_F(MinIsrTest, AnUnknownDefaultMayAskForEveryBroker) {
  cluster.static_configs.clear();
  overrides()["min.insync.replicas"] = "2";
  EXPECT_EQ(planned(inherits), "refuse t min-isr");
  cluster.state.topics.at("t").assignment = {{1, 2, 3}};
  EXPECT_EQ(planned(inherits), "alter-config t");
}

TEST_F(MinIsrTest, ASavedPlanIsEvaluatedAgain) {
  const SavedPlan saved = save("topics: [{name: new, partitions: 1, replicationFactor: 1}]");
  EXPECT_EQ(staleness(saved), "");
  cluster_default()["min.insync.replicas"] = "2";
  EXPECT_THAT(staleness(saved), HasSubstr("[min-isr]"));
}

}  // namespace
}  // namespace topickeeper::testing::data_loss_tests
