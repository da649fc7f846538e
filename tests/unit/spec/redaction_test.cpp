#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

std::string with_excerpts(const Diagnostics& found) {
  std::string text = listed(found);
  for (const Diagnostic& one : found) text += fmt::format("{}\n", source_line(one.where));
  return text;
}

TEST(Redaction, NothingUnknownIsShownFromAManifestOrFromSettings) {
  const std::string topic = "topics:\n  - name: a\n";
  const std::vector<std::string> texts = {
      "security.protocol=SASL_SSL\nsasl.jaas.config=Plain required password=\"hunter2\";\n",
      "ssl.key.password=hunter2\n",
      "ssl.key.password: hunter2\n",
      "sasl.jaas.config=x password='a' b='hunter2: c';\n",
      "hunter2",
      "admin:hunter2\n",
      "hunter2: a\nhunter2: b\n",
      "- hunter2\n- user: hunter2\n",
      "user: hunter2\n",
      "version: hunter2\n",
      "token: !hunter2\n",
      "token: \"hunter2\n",
      "token: *hunter2\n",
      "%YAML hunter2\n---\n",
      "[client]\ntoken = hunter2\n",
      "# token=hunter2\x01\n",
      "-----BEGIN KEY-----\nhunter2\n-----END KEY-----\n",
      R"({"token": "hunter2"})",
      R"({"topics": [{"name": "a", "partitions": "x"}], "token": "hunter2"})",
      "{bootstrapServer: 'me:hunter2@kafka:9092', prune: maybe}",
      "users: {admin: hunter2}\n",
      "token: hunter2\n" + topic,
      topic + "---\nhunter2\n",
      topic + "token=hunter2\n",
      topic + "      token=hunter2\n",
      topic + "    token: hunter2\n",
      topic + "    partitions: x # token: hunter2\n",
      topic + "    config: token=hunter2\n",
      topic + "    config: |\n      token=hunter2\n",
      topic + "    config: {token=hunter2}\n",
      topic + "    config:\n      vendor.token: hunter2\n",
      topic + "    config:\n      retention.ms=1\n      token=hunter2\n",
      "brokerConfigs:\n  - broker: 1\n    config:\n      sas.token: [hunter2, {}]\n",
      "brokerConfigs:\n  - broker: 1\n    config:\n      sas.token:\n        key: hunter2\n",
      "brokerConfigs: [{broker: x, config: {rsm.config.sas.token: hunter2}}]\n",
  };
  for (const std::string& text : texts) {
    Diagnostics found = load_text(text).diagnostics;
    parse_settings({"client.properties", text}, {}, found);
    EXPECT_TRUE(has_errors(found)) << text;
    EXPECT_THAT(with_excerpts(found), ::testing::Not(::testing::HasSubstr("hunter2"))) << text;
  }
}

TEST(Redaction, AMistakeInAManifestKeepsItsLine) {
  const std::string topic = "topics:\n  - name: a\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "topcs: []"},
      {"topics:\n", "- name: a b # why"},
      {"topics:\n", "\t- name: a"},
      {"topics:\n", "<<<<<<< HEAD"},
      {"topics:\n", "  - name: {{ .Values.name }}"},
      {"topics:\n", "  - name: \"a"},
      {"topics:\n", "  - {name: a, description: 'x=y: z', labels: {on-call: me}, partitions: x}"},
      {topic, "    partitinos: 3"},
      {topic, "    replicaAssignment: 1:1,2:3"},
      {topic, "    config: {retention.ms=7d}"},
      {topic + "    config:\n", "      retension.ms: 7d"},
      {topic + "    clusters:\n      prod:\n", "        partitions: many"},
      {"x-base: &base\n", "  partitions: many\ntopics: [{name: a, <<: *base}]"},
      {"acls:\n", "  - {principal: 'User:CN=a', topic: t, operations: [reed]}"},
      {"brokerConfigs:\n- broker: 1\n  config:\n    sas.token: x\n", "    log.retention.ms: soon"},
      {"apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata:\n  name: a\nspec:\n",
       "  replicas: many"},
      {"", R"({"topics":[{"name":"a","partitions":"x"}]})"},
  };
  for (const auto& [before, rest] : cases) {
    const Diagnostics found = load_text(before + rest + "\n").diagnostics;
    ASSERT_FALSE(found.empty()) << rest;
    EXPECT_EQ(source_line(found[0].where), rest.substr(0, rest.find('\n')));
    EXPECT_THAT(found[0].message, ::testing::Not(::testing::HasSubstr("'...'")));
  }
}

}  // namespace
}  // namespace topickeeper::spec_test
