#pragma once

#include <gmock/gmock.h>

#include "planner/review/saved_plan.h"
#include "tests/unit/support/builders.h"
#include "tests/unit/support/fake_cluster.h"

namespace topickeeper::testing {

inline const std::string an_hour = "3600000";
inline const std::string a_day = "86400000";
inline const std::string a_week = "604800000";

// Three brokers with Kafka's built-in defaults, and a topic `t` on the first two.
class PlanningTest : public ::testing::Test {
 protected:
  explicit PlanningTest(BackendKind backend_kind = BackendKind::zookeeper)
      : cluster(cluster_in_racks(), backend_kind) {
    for (const BrokerId id : {1, 2, 3}) {
      cluster.static_configs[id] = {{"log.cleaner.delete.retention.ms", a_day},
                                    {"log.cleaner.min.compaction.lag.ms", "0"},
                                    {"log.cleanup.policy", "delete"},
                                    {"log.message.timestamp.before.max.ms", "9223372036854775807"},
                                    {"log.message.timestamp.type", "CreateTime"},
                                    {"log.retention.bytes", "-1"},
                                    {"log.retention.ms", a_week},
                                    {"min.insync.replicas", "1"},
                                    {"num.io.threads", "4"},
                                    {"unclean.leader.election.enable", "false"}};
    }
    cluster.state.defaults.allow_everyone_if_no_acl = false;
    add_topic(cluster.state, "t", {{1, 2}});
    cluster.tick();
  }

  ConfigMap& overrides() { return cluster.state.topics.at("t").config; }
  ConfigMap& cluster_default() { return cluster.broker_configs["<default>"]; }

  void set_static(const std::string& key, const std::string& value) {
    for (auto& [id, config] : cluster.static_configs) config[key] = value;
  }

  Plan plan(const std::string& manifest) {
    return cluster.plan(desired_from_files({{"t.yaml", manifest}}), options);
  }
  std::string planned(const std::string& manifest) { return outline(plan(manifest)); }
  void apply(const std::string& manifest) {
    cluster.run(plan(manifest), {.read_secret = [](const std::string& name) -> Result<std::string> {
                  return name;
                }});
  }

  std::string warnings(const std::string& manifest) {
    std::string text;
    for (const Warning& warning : plan(manifest).warnings) text += warning.message + "\n";
    return text;
  }

  SavedPlan save(const std::string& manifest) {
    return decode_saved_plan(encode(save_plan(plan(manifest), cluster.state))).value();
  }

  std::string staleness(const SavedPlan& saved) {
    State state = *cluster.read_cluster();
    EXPECT_TRUE(
        read_required_facts(cluster, cluster, required_facts(saved, state, options), state));
    return join(stale_reasons(saved, state, options), "; ");
  }

  FakeCluster cluster;
  PlanOptions options{.settings = {.kafka_version = KafkaVersion{3, 9}}};
};

}  // namespace topickeeper::testing
