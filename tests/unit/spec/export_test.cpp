#include <sstream>

#include <rapidcheck.h>

#include "base/text.h"
#include "cluster/config/definitions.h"
#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

TEST(Export, DeclaresWhatItCanAndIgnoresTheRest) {
  const ByName<TopicState> live = {
      {"__consumer_offsets", {.assignment = {{1}}}},
      {"broken", {.unreadable = "not JSON"}},
      {"going", {.assignment = {{1}}, .deleting = true}},
      {"mixed", {.assignment = {{1}, {1, 2}}}},
      {"moving",
       {.assignment = {{3, 1, 2}},
        .config = {{"retention.ms", " 604800000"},
                   {"segment.ms", "1h"},
                   {"leader.replication.throttled.replicas", "*"}},
        .moving = {{0, {3, 1}}}}},
  };
  Diagnostics warnings;
  EXPECT_EQ(to_manifest(declare_live_topics(live, "store", warnings)), R"(topics:
  - name: mixed
    partitions: 2
  - name: moving
    partitions: 1
    replicationFactor: 2
    config:
      retention.ms: 7d
    ignoreConfigs: [segment.ms]
)");
  EXPECT_EQ(listed(warnings),
            "0:0 topic 'broken' is left out: not JSON ()\n0:0 topic 'going' is left out: it is "
            "being deleted ()\n");
}

std::string any_odd_text(std::vector<std::string> likely) {
  for (const char* odd :
       {"", "null", "~", "<<", "{{ x }}", "a: b", "#", "é\u2028\u0085", "*", "?", "\xff"})
    likely.emplace_back(odd);
  if (*rc::gen::inRange(0, 5) == 4) return *rc::gen::arbitrary<std::string>();
  return *rc::gen::elementOf(likely);
}

void check_round_trip() {
  std::vector<std::string> keys = {"vendor.key", "retention.sm", "log.retention.ms"};
  for (const catalogue::Definition& entry : catalogue::definitions()) keys.emplace_back(entry.key);
  const auto name =
      *rc::gen::elementOf(std::vector<std::string>{"a", "null", "1e3", "010", "-", "---", "No"});
  TopicState state{.assignment = {{1, 2}, {2, 3}}};
  for (int left = *rc::gen::inRange(0, 60); left > 0; --left) {
    const std::string key = any_odd_text(keys);
    state.config[key] = any_odd_text({"-1", "0", "+07 ", "1048576", "90061001", "7d", "TRUE", ".5",
                                      "delete, compact", "2.8", "9223372036854775807"});
  }
  Diagnostics warnings;
  const LoadResult loaded =
      load_text(to_manifest(declare_live_topics({{name, state}}, "store", warnings)));
  RC_LOG() << outcome(loaded);
  RC_ASSERT(!has_errors(loaded.diagnostics));
  const TopicSpec& topic = loaded.desired.topics.at(0);
  RC_ASSERT(topic.name == name);
  for (const auto& [key, declared] : topic.config.values) {
    RC_ASSERT(same_config_value(key, declared.value, state.config.at(key)));
  }
  for (const auto& live : state.config) {
    RC_ASSERT(topic.config.values.contains(live.first) || is_throttle_config(live.first) ||
              matches_any_glob(topic.config.ignored, live.first));
  }
}

TEST(Export, AnyLiveTopicLoadsBackWithNothingToChange) {
  rc::detail::TestParams params;
  params.seed = 1;
  params.maxSuccess = 300;
  const auto result =
      rc::detail::checkTestable(check_round_trip, rc::detail::TestMetadata{}, params);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

}  // namespace
}  // namespace topickeeper::spec_test
