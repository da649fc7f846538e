#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"
#include "planner/commands/store_copy.h"
#include "planner/resources/resource_type.h"
#include "planner/review/base_revision.h"
#include "report/review/review.h"
#include "report/text/plan.h"
#include "tests/unit/support/planning.h"

namespace topickeeper::testing::resource_type_tests {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

using ResourceTypes = PlanningTest;
using ReleaseSupport = PlanningTest;

std::string acl(const std::string& fields) {
  return fmt::format("acls: [{{principal: 'User:a', {}}}]\n", fields);
}

std::vector<Rule> rules_in(const Plan& plan) {
  std::vector<Rule> rules;
  rules.reserve(plan.refusals.size());
  for (const Refusal& refusal : plan.refusals) rules.push_back(refusal.rule);
  return rules;
}

// An entry of each type, with room for one more key.
const std::map<ResourceKind, std::string> entries = {
    {ResourceKind::topic, "topics: [{{name: n, partitions: 1, replicationFactor: 1{}}}]"},
    {ResourceKind::broker, "brokerConfigs: [{{broker: 1, config: {{max.connections: 5}}{}}}]"},
    {ResourceKind::quota, "quotas: [{{user: a, config: {{producer_byte_rate: 5}}{}}}]"},
    {ResourceKind::acl, "acls: [{{principal: 'User:a', topic: t, operations: [read]{}}}]"},
    {ResourceKind::scram_user,
     "scramUsers: [{{name: a, mechanism: SCRAM-SHA-512, passwordSecret: a{}}}]"},
};

TEST_F(ResourceTypes, EveryTypeIsOwnedPausedAndRemovedAlike) {
  options.settings.ignore_configs = {"*"};
  for (const ResourceType* type : resource_types()) {
    SCOPED_TRACE(type->noun);
    const std::string present = fmt::format(fmt::runtime(entries.at(type->kind)), "");
    const std::string absent = fmt::format(fmt::runtime(entries.at(type->kind)), ", state: absent");
    cluster.state.store_entries.clear();
    options.settings.owner = "us";
    EXPECT_THAT(plan_summary(plan(present)),
                StartsWith(type == &broker_type ? "Plan: 0 to add, 1" : "Plan: 1 to add, 0"));
    apply(present);
    EXPECT_EQ(planned(present), "");
    EXPECT_EQ(plan_summary(plan(absent)), "Plan: 0 to add, 0 to change, 1 to destroy.");

    options.settings.paused = true;
    EXPECT_EQ(plan(absent).paused.size(), 1U);
    options.settings.paused = false;
    options.settings.owner = "them";
    EXPECT_EQ(rules_in(plan(absent)), std::vector{Rule::other_owner});

    options.settings.owner = "us";
    apply(absent);
    EXPECT_EQ(planned(absent), "");
    EXPECT_NE(planned(present), "");
    EXPECT_TRUE(cluster.state.store_entries.empty());
  }
}

TEST_F(ResourceTypes, ARevisionThatMayBeIncompletePrunesNoType) {
  options.settings = {.owner = "us", .prune = true, .allow = {Rule::mass_delete}};
  options.settings.kafka_version = {3, 9};
  std::string all;
  for (const ResourceType* type : resource_types())
    all += fmt::format(fmt::runtime(entries.at(type->kind)), "") + "\n";
  apply(all);
  Desired nothing = declared("");
  EXPECT_EQ(cluster.plan(nothing, options).changes.size(), resource_types().size());
  nothing.incomplete = "a submodule is missing";
  const Plan plan = cluster.plan(nothing, options);
  EXPECT_EQ(outline(plan), "");
  EXPECT_EQ(plan.warnings.at(0).message, "nothing is pruned, since a submodule is missing");
}

TEST_F(ResourceTypes, ABranchThatDropsAnAclSaysThatTheAccessStays) {
  const Desired base = desired_from_files({{"t.yaml", acl("topic: t, operations: [read]")}});
  cluster.run(cluster.plan(base, options));
  const Desired branch = declared("");
  const Plan shown = with_origins({branch, options, cluster.plan(branch, options)},
                                  {base, options, cluster.plan(base, options)}, {});
  EXPECT_THAT(review_markdown({.plan = &shown}),
              StartsWith("### 1 ACL no longer declared, but the access stays"));
  EXPECT_THAT(plan_text(shown, {}), Not(HasSubstr("matches the manifests")));
  EXPECT_THAT(plan_text(shown, {}), HasSubstr("acl allow User:a read on topic t"));
}

TEST_F(ResourceTypes, AnAclThatCannotMatchAsMeantSaysWhy) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"topic: 'pay-*'", "use pattern: prefixed"},
      {"topic: '*', pattern: prefixed", "a prefix is plain text"},
      {"topic: 'a,b'", "no topic can have such a name"},
      {"topic: t, host: localhost", "IP address, not a name"},
      {"topic: t, host: '::1'", "0:0:0:0:0:0:0:1"},
      {"topic: t, host: 10.0.0.0/8", "a range"},
      {"cluster: true", "never asks for read on a cluster"},
  };
  for (const auto& [fields, why] : cases)
    EXPECT_THAT(warnings(acl(fields + ", permission: deny, operations: [read]")), HasSubstr(why));
  for (const char* principal : {"user:a", "User:a*", "User: a"}) {
    EXPECT_THAT(warnings(fmt::format("acls: [{{principal: '{}', topic: t, operations: [read]}}]",
                                     principal)),
                HasSubstr("cannot match"));
  }
  for (const char* fields : {"topic: '*'", "topic: pay-, pattern: prefixed",
                             "group: g, host: 10.1.2.3", "topic: t, host: '0:0:0:0:0:0:0:1'"})
    EXPECT_EQ(warnings(acl(fields + std::string(", operations: [read, describe]"))), "");
}

