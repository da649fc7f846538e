#include "tests/contract/contract.h"

namespace topickeeper::testing {
namespace {

TEST_P(Contract, AStoreEntryChangesOnlyFromItsExpectedValueAndIsReadBackAtOnce) {
  const ResourceKey key = store_entry_key("contract/" + topic);
  const auto stored = [&] { return value_in(read(key).store_entries, key.name); };
  EXPECT_EQ(write(PutStoreEntry{key, "one", "two"}), Kind::stale);
  EXPECT_EQ(write(PutStoreEntry{key, {}, "one"}), Kind::accepted);
  EXPECT_EQ(stored(), "one");
  EXPECT_EQ(write(PutStoreEntry{key, {}, "two"}), Kind::stale);
  EXPECT_EQ(write(PutStoreEntry{key, "one", "two"}), Kind::accepted);
  EXPECT_EQ(write(PutStoreEntry{key, "one", {}}), Kind::stale);
  EXPECT_EQ(value_in(reader().read_cluster().value().store_entries, key.name), "two");
  EXPECT_EQ(write(PutStoreEntry{key, "two", {}}), Kind::accepted);
  EXPECT_EQ(stored(), std::nullopt);
}

TEST_P(Contract, AStoreKeyIsExactUnlessItNamesAGroup) {
  const ResourceKey first = store_entry_key("contract/" + topic);
  const ResourceKey second = store_entry_key("contract/" + other);
  write_all({PutStoreEntry{first, {}, "1"}, PutStoreEntry{second, {}, "2"}});
  EXPECT_EQ(read(first).store_entries, (ByName<std::string>{{first.name, "1"}}));
  EXPECT_EQ(read(store_entry_key("contract/")).store_entries,
            (ByName<std::string>{{first.name, "1"}, {second.name, "2"}}));
  write_all({PutStoreEntry{first, "1"}, PutStoreEntry{second, "2"}});
  EXPECT_TRUE(read(store_entry_key("contract/")).store_entries.empty());
}

TEST_P(Contract, ABrokersConfigChangesOnlyFromItsExpectedValue) {
  const ResourceKey broker = broker_key(3);
  const std::string key = "leader.replication.throttled.rate";
  const auto await_rate = [&](const std::optional<std::string>& rate) {
    await(broker, [&](const State& state) {
      const auto config = state.config_of(broker);
      return config && value_in(*config, key) == rate;
    });
  };
  EXPECT_EQ(write(AlterConfig{broker, {}, {{key, {}, "123456789"}}}), Kind::accepted);
  await_rate("123456789");
  EXPECT_EQ(write(AlterConfig{broker, {}, {{key, "5", "6"}}}), Kind::stale);
  EXPECT_FALSE(read(broker_key(2)).config_of(broker_key(2)).value().contains(key));
  EXPECT_EQ(write(AlterConfig{broker, {}, {{key, "123456789", {}}}}), Kind::accepted);
  await_rate(std::nullopt);
  // Removing a throttle is accepted even if none is visible.
  EXPECT_EQ(write(AlterConfig{broker, {}, {{key, {}, {}}}}), Kind::accepted);
}

TEST_P(Contract, AConfigThatDependsOnAStoreEntryChangesOnlyWhileThatHoldsItsValue) {
  const ResourceKey entry = store_entry_key("contract/" + topic);
  const auto alter_while = [&](const std::string& value) {
    return write(AlterConfig{.resource = broker_key(3),
                             .changes = {{"leader.replication.throttled.rate"}},
                             .only_while = StoreEntryValue{entry, value}});
  };
  EXPECT_EQ(alter_while("one"), Kind::stale);
  write(PutStoreEntry{entry, {}, "one"});
  EXPECT_EQ(alter_while("two"), Kind::stale);
  EXPECT_EQ(alter_while("one"), Kind::accepted);
  write(PutStoreEntry{entry, "one", {}});
  EXPECT_EQ(alter_while("one"), Kind::stale);
}

}  // namespace
}  // namespace topickeeper::testing
