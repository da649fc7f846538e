#include "planner/changes.h"

#include <gtest/gtest.h>

#include "cluster/store/entries.h"
#include "report/json/plan.h"
#include "tests/unit/support/builders.h"
#include "tests/unit/support/fake_cluster.h"
#include "tests/unit/support/owners.h"
#include "tests/unit/support/seeded_random.h"

namespace topickeeper::testing {
namespace {

const std::vector<std::string> topic_names = {"a.b", "a_b", "a.c", "a.d", "a.e", "a.f", "a.g"};

std::string random_manifest(SeededRandom& rng) {
  std::string text = "topics:\n- {name: a.kept}\n";
  for (const std::string& name : topic_names) {
    if (rng.one_in(4)) continue;
    text += fmt::format(
        "- {{name: {}, {}}}\n", name,
        rng.pick<std::string>({"partitions: 2", "partitions: 3", "config: {segment.ms: 1h}",
                               "config: {retention.ms: 1d}", "config: {retention.ms: 30d}",
                               "config: {min.insync.replicas: 3}", "replicationFactor: 2",
                               "paused: true, config: {retention.ms: 30d}", "brokers: [1, 2, 3]",
                               "state: absent", "state: unmanaged"}));
  }
  if (rng.one_in(2)) text += "quotas: [{user: a-app, config: {producer_byte_rate: 5}}]\n";
  if (rng.one_in(2)) {
    text +=
        fmt::format("acls: [{{principal: 'User:a-app', topic: {}, operations: [read, write]}}]\n",
                    rng.pick(topic_names));
  }
  if (rng.one_in(5))
    text += "brokerConfigs: [{broker: '<default>', config: {log.retention.ms: 1h}}]\n";
  return text;
}

std::string random_settings(SeededRandom& rng) {
  return "kafkaVersion: '3.9'\ndefaults: {partitions: 2, replicationFactor: 2}\n" +
         rng.pick<std::string>({"", "prune: true\n"}) +
         rng.pick<std::string>({"", "", "", "drain: [4]\n"}) +
         rng.pick<std::string>({"", "allow: [data-loss, delete-nonempty, delete-in-use]\n"}) +
         rng.pick<std::string>(
             {"", "owner: a\n", "owners: {a: {manifests: a, admin: true}}\n",
              "owners: {a: {manifests: a, topics: [a.*, a_*], principals: 'User:a-*', budget: "
              "{topics: 5, partitions: 11}}}\n"});
}

// Does what someone else might, and returns what a watch would report.
ResourceKey change_something(FakeCluster& cluster, SeededRandom& rng) {
  const std::string name = rng.pick(topic_names);
  TopicState* topic = find_in(cluster.state.topics, name);
  const int choice = rng.between(0, 9);
  if (choice == 0) {
    cluster.state.store_entries.erase(owner_entry_key(name).name);
    return owner_entry_key(name);
  }
  if (choice == 1 && !cluster.entity_configs.empty()) {
    const ResourceKey entity = rng.pick(keys_of(cluster.entity_configs));
    cluster.entity_configs.erase(entity);
    return all_of_kind(entity.kind);
  }
  if (!topic) {
    add_topic(cluster.state, name, {{1, rng.between(2, 4)}});
  } else if (choice == 2) {
    cluster.state.topics.erase(name);
  } else if (choice == 3) {
    topic->assignment.push_back({2, 3});
  } else if (choice == 4) {
    topic->assignment.front() = {rng.between(2, 4)};
  } else {
    topic->config = rng.pick<ConfigMap>({{}, {{"retention.ms", "-1"}}, {{"flush.ms", "9"}}});
  }
  return topic_key(name);
}

std::set<ResourceKey> differing_in(const Plan& plan) {
  std::set<ResourceKey> differing;
  for (const ResourceChange& change : plan.changes) differing.insert(change.resource);
  for (const Refusal& refusal : plan.refusals) differing.insert(refusal.resource);
  for (const auto& [resource, drift] : plan.paused) differing.insert(resource);
  return differing;
}

Plan part_of(Plan plan, const Scope& scope) {
  const auto is_outside = [&](const auto& item) { return !scope.selects(item.resource); };
  std::erase_if(plan.changes, is_outside);
  std::erase_if(plan.refusals, is_outside);
  std::erase_if(plan.warnings, is_outside);
  std::erase_if(plan.unmanaged, is_outside);
  std::erase_if(plan.orphans, [&](const std::string& name) { return !scope.selects(name); });
  std::erase_if(plan.paused, [&](const auto& item) { return !scope.selects(item.first); });
  std::erase_if(plan.store_updates, [&](const StoreUpdate& update) {
    const std::string& entry = update.put.resource.name;
    const std::string item = entry.substr(entry.find('/') + 1);
    return !entry.starts_with(drain_entries) &&
           !scope.selects(owned_entity(item).value_or(topic_key(item)));
  });
  return {.cluster_id = plan.cluster_id,
          .changes = plan.changes,
          .refusals = plan.refusals,
          .warnings = plan.warnings,
          .orphans = plan.orphans,
          .paused = plan.paused,
          .store_updates = plan.store_updates,
          .has_owners = plan.has_owners,
          .unmanaged = plan.unmanaged};
}

std::string store_updates_of(const Plan& plan) {
  return join(transformed(plan.store_updates,
                          [](const StoreUpdate& update) {
                            return update.put.resource.name + update.put.to.value_or("");
                          }),
              "; ");
}

TEST(ScopeOfChanges, GivesThatPartOfThePlanOfEverything) {
  int partial = 0;
  int with_actions = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    SeededRandom rng(seed);
    const SettingsFile settings = settings_from(random_settings(rng));
    const auto random_desired = [&] {
      const std::string manifest = random_manifest(rng);
      return settings.common.owners.empty() ? desired_from_files({{"t.yaml", manifest}})
                                            : desired_of_owners(settings, {{"a", manifest}});
    };
    const PlanOptions options{.settings = settings.common};
    FakeCluster cluster(cluster_in_racks("abca"),
                        rng.one_in(2) ? BackendKind::zookeeper : BackendKind::admin);
    cluster.run(cluster.plan(random_desired(), options));
    const Desired desired = random_desired();
    if (!rng.one_in(3)) cluster.run(cluster.plan(desired, options));

    Plan whole = cluster.plan(desired, options);
    for (int round = 0; round < 4; ++round) {
      const std::set<ResourceKey> changed = {change_something(cluster, rng)};
      cluster.reset_health();
      PlanOptions scoped = options;
      scoped.scope =
          scope_of_changes(changed, differing_in(whole), desired, *cluster.read_cluster(), options);
      whole = cluster.plan(desired, options);
      if (!scoped.scope.changed) continue;
      const Plan part = cluster.plan(desired, scoped);
      const Plan expected = part_of(whole, scoped.scope);
      ASSERT_EQ(plan_json(part), plan_json(expected));
      ASSERT_EQ(part.paused, expected.paused);
      ASSERT_EQ(store_updates_of(part), store_updates_of(expected));
      ++partial;
      with_actions += part.changes.empty() ? 0 : 1;
    }
  }
  EXPECT_GT(partial, 500);
  EXPECT_GT(with_actions, 200);
}

TEST(ScopeOfChanges, WidensOnlyAsFarAsAChangeCanReach) {
  State state = cluster_in_racks();
  for (const char* name : {"config", "moved", "refused"}) add_topic(state, name, {{1}});
  const Desired desired = declared(
      "{name: config, config: {segment.ms: 1h}}, {name: deleted}, {name: refused}, "
      "{name: moved, replicationFactor: 2}");
  const auto scope = [&](const ResourceKey& changed) {
    const auto part =
        scope_of_changes({changed}, {topic_key("refused")}, desired, state, {}).changed;
    return part ? join(std::vector(part->topics.begin(), part->topics.end()), " ") : "everything";
  };
  EXPECT_EQ(scope(topic_key("config")), "config");
  EXPECT_EQ(scope(owner_entry_key("config")), "config");
  EXPECT_EQ(scope(lease_entry_key("another-daemon")), "");
  EXPECT_EQ(scope(all_of_kind(ResourceKind::acl)), "");
  EXPECT_EQ(scope(topic_key("deleted")), "deleted refused");
  EXPECT_EQ(scope(topic_key("moved")), "everything");
  EXPECT_EQ(scope(all_of_kind(ResourceKind::broker)), "everything");
  EXPECT_EQ(scope(pause_entry_key("*")), "everything");
  state.store_entries[move_entry_key("moved").name] = "";
  EXPECT_EQ(scope(topic_key("config")), "everything");
}

TEST(ScopeOfChanges, NeedsTheDefaultsOfTheDownBrokersThatHoldItsTopics) {
  State state = cluster_in_racks();
  add_topic(state, "changed", {{1, 7}});
  add_topic(state, "other", {{1, 8}});
  const Desired desired = declared("{name: changed, config: {retention.ms: 1h}}");
  PlanOptions options;
  EXPECT_EQ(required_facts(desired, state, options).down_brokers, std::nullopt);
  EXPECT_EQ(state.down_replica_holders(), (std::set{7, 8}));
  options.scope = scope_of_changes({topic_key("changed")}, {}, desired, state, options);
  EXPECT_EQ(required_facts(desired, state, options).down_brokers, std::set{7});
}

}  // namespace
}  // namespace topickeeper::testing
