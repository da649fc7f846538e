#include "cluster/config/catalogue.h"

#include <gtest/gtest.h>

#include "cluster/config/definitions.h"
#include "cluster/config/release_support.h"

namespace topickeeper {
namespace {

TEST(Catalogue, NormalisesWhatManifestsSpell) {
  struct Case {
    std::string key, written, expected;
  };
  const std::vector<Case> cases = {
      {"retention.ms", "7d", "604800000"},
      {"retention.ms", "6.048e+08", "604800000"},
      {"retention.ms", "infinite", "-1"},
      {"flush.ms", "infinite", "9223372036854775807"},
      {"segment.ms", "infinite", "error"},
      {"min.insync.replicas", " 2\n", "2"},
      {"min.insync.replicas", "0", "error"},
      {"segment.bytes", "14", "14"},
      {"segment.bytes", "2GiB", "error"},
      {"preallocate", "True", "true"},
      {"preallocate", "yes", "error"},
      {"cleanup.policy", "delete, compact", "compact,delete"},
      {"cleanup.policy", "delete,", "error"},
      {"compression.type", "GZIP", "error"},
      {"compression.gzip.level", "0", "error"},
      {"min.cleanable.dirty.ratio", "1e-5", "0.00001"},
      {"min.cleanable.dirty.ratio", "NaN", "error"},
      {"message.format.version", "2.8-IV1", "2.8-IV1"},
      {"message.format.version", "2.8-IV2", "error"},
      {"message.format.version", "2.9", "error"},
      {"internal.segment.bytes", "100", "error"},
      {"vendor.key", " 7d ", "7d"},
  };
  for (const Case& c : cases) {
    EXPECT_EQ(normalise_config(c.key, c.written).value_or("error"), c.expected)
        << c.key << "=" << c.written;
  }
}

TEST(Catalogue, ComparesValuesByMeaning) {
  EXPECT_TRUE(same_config_value("cleanup.policy", "compact,delete", "delete , compact"));
  EXPECT_TRUE(same_config_value("retention.ms", " +010", "10"));
  EXPECT_TRUE(same_config_value("min.cleanable.dirty.ratio", ".5d", "0.50"));
  EXPECT_TRUE(same_config_value("retention.ms", "7d", "7d"));
  EXPECT_FALSE(same_config_value("retention.ms", "7d", "604800000"));
  EXPECT_FALSE(same_config_value("vendor.key", "01", "1"));
}

TEST(Catalogue, DefaultsAndTheirHumanFormsNormaliseBack) {
  EXPECT_EQ(human_config_value("retention.ms", "604800000"), "7d");
  EXPECT_EQ(human_config_value("retention.bytes", "-1"), "infinite");
  EXPECT_EQ(human_config_value("max.message.bytes", "1048588"), std::nullopt);
  for (const catalogue::Definition& definition : catalogue::definitions()) {
    if (!definition.builtin) continue;
    const auto human = human_config_value(definition.key, *definition.builtin);
    EXPECT_EQ(
        normalise_config(definition.key, human ? *human : *definition.builtin).value_or("error"),
        *definition.builtin)
        << definition.key;
  }
}

TEST(Catalogue, TellsMistakesFromVendorsKeys) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"retension.ms", "did you mean 'retention.ms'?"},
      {"minInsyncReplicas", "did you mean 'min.insync.replicas'?"},
      {"retention.hours", "did you mean 'retention.ms'?"},
      {"message.max.bytes", "on a topic it is 'max.message.bytes'"},
      {"replication.factor", "set 'replicationFactor' beside 'config'"},
      {"confluent.placement.constraints", "fine"},
      {"retention.ms", "fine"},
  };
  for (const auto& [key, hint] : cases)
    EXPECT_EQ(mistaken_config_key(key).value_or(Error{"", "fine"}).hint, hint) << key;
}

TEST(Catalogue, Versions) {
  for (const char* text : {"2.8", "3.9.1", "0.10.2"})
    EXPECT_EQ(to_string(parse_kafka_version(text).value()), text);
  for (const char* text : {"", "3", "3.x", "-1.0", "1.2.3.4"})
    EXPECT_FALSE(parse_kafka_version(text)) << text;
}

TEST(Catalogue, ChecksWritesThatNoBrokerValidates) {
  struct Case {
    ConfigMap before, after;
    std::optional<KafkaVersion> version;
    std::string refused;
  };
  const KafkaVersion v2_8{2, 8};
  const KafkaVersion v3_9{3, 9};
  const ConfigMap remote = {{"remote.storage.enable", "true"}};
  const std::vector<Case> cases = {
      {{}, {{"retention.ms", "1"}, {"segment.bytes", "14"}}, {}, ""},
      {{}, {{"compression.type", "zstd"}}, {}, "compression.type"},
      {{}, {{"compression.type", "zstd"}}, v2_8, ""},
      {{}, {{"flush.messages", "0"}}, v2_8, ""},
      {{}, {{"flush.messages", "0"}}, {}, "flush.messages"},
      {{{"flush.messages", "0"}}, {{"flush.messages", "0"}}, v3_9, ""},
      {{{"retention.ms", "7d"}}, {{"retention.ms", "7d"}}, v3_9, "retention.ms"},
      {{}, {{"vendor.key", "1"}}, v3_9, "vendor.key"},
      {{{"vendor.key", "1"}}, {{"vendor.key", "1"}}, v3_9, ""},
      {{}, {{"message.format.version", "3.0"}}, v2_8, "message.format.version"},
      {{},
       {{"min.compaction.lag.ms", "2"}, {"max.compaction.lag.ms", "1"}},
       v3_9,
       "min.compaction.lag.ms"},
      {{}, remote, v3_9, "remote.storage.enable"},
      {remote, {}, v3_9, "remote.storage.enable"},
      {remote,
       {{"remote.storage.enable", "true"}, {"local.retention.ms", "-1"}, {"retention.ms", "5"}},
       v3_9,
       "local.retention.ms"},
      {{}, {{"remote.log.copy.disable", "true"}}, v3_9, "remote.log.copy.disable"},
  };
  for (const Case& c : cases) {
    std::string refused;
    for (const auto& problem : check_unvalidated_write(topic_key("t"), c.before, c.after,
                                                       release_range_for({}, c.version)))
      refused += problem.key;
    EXPECT_EQ(refused, c.refused) << testing::PrintToString(c.after);
  }
}

}  // namespace
}  // namespace topickeeper
