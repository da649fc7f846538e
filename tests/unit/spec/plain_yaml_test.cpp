#include "tests/unit/spec/plain_yaml.h"

#include <gtest/gtest.h>

#include "tests/unit/support/seeded_random.h"

namespace topickeeper::spec::yaml::testing {
namespace {

constexpr std::string_view usual_manifest = R"(# Café topics
---
defaults: {replicationFactor: 3, config: {a.b: -1}}
topics:
  - name: orders  # the busiest
    description: What was bought, and when

    config:
      cleanup.policy: [compact, delete]
      "retention.ms": '7d'
  -   name: b
      replicaAssignment: 1:2,2:3
acls:
- principal: User:alice
  operations:
  - read
  - []
---
x-more: [[1, 2], {}])";

TEST(PlainYaml, ReadsAUsualManifestAsYamlCppDoes) {
  const std::string text(usual_manifest);
  ASSERT_TRUE(read_as_plain(text));
  EXPECT_EQ(read_as_plain(text), read_by_yaml_cpp(text));
}

TEST(PlainYaml, AfterAnyEditsItGivesUpOrAgreesWithYamlCpp) {
  const std::vector<std::string> pieces = {"",   " ",  "  ", "\n", "\n  ", "-",    "- ", ":",
                                           ": ", ",",  "#",  " #", "[",    "]",    "{",  "}",
                                           "'",  "\"", "\\", "\t", "a",    "null", "~",  "&a ",
                                           "*a", "<<", "? ", "|",  "---",  "...",  "%",  "!"};
  topickeeper::testing::SeededRandom rng(1);
  int plain = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string text(usual_manifest);
    for (int edits = rng.between(1, 3); edits > 0; --edits) {
      const int at = rng.between(0, static_cast<int>(text.size()));
      const int length = rng.between(0, 2);
      text.replace(at, length, rng.pick(pieces));
    }
    const auto nodes = read_as_plain(text);
    if (!nodes) continue;
    ++plain;
    ASSERT_EQ(nodes, read_by_yaml_cpp(text)) << text;
  }
  EXPECT_GT(plain, 100);
}

}  // namespace
}  // namespace topickeeper::spec::yaml::testing
