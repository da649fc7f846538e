#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/diagnostic.h"
#include "base/pattern.h"
#include "cluster/config/catalogue.h"
#include "cluster/model.h"
#include "cluster/resources/topic_name.h"
#include "spec/owners/owned_names.h"
#include "spec/rule.h"
#include "spec/settings/rebalance.h"

namespace topickeeper {

// The values are as Kafka stores them, without units.
struct ConfigBounds {
  std::optional<std::string> min{};
  std::optional<std::string> max{};
  std::vector<std::string> one_of{};
  bool required = false;
};

// An organisation's limits on new topics and changed values.
struct Policy {
  std::vector<std::string> exempt{};  // globs
  std::optional<Pattern> name_pattern{};
  std::optional<int> max_partitions{};
  std::optional<int> min_replication_factor{};
  ByName<ConfigBounds> config{};
  std::vector<std::string> required_labels{};
};

// A config value as a number to compare, with "unlimited" above all others.
std::optional<double> config_magnitude(std::string_view key, std::string_view value);

struct Budget {
  std::optional<int> topics{};
  std::optional<int> partitions{};
};

// An entry of `owners`: one team's manifests, and what they may touch.
struct Owner {
  std::string name{};
  std::vector<std::string> manifests{};
  bool is_admin = false;  // it has no boundary
  OwnedNames topics{};
  OwnedNames groups{};
  OwnedNames transactional_ids{};
  OwnedNames principals{};
  Budget budget{};
  std::set<Rule> may_allow{};
  std::vector<std::string> protect{};
  std::optional<Policy> policy{};
};

namespace spec {
struct Profile;
}

// Used only to create a topic whose manifest omits them.
struct CreationDefaults {
  std::optional<int> partitions{};
  std::optional<int> replication_factor{};
};

// What the settings files say about draining, before any flag is applied.
struct DeclaredDrain {
  std::set<BrokerId> brokers{};
  std::string owner{};  // empty if the file names none
  // Whether every key for this cluster was read. Only then does a missing broker end its drain.
  bool is_complete = false;
};

// The settings in force for one cluster. Paths are already resolved against the file's folder.
struct Settings {
  std::vector<std::string> manifests{};
  std::string owner{};
  ByName<Owner> owners{};  // if there are any, the two fields above are not used
  std::optional<std::set<std::string>> selected_owners{};  // by --owner; unset selects all
  std::vector<std::string> exclude{};  // globs of paths that a search passes over
  ByName<std::shared_ptr<const spec::Profile>> profiles{};
  bool prune = false;
  bool paused = false;
  Duration delete_after = std::chrono::hours(1);
  std::vector<std::string> protect{};
  std::set<Rule> allow{};
  CreationDefaults defaults{};
  std::vector<Policy> policies{};             // each must hold
  std::vector<std::string> ignore_configs{};  // globs
  std::vector<std::string> extra_configs{};   // globs
  std::vector<std::string> access_formats{};  // the other tools whose ACLs and quotas are applied

  std::set<BrokerId> drain{};  // includes those of --drain and --replace
  DeclaredDrain declared_drain{};
  int64_t throttle = int64_t{50} << 20;  // bytes a second; 0 is unlimited
  double max_disk_use = 0.85;
  RebalanceSettings rebalance{};
  std::string store_topic{default_store_topic};

  std::string zookeeper{};
  std::string zookeeper_auth_file{};
  std::string zookeeper_tls_config_file{};
  std::string zookeeper_jaas_file{};
  std::string bootstrap_server{};
  std::string command_config{};
  std::vector<std::string> cluster_ids{};  // each must be the cluster's
  std::optional<KafkaVersion> kafka_version{};
  // The repository's `kafkaVersion`. Writes must be valid for this release too, but unlike
  // `kafka_version` it never enables anything.
  std::optional<KafkaVersion> repository_kafka_version{};

  std::set<std::string_view> keys_set{};  // the keys that the file sets; static strings

  // Whether a run may change what this owner has.
  bool acts_for(const std::string& name) const;
  // The owner of what no manifest asks for, such as the moves of a drain. It may be empty.
  std::string run_owner() const;
  // `manifests`, or those of all owners.
  std::vector<std::string> manifest_paths() const;
};

// "50MiB", "50MiB/s" or a number of bytes; 0 for "unlimited" and Kafka's -1.
Result<int64_t> parse_throttle(std::string_view text);

// topickeeper.yaml.
struct SettingsFile {
  std::string path{};  // empty if there is no file
  Settings common{};
  ByName<Settings> clusters{};  // each is `common`, overridden by the cluster's entry
  // Each value as it is written, by a path such as "owners.payments.topics". For reviews.
  ByName<std::string> written{};
};

// Adds the file's mistakes to `diagnostics`, and returns what could be read. Keys that the file
// does not set take their values from `inherited`.
SettingsFile parse_settings(SourceFile raw, const Settings& inherited, Diagnostics& diagnostics);

}  // namespace topickeeper
