#include "kafka/admin/inspect/config_confirmation.h"

#include <gtest/gtest.h>

namespace topickeeper::kafka {
namespace {

TEST(ConfigConfirmation, JudgesTheValueInForce) {
  using enum Confirmation::Kind;
  constexpr int8_t own = wire::broker_override;
  constexpr int8_t shared = wire::cluster_default;
  constexpr int8_t fixed = 4;
  const std::string key = "num.io.threads";
  const ConfigChange set = {key, std::nullopt, "8"};
  const ConfigChange removed = {key, "8", std::nullopt};
  struct Case {
    const char* name;
    ConfigChange change;
    int8_t source;
    wire::DescribeConfigs::Entry entry;
    Confirmation::Kind expected;
  };
  const std::vector<Case> cases = {
      {"applied", set, own, {key, "8", own, {{key, "8", own}}}, confirmed},
      {"not heard of", set, own, {key, "4", fixed, {{key, "4", fixed}}}, pending},
      {"listed but rejected", set, own, {key, "4", own, {{key, "8", own}}}, pending},
      {"a default under a broker's own value",
       set,
       shared,
       {key, "6", own, {{key, "6", own}, {key, "8", shared}}},
       confirmed},
      {"hidden", set, own, {key, std::nullopt, own, {{key, std::nullopt, own}}, true}, unavailable},
      {"unknown", set, own, {"another.key"}, unavailable},
      {"removed", removed, own, {key, "4", fixed, {{key, "4", fixed}}}, confirmed},
      {"removed but in force", removed, own, {key, "8", fixed, {{key, "4", fixed}}}, pending},
      {"removed, to an equal value",
       removed,
       own,
       {key, "8", fixed, {{key, "8", fixed}}},
       confirmed},
      {"a throttle not heard of",
       {"leader.replication.throttled.rate", std::nullopt, "9"},
       own,
       {"another.key"},
       pending},
  };
  for (const Case& c : cases)
    EXPECT_EQ(confirm_config(c.change, c.source, {.entries = {c.entry}}).kind, c.expected)
        << c.name;
}

}  // namespace
}  // namespace topickeeper::kafka
