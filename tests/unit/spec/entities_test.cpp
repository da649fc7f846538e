#include "cluster/resources/entities.h"

#include "cluster/config/catalogue.h"
#include "cluster/config/entity_catalogue.h"
#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// "name key=value" for each, or what was found wrong.
std::vector<std::string> entity_lines(const LoadResult& loaded) {
  if (has_errors(loaded.diagnostics)) return {listed(loaded.diagnostics)};
  std::vector<std::string> lines;
  for (const EntitySpec& entity : loaded.desired.entities) {
    std::string& line = lines.emplace_back(entity.resource.name);
    if (entity.resource.kind == ResourceKind::acl) continue;
    for (const auto& [key, value] : entity.config.values) line += " " + key + "=" + value.value;
  }
  return lines;
}

std::string kafka_user(std::string_view metadata, std::string_view spec) {
  return fmt::format(
      "---\napiVersion: kafka.strimzi.io/v1\nkind: KafkaUser\nmetadata: {{{}}}\nspec: {}\n",
      metadata, spec);
}

constexpr const char* every_kind_of_entity = R"(
quotas:
  - {user: "CN=a b", clientId: <default>, config: {producer_byte_rate: 10MiB, request_percentage: 12.50}}
brokerConfigs:
  - {broker: 2, config: {log.retention.ms: 7d, vendor.list: [a, b]}, ignoreConfigs: ["ssl.*"],
     allow: [{rule: data-loss, key: log.retention.ms, from: 30d}]}
  - {broker: <default>, state: absent}
acls:
  - {principal: "User:a", topic: t, pattern: prefixed, operations: [READ, describe_configs]}
  - {principal: "User:a", cluster: true, permission: deny, host: 192.0.2.1, operations: Idempotent-Write}
)";

TEST(EntityManifests, LoadAsResources) {
  EXPECT_THAT(entity_lines(load_text(every_kind_of_entity)),
              ElementsAre("2 log.retention.ms=604800000 vendor.list=a,b", "<default>",
                          "users/CN%3Da%20b/clients/<default> producer_byte_rate=10485760 "
                          "request_percentage=12.5",
                          "cluster/literal/kafka-cluster/User%3Aa/idempotentWrite/deny/192.0.2.1",
                          "topic/prefixed/t/User%3Aa/describeConfigs/allow/%2A",
                          "topic/prefixed/t/User%3Aa/read/allow/%2A"));
}

TEST(EntityManifests, LoadBackFromTheirExport) {
  const LoadResult first = load_text(every_kind_of_entity);
  const std::string exported = outcome(first);
  for (const char* kept : {"producer_byte_rate: 10MiB", "state: absent", "from: 30d", "ssl.*",
                           "operations: [describeConfigs, read]"}) {
    EXPECT_THAT(exported, HasSubstr(kept));
  }
  const LoadResult second = load_text(exported);
  EXPECT_EQ(entity_lines(second), entity_lines(first));
  EXPECT_EQ(outcome(second), exported);
  EXPECT_THAT(second.desired.never_pruned, ElementsAre("*"));
}

