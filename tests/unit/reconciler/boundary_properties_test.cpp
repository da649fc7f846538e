#include <gtest/gtest.h>

#include "base/text.h"
#include "cluster/resources/scram_user.h"
#include "report/json/plan.h"
#include "tests/unit/support/builders.h"
#include "tests/unit/support/fake_cluster.h"
#include "tests/unit/support/owners.h"
#include "tests/unit/support/seeded_random.h"

namespace topickeeper::testing {
namespace {

// The run lifts every rule that it can, so that only the boundary is left to stop the owner `a`.
const std::string two_teams = R"(
prune: true
kafkaVersion: "3.9"
defaults: {partitions: 1, replicationFactor: 1}
allow: [data-loss, delete-nonempty, delete-in-use, mass-delete, other-owner, lockout, min-isr]
owners:
  a: {manifests: a, topics: a.*, groups: a-*, transactionalIds: a-*, principals: "User:a-*"}
  b: {manifests: b, topics: [b.*, a.given*], groups: b-*, principals: "User:b-*"}
)";

const std::string manifest_of_b = R"(
topics: [{name: b.one}, {name: a.given}]
acls: [{principal: "User:b-app", role: consumer, topic: b.one, group: b-app}]
quotas: [{user: b-app, config: {producer_byte_rate: 9}}]
)";

std::string random_document(SeededRandom& rng) {
  const auto pick = [&](const std::vector<std::string>& words) {
    return rng.pick<std::string>(words);
  };
  const std::string topic = pick({"a.one", "a.two", "a_one", "b.one", "b_one", "b.new", "a.given",
                                  "free", "_topickeeper", "__x"});
  const std::string user = pick({"a-app", "b-app", "stranger", "<default>", "*"});
  const std::string name = pick({"*", "a", "a.", "a.one", "a.g", "a-", "a-app", "b", "b-", "b-app",
                                 "b.one", "stranger", "_"});
  const std::string state =
      pick({"", "", ", state: absent", ", state: unmanaged", ", allow: [other-owner]"});
  switch (rng.between(0, 9)) {
    case 0:
    case 1:
      return fmt::format("topics: [{{name: {}, {}{}}}]", topic,
                         pick({"partitions: 3", "paused: true", "replicaAssignment: [[2, 3]]",
                               "config: {retention.ms: 1}"}),
                         state);
    case 2:
      return fmt::format(
          "acls: [{{principal: 'User:{}', role: consumer, topic: {}, group: '{}'{}}}]", user, topic,
          name, state);
    case 3:
      return fmt::format("acls: [{{principal: 'User:{}', role: streams, applicationId: '{}'{}}}]",
                         user, name, state);
    case 4:
      return fmt::format("quotas: [{{{}: '{}', config: {{producer_byte_rate: 1}}{}}}]",
                         pick({"user", "clientId"}), user, state);
    case 5:
      return pick({"quotas: [{ip: '<default>', config: {connection_creation_rate: 1}}]",
                   "brokerConfigs: [{broker: '<default>', config: {max.connections: 1}}]",
                   "acls: [{principal: 'User:a-app', cluster: true, operations: all}]",
                   "scramUsers: [{name: b-app, mechanism: SCRAM-SHA-512, passwordSecret: s}]",
                   "scramUsers: [{name: a-app, mechanism: SCRAM-SHA-512, passwordSecret: s}]",
                   "{settings: {topics: {blacklist: {prefixed: [b]}}}, topics: {}}"});
    case 6:
      return fmt::format(
          "{{apiVersion: kafka.strimzi.io/v1, kind: KafkaUser, metadata: {{name: b-app}}, spec: "
          "{{quotas: {{producerByteRate: 1}}, "
          "authorization: {{type: simple, acls: [{{resource: {{type: topic, name: '{}', "
          "patternType: prefix}}, operations: [All]}}]}}}}}}",
          name);
    case 7:
      return fmt::format(
          "{{apiVersion: kafka.jikkou.io/v1, kind: KafkaTopic, metadata: {{name: {}, annotations: "
          "{{jikkou.io/delete: true}}}}, spec: {{}}}}",
          topic);
    default:
      return fmt::format(
          "acls: [{{principal: 'User:{}', {}: '{}', operations: {}, pattern: {}, permission: "
          "{}{}}}]",
          user, pick({"topic", "group", "transactionalId", "user"}), name,
          pick({"read", "write", "all", "delete"}), pick({"literal", "prefixed"}),
          pick({"allow", "deny"}), state);
  }
}

// Written from the settings above, without the product's globs.
bool may_concern_a(const ResourceKey& resource) {
  const auto is_its_topic = [](const std::string& name) {
    return name.starts_with("a.") && !name.starts_with("a.given");
  };
  if (resource.kind == ResourceKind::topic) return is_its_topic(resource.name);
  if (const auto user = scram_user(resource)) return user->name.starts_with("a-");
  if (const auto quota = quota_entity(resource)) return quota->user.value_or("").starts_with("a-");
  const auto acl = acl_binding(resource);
  if (!acl) return false;
  if (acl->type == "topic")
    return is_its_topic(acl->name) &&
           !(acl->prefixed && std::string("a.given").starts_with(acl->name));
  if (acl->type != "group" && acl->type != "transactionalId") return false;
  if (acl->name.starts_with("a-")) return true;
  const bool is_grantees_own =
      (acl->principal == "User:b-app" && acl->name.starts_with("b-")) ||
      (acl->principal == "User:stranger" && acl->name == "stranger" && !acl->prefixed);
  return is_grantees_own && acl->allow &&
         acl->operation == (acl->type == "group" ? "read" : "write");
}

TEST(BoundaryProperties, WhateverOneOwnersFilesSayNoActionIsOutsideItsBoundary) {
  const SettingsFile settings = settings_from(two_teams);
  const PlanOptions options{.settings = settings.common};
  int changes = 0;
  int refusals = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    SeededRandom rng(seed);
    FakeCluster cluster(cluster_in_racks());
    add_topic(cluster.state, "free", {{1}});
    cluster.run(cluster.plan(desired_of_owners(settings, {{"b", manifest_of_b}}), options));
    // Each revision is applied, so that a later one can prune what an earlier one claimed.
    for (int revision = 0; revision < 3; ++revision) {
      std::string manifest;
      for (int documents = rng.between(1, 4); documents > 0; --documents)
        manifest += random_document(rng) + "\n---\n";
      SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, manifest));
      const Plan plan = cluster.plan(
          desired_of_owners(settings, {{"a", manifest}, {"b", manifest_of_b}}), options);
      for (const ResourceChange& change : plan.changes) {
        EXPECT_TRUE(may_concern_a(change.resource)) << to_string(change.resource);
        EXPECT_EQ(change.owner, "a");
      }
      for (const Refusal& refusal : plan.refusals) EXPECT_EQ(refusal.owner, "a") << refusal.message;
      changes += count_of(plan.changes);
      refusals += count_of(plan.refusals);
      cluster.run(plan, {.read_secret = [](const std::string& name) -> Result<std::string> {
                    return name;
                  }});

      SettingsFile only_b = settings;
      only_b.common.selected_owners = {"b"};
      const Plan for_b =
          cluster.plan(desired_of_owners(only_b, {{"a", manifest}, {"b", manifest_of_b}}),
                       {.settings = only_b.common});
      EXPECT_EQ(outline(for_b), "");
      EXPECT_TRUE(for_b.store_updates.empty());
    }
  }
  EXPECT_GT(changes, 100);
  EXPECT_GT(refusals, 100);
}

}  // namespace
}  // namespace topickeeper::testing
