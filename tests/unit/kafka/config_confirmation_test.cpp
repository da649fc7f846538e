#include <gtest/gtest.h>

#include "kafka/admin/inspect/confirmation.h"

namespace topickeeper::kafka {
namespace {

TEST(ConfigConfirmation, ChecksTheEffectiveValue) {
  using enum Confirmation::Kind;
  constexpr auto own = wire::ConfigSource::dynamic_broker;
  constexpr auto shared = wire::ConfigSource::dynamic_default_broker;
  constexpr auto fixed = wire::ConfigSource::static_broker;
  const std::string key = "num.io.threads";
  const ConfigChange set = {key, std::nullopt, "8"};
  const ConfigChange removed = {key, "8", std::nullopt};
  struct Case {
    const char* name;
    ConfigChange change;
    wire::ConfigSource source;
    wire::DescribeConfigs::Entry entry;
    Confirmation::Kind expected;
  };
  const std::vector<Case> cases = {
      {"applied", set, own, {key, "8", own, {{key, "8", own}}}, confirmed},
      {"not received yet", set, own, {key, "4", fixed, {{key, "4", fixed}}}, pending},
      {"listed but rejected", set, own, {key, "4", own, {{key, "8", own}}}, pending},
      {"a default under a broker's own value",
       set,
       shared,
       {key, "6", own, {{key, "6", own}, {key, "8", shared}}},
       confirmed},
      {"hidden",
       set,
       own,
       {.key = key, .source = own, .synonyms = {{key, std::nullopt, own}}, .sensitive = true},
       unavailable},
      {"unknown", set, own, {"another.key"}, unavailable},
      {"removed", removed, own, {key, "4", fixed, {{key, "4", fixed}}}, confirmed},
      {"removed but in force", removed, own, {key, "8", fixed, {{key, "4", fixed}}}, pending},
      {"removed, to an equal value",
       removed,
       own,
       {key, "8", fixed, {{key, "8", fixed}}},
       confirmed},
      {"a throttle not received yet",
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