TEST(EntityManifests, NameTheirMistakes) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"quotas: [{config: {}}]", "no 'user' or 'clientId'"},
      {"quotas: [{user: a, config: {producer_bytes_rate: 1}}]", "mean 'producer_byte_rate'"},
      {"quotas: [{user: a, config: {producer_byte_rate: 1.5}}]", "producer_byte_rate: "},
      {"quotas: [{user: a, config: {request_percentage: 0}}]", "not a number above 0"},
      {"quotas: [{user: a}, {user: a}]", "1:21 quota of user a is already declared at t.yaml:1:10"},
      {"brokerConfigs: [{broker: all}]", "not a broker id"},
      {"brokerConfigs: [{broker: 1}, {broker: 01}]", "already declared"},
      {"brokerConfigs: [{broker: 1, config: {retention.ms: 1}}]", "mean 'log.retention.ms'"},
      {"brokerConfigs: [{broker: 1, config: {log.retention.hours: 1}}]", "running broker"},
      {"brokerConfigs: [{broker: 1, config: {num.io.thread: 1}}]", "mean 'num.io.threads'"},
      {"brokerConfigs: [{broker: 1, config: {leader.replication.throttled.rate: 1}}]", "throttle"},
      {"acls: [{principal: a, topic: t, operations: read}]", "not Type:name"},
      {"acls: [{principal: 'User:a', topic: t, group: g, operations: read}]", "has both"},
      {"acls: [{principal: 'User:a', operations: read}]", "names no resource"},
      {"acls: [{principal: 'User:a', cluster: false, operations: alter}]", "kafka-cluster"},
      {"acls: [{principal: 'User:a', topic: t, operations: []}]", "no 'operations'"},
      {"acls: [{principal: 'User:a', topic: t, operations: reed}]", "mean 'read'"},
      {"acls: [{principal: 'User:a', topic: t, operations: read, config: {}}]", "cannot be set"},
  };
  for (const auto& [text, expected] : cases) {
    const LoadResult loaded = load_text(text);
    EXPECT_THAT(outcome(loaded), HasSubstr(expected)) << text;
    EXPECT_EQ(loaded.diagnostics.size(), 1U) << listed(loaded.diagnostics);
  }
}

TEST(EntityManifests, NeverEchoASecret) {
  for (const char* config :
       {"{listener.name.a.plain.sasl.jaas.config: x, hunter2}", "{ssl.keystore.key: hunter2}",
        "{ssl.key.password=hunter2}", "ssl.key.password=hunter2", "{SCRAM-SHA-256: [hunter2]}"}) {
    const Diagnostics found =
        load_text(fmt::format("brokerConfigs: [{{broker: 1, config: {}}}]", config)).diagnostics;
    ASSERT_TRUE(has_errors(found)) << config;
    EXPECT_THAT(listed(found), testing::Not(HasSubstr("hunter2")));
    for (const Diagnostic& one : found) EXPECT_EQ(source_line(one.where), "");
  }
}

TEST(EntityManifests, AnAclMayRepeatButNotContradictItself) {
  const auto twice = [](const std::string& more) {
    const std::string acl = "{principal: 'User:a', topic: t, operations: read";
    return load_manifests(
        {{"a.yaml", "acls: [" + acl + "}]"}, {"b.yaml", "acls: [" + acl + more + "}]"}}, {});
  };
  const LoadResult repeated = twice(", allow: lockout");
  ASSERT_EQ(repeated.desired.entities.size(), 1U);
  EXPECT_EQ(repeated.desired.entities[0].allow.size(), 1U);
  EXPECT_THAT(outcome(twice(", state: absent")), HasSubstr("declared as present at a.yaml"));
}

TEST(EntityManifests, DifferByCluster) {
  const std::string text =
      "defaults: {onlyOn: dev}\n"
      "quotas: [{user: a, config: {producer_byte_rate: 1}},\n"
      "         {user: a, config: {producer_byte_rate: 2}, onlyOn: prod}]";
  EXPECT_THAT(entity_lines(load_text(text, {.cluster = "prod"})),
              ElementsAre("users/a producer_byte_rate=2"));
  EXPECT_THAT(outcome(load_text(text, {})), HasSubstr("--cluster is required"));
}

TEST(EntityManifests, AloneTheyPruneNoTopic) {
  for (const std::string& text : {std::string("acls: []"), kafka_user("name: a", "{}")}) {
    EXPECT_THAT(load_text(text, {}).desired.never_pruned, ElementsAre("*"));
    EXPECT_THAT(load_text(text + "\n---\ntopics: []", {}).desired.never_pruned, IsEmpty());
  }
}

