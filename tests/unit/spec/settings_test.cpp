#include "base/lookup.h"
#include "spec/settings/resolve.h"
#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

struct Merged {
  Settings settings;
  std::string warnings;
};

Merged merged(const std::string& own, const std::string& repository,
              const std::optional<std::string>& cluster = {}) {
  Diagnostics found;
  const SettingsFile file =
      merge_repository_settings(parse_settings({"own.yaml", own}, {}, found),
                                {"topickeeper.yaml", repository}, cluster, found);
  EXPECT_FALSE(has_errors(found)) << listed(found);
  return {settings_for(file, cluster), listed(found)};
}

TEST(RepositorySettings, DeclareADrainTogetherWithTheDaemons) {
  const DeclaredDrain both =
      merged("{owner: a, drain: [1]}", "{owner: b, drain: [2]}").settings.declared_drain;
  EXPECT_EQ(both.brokers, (std::set{1, 2}));
  EXPECT_EQ(both.owner, "a");
  EXPECT_TRUE(both.is_complete);

  const std::string by_cluster = "{clusters: {prod: {drain: [2]}}}";
  EXPECT_TRUE(merged("{}", by_cluster, "prod").settings.declared_drain.is_complete);
  EXPECT_FALSE(merged("{}", by_cluster).settings.declared_drain.is_complete);
  EXPECT_FALSE(merged(by_cluster, "{}").settings.declared_drain.is_complete);
}

TEST(RepositorySettings, OnlyTighten) {
  const std::string strict =
      "{protect: [a], policy: {maxPartitions: 1}, clusterId: one, deleteAfter: 2h, kafkaVersion: "
      "2.8}";
  const std::string loose =
      "{protect: [b], policy: {}, clusterId: two, deleteAfter: 1s, kafkaVersion: 3.9}";
  const auto [settings, warnings] = merged(strict, loose);
  EXPECT_THAT(settings.protect, ::testing::ElementsAre("a", "b"));
  EXPECT_THAT(settings.cluster_ids, ::testing::ElementsAre("one", "two"));
  ASSERT_EQ(settings.policies.size(), 2U);
  EXPECT_EQ(settings.policies[0].max_partitions, 1);
  EXPECT_EQ(settings.delete_after, std::chrono::hours(2));
  EXPECT_EQ(settings.kafka_version, (KafkaVersion{2, 8}));
  EXPECT_EQ(settings.repository_kafka_version, (KafkaVersion{3, 9}));
  EXPECT_THAT(warnings, ::testing::HasSubstr("'deleteAfter' is not used"));
  EXPECT_EQ(merged(loose, strict).settings.delete_after, std::chrono::hours(2));
}

TEST(RepositorySettings, AKeyThatTheyDoNotSetChangesNothing) {
  const auto [settings, warnings] =
      merged("{deleteAfter: 1s, policy: {}, owner: a, prune: true}", "{}");
  EXPECT_EQ(settings.delete_after, std::chrono::seconds(1));
  EXPECT_EQ(settings.policies.size(), 1U);
  EXPECT_EQ(warnings, "");
}

TEST(RepositorySettings, EachKeyThatTheyMayNotSetGivesOneWarningWithoutItsValue) {
  const ByName<std::string> values = {{"allow", "[min-isr]"},
                                      {"zookeeper", "hunter2:1"},
                                      {"zookeeperAuthFile", "hunter2"},
                                      {"owner", "hunter2"},
                                      {"prune", "true"},
                                      {"bootstrapServer", "hunter2:1"},
                                      {"commandConfig", "hunter2"},
                                      {"storeTopic", "hunter2"},
                                      {"throttle", "1MiB"},
                                      {"zookeeperTlsConfigFile", "hunter2"},
                                      {"zookeeperJaasFile", "hunter2"}};
  for (const SettingsKey& key : settings_keys()) {
    ASSERT_EQ(key.trust == Trust::may_not_set, values.contains(key.name)) << key.name;
    if (key.trust != Trust::may_not_set) continue;
    const std::string text = fmt::format("{}: {}", key.name, *find_in(values, key.name));
    auto [settings, warnings] = merged("{}", text);
    EXPECT_FALSE(key.restore({}, settings)) << key.name;
    EXPECT_EQ(warnings, fmt::format("0:0 '{}' is not used: the daemon keeps its own, which a "
                                    "repository cannot change ()\n",
                                    key.name));
    EXPECT_EQ(merged(text, text).warnings, "");
  }
}

TEST(RepositorySettings, AreThoseOfTheChosenCluster) {
  const std::string text = "{protect: [all], clusters: {prod: {protect: [prod]}}}";
  EXPECT_THAT(merged("{}", text, "prod").settings.protect, ::testing::ElementsAre("prod"));
  const auto [settings, warnings] = merged("clusters: {live: {owner: a}}", text, "live");
  EXPECT_THAT(settings.protect, ::testing::ElementsAre("all"));
  EXPECT_EQ(settings.owner, "a");
  EXPECT_THAT(warnings, ::testing::HasSubstr("'clusters' has no 'live'"));
}

}  // namespace
}  // namespace topickeeper::spec_test