TEST_F(ResourceTypes, ASlashInAnAclIsRefusedOnlyWhereZooKeeperHoldsIt) {
  const Desired desired =
      desired_from_files({{"t.yaml", acl("group: team/app, operations: [read]")}});
  EXPECT_EQ(rules_in(cluster.plan(desired, options)), std::vector{Rule::invalid_config});
  FakeCluster kraft(cluster.state, BackendKind::admin);
  EXPECT_EQ(kraft.plan(desired, options).changes.size(), 1U);
}

TEST_F(ResourceTypes, ThrottlesThatNoMoveExplainsDrawAWarning) {
  overrides()["leader.replication.throttled.replicas"] = "*";
  EXPECT_EQ(warnings("topics: [{name: t}]"), "");
  overrides()["leader.replication.throttled.replicas"] = "0:1";
  EXPECT_THAT(warnings("topics: [{name: t}]"), HasSubstr("throttles that no move explains"));
}

TEST_F(ResourceTypes, AMoveWhoseStoreEntriesAreDeletedIsNoSuccess) {
  cluster.intercept = [&](const Write& write, const auto& make) {
    if (std::holds_alternative<Reassign>(write)) cluster.state.store_entries.clear();
    return make();
  };
  EXPECT_THAT(cluster.run(plan("topics: [{name: t, replicaAssignment: [[1, 3]]}]")).at(0).detail,
              HasSubstr("its throttles are still set"));
}

TEST_F(ResourceTypes, ADeleteRespectsAnOwnerInTheOtherStore) {
  const ResourceKey quota = key_of(QuotaEntity{"a"});
  apply("quotas: [{user: a, config: {producer_byte_rate: 5}}]");
  const std::string absent = "quotas: [{user: a, state: absent}]";
  (*cluster.state.store_topic_entries)[owner_entry_key(quota).name] = encode(OwnerEntry{"them"});
  EXPECT_EQ(rules_in(plan(absent)), std::vector{Rule::other_owner});
  options.settings.owner = "them";
  EXPECT_TRUE(plan(absent).refusals.empty());
}

TEST_F(ResourceTypes, AStoreCopyDoesNotPassOverAConflictOfOwners) {
  const std::string name = owner_entry_key(key_of(QuotaEntity{"a"})).name;
  const State source{.store_entries = {{name, encode(OwnerEntry{"us"})}}};
  const State target{.store_entries = {{name, encode(OwnerEntry{"them"})}}};
  EXPECT_EQ(rules_in(plan_store_copy(source, target, options)), std::vector{Rule::other_owner});
  options.settings.allow = {Rule::other_owner};
  EXPECT_EQ(plan_store_copy(source, target, options).changes.size(), 1U);
}

TEST_F(ResourceTypes, ADrainDoesNotMoveAPausedTopicThatASelectorLeavesOut) {
  options.settings.drain = {1};
  const std::string manifest =
      "topics: [{name: t, paused: true}, {name: u, state: absent, labels: {team: a}}]";
  const LoadResult loaded = load_manifests({{"t.yaml", manifest}}, {.selectors = {"team=a"}});
  EXPECT_EQ(outline(cluster.plan(loaded.desired, options)), "refuse t placement");
}

TEST_F(ResourceTypes, ABranchIsCheckedAgainstItsBaseByTheSameRules) {
  const auto check = [&](const std::string& base, const std::string& branch) {
    const Desired desired = desired_from_files({{"t.yaml", branch}});
    options.scope.basis = PlanBasis::declared;
    return outline(make_plan(desired,
                             assumed_state(desired_from_files({{"t.yaml", base}}), options.settings,
                                           desired, options.settings),
                             options));
  };
  const std::string week = "brokerConfigs: [{broker: '<default>', config: {log.retention.ms: 7d}}]";
  EXPECT_EQ(check(week, week), "");
  EXPECT_EQ(check(week, "brokerConfigs: [{broker: '<default>', config: {log.retention.ms: 1h}}]"),
            "refuse <default> data-loss");
  EXPECT_EQ(check("topics: [{name: a}]", "topics: [{name: a, state: absent}]"), "");
  EXPECT_EQ(check("topics: [{name: a}]", "topics: [{name: a, config: {min.insync.replicas: 2}}]"),
            "");
  const std::string short_on_3 = "\nbrokerConfigs: [{broker: 3, config: {log.retention.ms: 1h}}]";
  const std::string on_1 =
      "topics: [{name: a, replicaAssignment: [[1]], config: {retention.ms: 1d}}]";
  EXPECT_EQ(check(on_1 + short_on_3, "topics: [{name: a, replicaAssignment: [[2]]}]" + short_on_3),
            "");
  EXPECT_EQ(check(on_1 + short_on_3, "topics: [{name: a, replicaAssignment: [[3]]}]" + short_on_3),
            "refuse a data-loss");
  options.settings = {.owner = "us", .prune = true, .protect = {"a"}};
  EXPECT_EQ(check("topics: [{name: a}, {name: b}]", "topics: [{name: b}]"),
            "refuse a protected-topic");
}