TEST(EntityManifests, ComeFromKafkaUsersPickedByLabel) {
  const std::string text =
      "quotas: [{user: native}]\n" +
      kafka_user("name: a, labels: {on: x}",
                 "{authentication: {type: tls}, quotas: {producerByteRate: 5}, authorization: "
                 "{type: simple, acls: [{resource: {type: cluster}, operation: Alter, type: deny}, "
                 "{resource: {type: group, name: g, patternType: prefix}, operations: [Read]}]}}") +
      kafka_user("name: a, labels: {on: y}", "{quotas: {controllerMutationRate: 0.5}}");
  EXPECT_THAT(entity_lines(load_text(text, {.selectors = {"on=x"}})),
              ElementsAre("users/CN%3Da producer_byte_rate=5",
                          "cluster/literal/kafka-cluster/User%3ACN%3Da/alter/deny/%2A",
                          "group/prefixed/g/User%3ACN%3Da/read/allow/%2A"));
  EXPECT_THAT(entity_lines(load_text(text, {.selectors = {"on=y"}})),
              ElementsAre("users/a controller_mutation_rate=0.5"));
}

TEST(EntityManifests, ComeFromTopicctl) {
  const LoadResult loaded = load_text(
      "meta: {name: n, cluster: c, environment: e, region: r}\n"
      "spec: {acls: [{resource: {type: transactionalid, name: t, patterntype: prefixed, "
      "principal: 'User:a'}, operations: [Write]}]}",
      {.selectors = {"cluster=c"}});
  EXPECT_THAT(entity_lines(loaded),
              ElementsAre("transactionalId/prefixed/t/User%3Aa/write/allow/%2A"));
  EXPECT_THAT(loaded.diagnostics, IsEmpty());
}

TEST(EntityManifests, DeclareWhatIsLive) {
  std::map<ResourceKey, Result<ConfigMap>> live;
  live[all_of_kind(ResourceKind::broker)] = ConfigMap();
  live[all_of_kind(ResourceKind::quota)] = fail("denied");
  live[broker_key(1)] = ConfigMap{{"leader.replication.throttled.rate", "5"}};
  live[broker_key(2)] = ConfigMap{{"num.io.threads", "9"}, {"log.retention.hours", "1"}};
  live[key_of(AclBinding{"group", "g", false, "untyped", "read"})] = acl_granted;
  Diagnostics warnings;
  EXPECT_EQ(to_manifest({.entities = declare_live_entities(live, warnings)}),
            "topics: []\nbrokerConfigs:\n  - broker: 2\n    config:\n      num.io.threads: 9\n"
            "    ignoreConfigs: [log.retention.hours]\n");
  EXPECT_THAT(listed(warnings), HasSubstr("quotas are left out: denied"));
  EXPECT_THAT(listed(warnings), HasSubstr("is not Type:name"));
}

TEST(EntityCatalogue, ComparesAndShowsByMeaning) {
  EXPECT_TRUE(same_config_value("request_percentage", "55", "55.0"));
  EXPECT_TRUE(same_config_value("log.cleaner.io.max.bytes.per.second", "1.0E7", "10000000"));
  EXPECT_TRUE(same_config_value("log.cleanup.policy", "delete,compact", "compact,delete"));
  EXPECT_EQ(human_config_value("log.retention.ms", "-1"), "infinite");
  EXPECT_EQ(topic_synonym_of("log.roll.ms"), "segment.ms");
  EXPECT_EQ(topic_synonym_of("log.roll.hours"), std::nullopt);
}

TEST(EntityCatalogue, PassesOnlyCheckedValuesWhereNoBrokerChecks) {
  const auto passes = [](ResourceKind kind, const char* key, const char* value) {
    return check_unvalidated_entity_value(kind, key, value).has_value();
  };
  EXPECT_TRUE(passes(ResourceKind::quota, "producer_byte_rate", "1024"));
  EXPECT_FALSE(passes(ResourceKind::quota, "producer_byte_rate", "1024.0"));
  EXPECT_TRUE(passes(ResourceKind::broker, "follower.replication.throttled.rate", "1"));
  EXPECT_TRUE(passes(ResourceKind::broker, "log.retention.ms", "-1"));
  EXPECT_FALSE(passes(ResourceKind::broker, "log.retention.ms", "0"));
  EXPECT_FALSE(passes(ResourceKind::broker, "log.roll.ms", "0"));
  EXPECT_FALSE(passes(ResourceKind::broker, "listeners", "A://:1"));
}

}  // namespace
}  // namespace topickeeper::spec_test
