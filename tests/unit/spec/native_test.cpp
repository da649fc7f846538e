#include "spec/limits.h"
#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

TEST(Native, MergesDefaultsAndClusterValues) {
  const std::string text = R"(
topics:
  - name: orders
    partitions: 12
    config: {retention.ms: 7d, segment.ms: null}
    clusters:
      dev: {partitions: 1, config: {min.insync.replicas: null}}
  - {name: audit, replicaAssignment: "1:2, 2:3", onlyOn: prod}
  - {name: audit, state: absent, onlyOn: [dev]}
defaults:
  replicationFactor: 3
  config: {min.insync.replicas: 2, segment.ms: 1h}
  clusters: {dev: {replicationFactor: 1}}
)";
  EXPECT_EQ(outcome(load_text(text, {.cluster = "dev"})), outcome(load_text(R"(topics:
- {name: audit, state: absent, replicationFactor: 1, config: {min.insync.replicas: 2, segment.ms: 1h}}
- {name: orders, partitions: 1, replicationFactor: 1, config: {retention.ms: 7d}})")));

  const LoadResult prod = load_text(text, {.cluster = "prod"});
  ASSERT_EQ(prod.desired.topics.size(), 2U) << outcome(prod);
  EXPECT_EQ(prod.desired.topics[0].assignment->value, (Assignment{{1, 2}, {2, 3}}));
  EXPECT_EQ(prod.desired.topics[0].replication_factor->value, 2);
  const TopicSpec& orders = prod.desired.topics[1];
  EXPECT_EQ(to_string(orders.where), "t.yaml:3:11");
  EXPECT_EQ(to_string(orders.replication_factor->where), "t.yaml:11:22");
  EXPECT_EQ(orders.config.values.at("retention.ms").value, "604800000");

  EXPECT_THAT(outcome(load_text(text, {})), testing::HasSubstr("--cluster is required"));
  EXPECT_EQ(outcome(load_text(text, {.cluster = "prd"})),
            "0:0 unknown cluster 'prd' (did you mean 'prod'?)\n");
  EXPECT_THAT(outcome(load_text(text, {.settings = {.clusters = {{"dev", {}}}}, .cluster = "dev"})),
              testing::StartsWith("8:58 the settings have no cluster 'prod'"));
}

TEST(Native, EveryKeyOfATopicSurvivesExport) {
  const std::string text = R"(topics:
  - name: "__a"
    description: "one\x0atwo"
    state: unmanaged
    paused: true
    partitions: 1
    replicationFactor: 2
    replicaAssignment: [[2, 1]]
    brokers: [1, 2, 3]
    config:
      cleanup.policy: [compact, delete]
      min.insync.replicas: 3
    ignoreConfigs: ["vendor.*"]
    allow: [min-isr, {rule: data-loss, key: retention.ms, from: 30d}]
    labels:
      team: pay
)";
  EXPECT_EQ(outcome(load_text(text)), text);
  EXPECT_EQ(load_text(text).desired.topics.at(0).allow.at(1).from, "2592000000");
}

TEST(Native, ErrorsHaveALocationAndAHint) {
  const std::string a = "topics:\n- name: a\n  ";
  expect_mistakes({
      {"# nothing\n---\n", "0:0 no manifests found"},
      {"topics:\n", "1:1 expected a list of topics, found no value"},
      {"acl: []", "1:1 unknown key 'acl' (did you mean 'acls'?)"},
      {"version: 2", "1:10 unknown format version"},
      {"defaults: {state: absent}", "1:12 'state' cannot be set in a map of defaults"},
      {"topics: [{partitions: 1}]", "1:10 this topic has no 'name'"},
      {"topics: [{name: a/b}]", "1:17 'a/b' is not a valid topic name"},
      {"defaults: {config: {segment.ms: }}\ntopics: [{name: a}, {name: b}]",
       "1:21 segment.ms has no value"},
      {a + "partitinos: 3", "3:3 unknown key 'partitinos' (did you mean 'partitions'?)"},
      {a + "partitions: 0", "3:15 partitions must be at least 1"},
      {a + "partitions: 1.5", "3:15 '1.5' is not a whole number"},
      {a + "state: absnet", "3:10 unknown state 'absnet' (did you mean 'absent'?)"},
      {a + "paused: yes", "3:11 expected true or false"},
      {a + "onlyOn: []", "3:11 onlyOn names no cluster"},
      {a + "replicaAssignment: [[1, 1]]", "3:23 broker 1 is listed twice"},
      {a + "replicaAssignment: [[1, 2], [3]]", "3:31 partition 1 has 1 replica"},
      {a + "replicaAssignment: '1:2,'", "3:22 '' is not a broker id"},
      {a + "replicaAssignment: 1:2\n  brokers: [1]", "4:12 replicaAssignment uses broker 2"},
      {a + "replicaAssignment: 1:2\n  clusters: {dev: {partitions: 2}}",
       "4:32 partitions is 2, but"},
      {a + "config: {retention.ms: null}", "3:26 retention.ms has no value"},
      {a + "config: {retention.ms: 1y}", "3:26 retention.ms: '1y' is not a duration"},
      {a + "config: {message.max.bytes: 1}", "3:12 'message.max.bytes' is a broker's setting"},
      {a + "config: {leader.replication.throttled.replicas: '*'}",
       "3:12 leader.replication.throttled.replicas is a replication throttle"},
      {a + "config: {segment.ms: 1}\n  ignoreConfigs: [segment.ms]", "3:24 segment.ms is both in"},
      {a + "config: {min.compaction.lag.ms: 2, max.compaction.lag.ms: 1}",
       "3:35 min.compaction.lag.ms (2) is above"},
      {a + "allow: [data-loss]", "3:11 on a topic, data-loss must name the live value"},
      {a + "allow: [partition-shrink]", "3:11 nothing lifts"},
      {a + "onlyOn: [x, y]\n- {name: a, onlyOn: y}",
       "4:10 topic 'a' is already declared at t.yaml:2:9"},
      {a + "onlyOn: x\n---\ntopics: [{name: a}]",
       "5:17 topic 'a' is already declared at t.yaml:2:9"},
  });
}

TEST(Native, ExtraConfigsAcceptUnknownKeys) {
  const std::string text = "topics: [{name: a, config: {vendor.tier: hot}}]";
  const LoadResult warned = load_text(text);
  ASSERT_EQ(warned.diagnostics.size(), 1U);
  EXPECT_EQ(warned.diagnostics[0].severity, Severity::warning);
  EXPECT_EQ(warned.desired.topics.at(0).config.values.at("vendor.tier").value, "hot");
  EXPECT_EQ(
      listed(
          load_text(text, {.settings = {.common = {.extra_configs = {"vendor.*"}}}}).diagnostics),
      "");
}

TEST(Native, DiagnosticsAreBoundedWithoutLosingTheErrors) {
  std::string text = "topics:\n";
  for (int i = 0; i < 500; ++i) text += fmt::format("- {{name: t{}, partitions: 0}}\n", i);
  const Diagnostics found = load_text(text).diagnostics;
  ASSERT_EQ(found.size(), spec::max_diagnostics + 1);
  EXPECT_EQ(found.front().where.line, 2);
  EXPECT_EQ(found.back().severity, Severity::note);
}

}  // namespace
}  // namespace topickeeper::spec_test