TEST_F(ReleaseSupport, EachWriteNeedsTheReleaseThatBroughtIt) {
  const std::vector<std::tuple<std::string, KafkaVersion, KafkaVersion>> cases = {
      {"brokerConfigs: [{broker: '<default>', config: {log.cleaner.threads: 2}}]", {1, 0}, {1, 1}},
      {"brokerConfigs: [{broker: 1, config: {max.connections: 9}}]", {2, 2}, {2, 3}},
      {"brokerConfigs: [{broker: 1, config: {compression.type: zstd}}]", {2, 0}, {2, 1}},
      {"brokerConfigs: [{broker: 1, config: {log.cleaner.max.compaction.lag.ms: 9d}}]",
       {2, 2},
       {2, 3}},
      {"quotas: [{user: a, config: {request_percentage: 5}}]", {0, 10, 2}, {0, 11}},
      {"quotas: [{user: a, config: {controller_mutation_rate: 5}}]", {2, 6}, {2, 7}},
      {"quotas: [{clientId: a b, config: {producer_byte_rate: 5}}]", {0, 11}, {1, 0}},
      {acl("topic: t, operations: [describeConfigs]"), {0, 10, 2}, {0, 11}},
      {acl("topic: t, pattern: prefixed, operations: [read]"), {1, 1}, {2, 0}},
      {acl("user: b, operations: [createTokens]"), {2, 4}, {3, 3}},
      {"topics: [{name: t, partitions: 2}]", {0, 10, 0}, {0, 10, 1}},
  };
  for (const auto& [manifest, too_old, enough] : cases) {
    options.settings.kafka_version = too_old;
    const Plan refused = plan(manifest);
    ASSERT_EQ(rules_in(refused), std::vector{Rule::invalid_config}) << manifest;
    EXPECT_THAT(refused.refusals[0].message, HasSubstr("needs Kafka " + to_string(enough)));
    options.settings.kafka_version = enough;
    EXPECT_EQ(plan(manifest).changes.size(), 1U) << manifest;
  }
}

TEST_F(ReleaseSupport, TheBrokersOverruleAndARepositoryOnlyTightens) {
  const std::string zstd = "topics: [{name: t, config: {compression.type: zstd}}]";
  cluster.state.release = {.at_most = KafkaVersion{1, 1}};
  EXPECT_EQ(planned(zstd), "refuse t invalid-config");

  options.settings.kafka_version.reset();
  options.settings.repository_kafka_version = {3, 9};
  cluster.state.release = {};
  EXPECT_EQ(planned(zstd), "refuse t invalid-config");
  cluster.state.release = {.at_least = KafkaVersion{2, 7}};
  EXPECT_EQ(planned(zstd), "alter-config t");
  options.settings.repository_kafka_version = {2, 0};
  EXPECT_EQ(planned(zstd), "refuse t invalid-config");
}

TEST_F(ReleaseSupport, AThreadPoolMayOnlyHalveOrDouble) {
  const auto threads = [&](int count) {
    return planned(
        fmt::format("brokerConfigs: [{{broker: 1, config: {{num.io.threads: {}}}}}]", count));
  };
  for (const int count : {2, 8}) EXPECT_EQ(threads(count), "alter-config 1");
  for (const int count : {1, 9}) EXPECT_EQ(threads(count), "refuse 1 invalid-config");
  cluster.broker_configs["1"]["num.io.threads"] = "16";
  EXPECT_EQ(planned("brokerConfigs: [{broker: 1, config: {}}]"), "refuse 1 invalid-config");
}

TEST_F(ReleaseSupport, AWriteIsDoneOnlyOnceTheBrokersConfirmIt) {
  const auto outcome = [&](Confirmation::Kind kind, const char* value) {
    cluster.confirmation = {kind, "broker 2"};
    const Plan planned =
        plan(fmt::format("topics: [{{name: t, config: {{segment.ms: {}}}}}]", value));
    return outcomes_text(planned, cluster.run(planned), {});
  };
  EXPECT_THAT(outcome(Confirmation::Kind::confirmed, "1h"), HasSubstr("Apply complete"));
  EXPECT_THAT(outcome(Confirmation::Kind::unavailable, "2h"), HasSubstr("unconfirmed: broker 2"));
  EXPECT_THAT(outcome(Confirmation::Kind::pending, "3h"),
              HasSubstr("failed: change segment.ms on topic t: written, but not confirmed"));
}

}  // namespace
}  // namespace topickeeper::testing::resource_type_tests
