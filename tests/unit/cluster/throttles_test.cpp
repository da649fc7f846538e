#include "cluster/store/throttles.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cluster/resources/entities.h"

namespace topickeeper {
namespace {

// Broker 1 hides its rates, and has a follower rate of someone else's.
class HiddenRates : public ::testing::Test {
 protected:
  static constexpr const char* leader = "leader.replication.throttled.rate";
  static constexpr const char* follower = "follower.replication.throttled.rate";

  HiddenRates() { state.configs[broker_key(1)] = ConfigMap{{follower, hidden_rate}}; }

  std::vector<ConfigChange> set_rate(int64_t rate) {
    const ThrottleWrites writes = throttle_broker(1, rate, ExistingRate::replace, state).value();
    state.store_entries[writes.store_entry->resource.name] = *writes.store_entry->to;
    for (const ConfigChange& change : writes.config->changes)
      (*state.configs[broker_key(1)])[change.key] = hidden_rate;
    return writes.config->changes;
  }

  bool was_undone(int64_t rate) const {
    return was_rate_undone(1, rate, ExistingRate::replace, state);
  }

  State state;
};

TEST_F(HiddenRates, OfOthersAreNeitherReplacedNorRemoved) {
  using ::testing::ElementsAre;
  EXPECT_THAT(set_rate(10), ElementsAre(ConfigChange{leader, std::nullopt, "10"}));
  EXPECT_THAT(set_rate(20), ElementsAre(ConfigChange{leader, hidden_rate, "20"}));
  EXPECT_TRUE(has_hidden_rate_of_others(1, state));
  EXPECT_THAT(restore_throttles(broker_key(1), state)->config->changes,
              ElementsAre(ConfigChange{leader, hidden_rate, std::nullopt}));
}

TEST_F(HiddenRates, OfOursCountAsTheRateThatWasSetLast) {
  for (const int64_t rate : {10, 20, 10}) set_rate(rate);
  EXPECT_FALSE(was_undone(10));
  EXPECT_TRUE(was_undone(20));
}

}  // namespace
}  // namespace topickeeper
