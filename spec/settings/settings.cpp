#include "spec/settings/settings.h"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <utility>

#include <fmt/ranges.h>

#include "base/text.h"
#include "base/units.h"
#include "spec/limits.h"
#include "spec/native/entries.h"
#include "spec/reading/entity_values.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"
#include "spec/settings/owners.h"
#include "spec/settings/policy.h"
#include "spec/settings/resolve.h"
#include "spec/settings/values.h"

namespace topickeeper::spec {
namespace {

constexpr MapKinds at_top = 1;
constexpr MapKinds in_cluster_entry = 2;

template <auto Member>
void read_boolean_setting(const Node& value, Settings& settings, ReadContext& context) {
  settings.*Member = read_boolean(value, context).value_or(false);
}

void read_profiles_setting(const Node& value, Settings& settings, ReadContext& context) {
  if (!expect(value, Kind::map, "a map of profiles", context)) return;
  context.extra_configs = settings.extra_configs;
  for (const yaml::Entry& entry : read_named_entries(value, "profiles", context)) {
    if (const auto name = read_name(entry.key, "a profile's name", context))
      settings.profiles[std::string(*name)] =
          std::make_shared<Profile>(read_profile(entry.value, context));
  }
  context.extra_configs = {};
}

void read_access_formats_setting(const Node& value, Settings& settings, ReadContext& context) {
  constexpr auto formats = std::to_array<std::string_view>({"jikkou", "kafka-gitops", "julieops"});
  settings.access_formats.clear();
  for (const Node& item : read_list(value, "a list of formats", context)) {
    if (const auto format = read_choice(item, "format", formats, context))
      settings.access_formats.emplace_back(*format);
  }
}

void read_kafka_version_setting(const Node& value, Settings& settings, ReadContext& context) {
  if (const auto text = read_text(value, "a Kafka version", context))
    settings.kafka_version = context.accept(value, parse_kafka_version(*text));
}

constexpr auto creation_default_keys = std::to_array<KeyDefinition<CreationDefaults>>({
    {"partitions", ValueType::integer, "Partitions of a new topic that omits them.",
     [](const Node& value, CreationDefaults& defaults, ReadContext& context) {
       if (const auto count = read_partitions(value, context)) defaults.partitions = count->value;
     }},
    {"replicationFactor", ValueType::integer, "Replication factor of a new topic that omits it.",
     [](const Node& value, CreationDefaults& defaults, ReadContext& context) {
       if (const auto count = read_replication_factor(value, context))
         defaults.replication_factor = count->value;
     }},
});

void read_percentage(const Node& value, double& fraction, ReadContext& context) {
  if (const auto text = read_text(value, "a percentage", context))
    fraction = context.accept(value, parse_percentage(*text)).value_or(fraction);
}

constexpr auto rebalance_keys = std::to_array<KeyDefinition<RebalanceSettings>>({
    {"by", ValueType::string, "What to even out: count, disk or load.",
     [](const Node& value, RebalanceSettings& rebalance, ReadContext& context) {
       if (const auto text = read_text(value, "count, disk or load", context))
         rebalance.by = context.accept(value, parse_objective(*text)).value_or(rebalance.by);
     }},
    {"tolerance", ValueType::string, "How near its disk target each broker must end.",
     [](const Node& value, RebalanceSettings& rebalance, ReadContext& context) {
       read_percentage(value, rebalance.tolerance, context);
     }},
    {"auto", ValueType::boolean, "Let the daemon rebalance by itself.",
     [](const Node& value, RebalanceSettings& rebalance, ReadContext& context) {
       rebalance.automatic = read_boolean(value, context).value_or(false);
     }},
    {"window", ValueType::string, "The hours in UTC in which it may, such as 22:00-06:00.",
     [](const Node& value, RebalanceSettings& rebalance, ReadContext& context) {
       if (const auto text = read_text(value, "two times, such as 22:00-06:00", context))
         rebalance.window = context.accept(value, parse_daily_window(*text));
     }},
});

using Merge = bool (*)(const Settings& repository, Settings& settings);

template <auto Member>
constexpr TrustRule may_set() {
  return {Trust::may_set, [](const Settings& repository, Settings& settings) {
            settings.*Member = repository.*Member;
            return true;
          }};
}

constexpr TrustRule may_set(Merge merge) { return {Trust::may_set, merge}; }
constexpr TrustRule may_tighten(Merge merge) { return {Trust::may_tighten, merge}; }

template <auto Member>
constexpr TrustRule may_not_set() {
  return {Trust::may_not_set,
          [](const Settings& repository, Settings& settings) {
            return repository.*Member == settings.*Member;
          },
          [](const Settings& earlier, Settings& settings) {
            return std::exchange(settings.*Member, earlier.*Member) != earlier.*Member;
          }};
}

template <auto Member>
bool add_new_names(const Settings& repository, Settings& settings) {
  std::vector<std::string>& names = settings.*Member;
  std::set<std::string> known(names.begin(), names.end());
  for (const std::string& name : repository.*Member) {
    if (known.insert(name).second) names.push_back(name);
  }
  return true;
}

bool add_policies(const Settings& repository, Settings& settings) {
  std::ranges::copy(repository.policies, std::back_inserter(settings.policies));
  return true;
}

bool add_kafka_version(const Settings& repository, Settings& settings) {
  settings.repository_kafka_version = repository.kafka_version;
  return true;
}

bool keep_longer_delete_wait(const Settings& repository, Settings& settings) {
  settings.delete_after = std::max(settings.delete_after, repository.delete_after);
  return settings.delete_after == repository.delete_after;
}

bool keep_lower_disk_use(const Settings& repository, Settings& settings) {
  settings.max_disk_use = std::min(settings.max_disk_use, repository.max_disk_use);
  return settings.max_disk_use == repository.max_disk_use;
}

bool add_drain(const Settings& repository, Settings& settings) {
  settings.drain.insert(repository.drain.begin(), repository.drain.end());
  settings.declared_drain.brokers.insert(repository.drain.begin(), repository.drain.end());
  return true;
}

bool add_pause(const Settings& repository, Settings& settings) {
  settings.paused = settings.paused || repository.paused;
  return true;
}

struct SettingRow {
  std::string_view name;
  ValueType type;
  std::string_view description;
  std::optional<TrustRule> trust;  // none for `version` and `clusters`
  void (*read)(const Node& value, Settings& settings, ReadContext& context);
  MapKinds allowed_in = in_any_map;
};

constexpr auto setting_keys = std::to_array<SettingRow>({
    {"version", ValueType::integer, "The format's version: 1.", std::nullopt,
     [](const Node& value, Settings&, ReadContext& context) {
       read_format_version(value, context);
     },
     at_top},
    {"manifests", ValueType::array, "Files, folders or globs to read when no path is given.",
     may_set<&Settings::manifests>(), read_into<&Settings::manifests, read_paths>},
    {"exclude", ValueType::array, "Globs of files and folders that are not manifests.",
     may_set<&Settings::exclude>(), read_into<&Settings::exclude, read_paths>},
    {"protect", ValueType::array, "Globs of topics that are never deleted.",
     may_tighten(add_new_names<&Settings::protect>), read_into<&Settings::protect, read_globs>},
    {"allow", ValueType::array, "Safety rules lifted for every topic.",
     may_not_set<&Settings::allow>(), read_into<&Settings::allow, read_rules>},
    {"defaults", ValueType::object, "Used only to create a topic that omits them.",
     may_set<&Settings::defaults>(),
     [](const Node& value, Settings& settings, ReadContext& context) {
       read_keys(value, creation_default_keys, "a map of defaults", settings.defaults, context);
     }},
    {"ignoreConfigs", ValueType::array, "Globs of undeclared overrides to leave on every topic.",
     may_set<&Settings::ignore_configs>(), read_into<&Settings::ignore_configs, read_globs>},
    {"extraConfigs", ValueType::array, "Globs of config keys that a vendor adds to Kafka's.",
     may_set<&Settings::extra_configs>(), read_into<&Settings::extra_configs, read_globs>},
    {"accessFormats", ValueType::array, "Other tools whose ACLs and quotas are applied too.",
     may_set<&Settings::access_formats>(), read_access_formats_setting},
    {"zookeeper", ValueType::string, "HOST:PORT[,...][/CHROOT].",
     may_not_set<&Settings::zookeeper>(),
     [](const Node& value, Settings& settings, ReadContext& context) {
       settings.zookeeper = read_setting_text(value, "HOST:PORT[,...][/CHROOT]", context);
     }},
    {"zookeeperAuthFile", ValueType::string,
     "A file with user:password for ZooKeeper's digest scheme.",
     may_not_set<&Settings::zookeeper_auth_file>(),
     read_into<&Settings::zookeeper_auth_file, read_path>},
    {"zookeeperTlsConfigFile", ValueType::string, "A file with Kafka's zookeeper.ssl.* properties.",
     may_not_set<&Settings::zookeeper_tls_config_file>(),
     read_into<&Settings::zookeeper_tls_config_file, read_path>},
    {"zookeeperJaasFile", ValueType::string,
     "A JAAS file whose Client section logs in to ZooKeeper.",
     may_not_set<&Settings::zookeeper_jaas_file>(),
     read_into<&Settings::zookeeper_jaas_file, read_path>},
    {"clusterId", ValueType::string, "The cluster's id. Reaching any other is an error.",
     may_tighten(add_new_names<&Settings::cluster_ids>),
     [](const Node& value, Settings& settings, ReadContext& context) {
       settings.cluster_ids = {read_setting_text(value, "a cluster id", context)};
     }},
    {"kafkaVersion", ValueType::string, "The brokers' release, which ZooKeeper does not record.",
     may_tighten(add_kafka_version), read_kafka_version_setting},
    // Its entries are read once the settings that they override are known.
    {"clusters", ValueType::object, "Settings for each named cluster.", std::nullopt,
     [](const Node& value, Settings&, ReadContext& context) {
       expect(value, Kind::map, "a map of clusters", context);
     },
     at_top},
    {"owner", ValueType::string, "Recorded in the cluster for each declared topic.",
     may_not_set<&Settings::owner>(),
     [](const Node& value, Settings& settings, ReadContext& context) {
       settings.owner = read_setting_text(value, "an owner's name", context);
     }},
    {"owners", ValueType::object,
     "Each team's manifests and boundary, instead of owner and manifests.",
     may_set<&Settings::owners>(), read_into<&Settings::owners, read_owners>},
    // Its entries are read once `extraConfigs` is known.
    {"profiles", ValueType::object, "Named sets of values that a topic can inherit.",
     may_set<&Settings::profiles>(), [](const Node&, Settings&, ReadContext&) {}, at_top},
    {"prune", ValueType::boolean, "Delete the owner's topics that are no longer declared.",
     may_not_set<&Settings::prune>(), read_boolean_setting<&Settings::prune>},
    {"deleteAfter", ValueType::string, "The daemon's wait before a delete.",
     may_tighten(keep_longer_delete_wait),
     [](const Node& value, Settings& settings, ReadContext& context) {
       const auto text = read_text(value, "a duration", context);
       if (text)
         settings.delete_after = context.accept(value, parse_wait(*text)).value_or(Duration());
     }},
    {"paused", ValueType::boolean, "Report drift, and change nothing.", may_set(add_pause),
     read_boolean_setting<&Settings::paused>},
    {"policy", ValueType::object, "Limits on new topics and changed values.",
     may_tighten(add_policies),
     [](const Node& value, Settings& settings,
        ReadContext& context) { settings.policies = {read_policy(value, context)}; }},
    {"bootstrapServer", ValueType::string, "HOST:PORT[,...] of the brokers.",
     may_not_set<&Settings::bootstrap_server>(),
     [](const Node& value, Settings& settings, ReadContext& context) {
       settings.bootstrap_server = read_setting_text(value, "HOST:PORT[,...]", context);
     }},
    {"commandConfig", ValueType::string, "A client.properties file for the brokers.",
     may_not_set<&Settings::command_config>(), read_into<&Settings::command_config, read_path>},
    {"storeTopic", ValueType::string, "The topic that holds topickeeper's records.",
     may_not_set<&Settings::store_topic>(),
     [](const Node& value, Settings& settings, ReadContext& context) {
       settings.store_topic = read_topic_name(value, context).value_or("");
     }},
    {"drain", ValueType::array, "Brokers to move every replica off.", may_set(add_drain),
     [](const Node& value, Settings& settings, ReadContext& context) {
       settings.drain.clear();
       for (const Node& item : read_list(value, "a list of broker ids", context)) {
         const auto id =
             read_number(item, "a broker id", 0, std::numeric_limits<int>::max(), context);
         if (id) settings.drain.insert(*id);
       }
       settings.declared_drain.brokers = settings.drain;
     }},
    {"throttle", ValueType::string, "The rate limit for moving replicas.",
     may_not_set<&Settings::throttle>(),
     [](const Node& value, Settings& settings, ReadContext& context) {
       if (const auto text = read_text(value, "a rate", context))
         settings.throttle = context.accept(value, parse_throttle(*text)).value_or(0);
     }},
    {"maxDiskUse", ValueType::string, "The share of a broker's disk that moves may fill.",
     may_tighten(keep_lower_disk_use),
     [](const Node& value, Settings& settings, ReadContext& context) {
       read_percentage(value, settings.max_disk_use, context);
     }},
    {"rebalance", ValueType::object, "What a rebalance evens out, and whether the daemon does it.",
     may_set<&Settings::rebalance>(),
     [](const Node& value, Settings& settings, ReadContext& context) {
       read_keys(value, rebalance_keys, "a map of rebalance settings", settings.rebalance, context);
     }},
});

void read_settings_map(const Node& map, std::string_view what, MapKinds map_kind,
                       Settings& settings, ReadContext& context) {
  read_keys(map, setting_keys, what, settings, context, map_kind);
  for (const SettingRow& key : setting_keys) {
    if (map.find(key.name)) settings.keys_set.insert(key.name);
  }
  for (const char* key : {"owner", "manifests"}) {
    if (settings.keys_set.contains("owners") && settings.keys_set.contains(key) &&
        (map.find("owners") || map.find(key))) {
      context.error(*map.find(map.find(key) ? key : "owners"),
                    {fmt::format("'{}' cannot be used together with 'owners'", key),
                     "give each owner its own manifests under 'owners'"});
    }
  }
}

std::string flow_text(const Node& node) {
  if (node.kind() == Kind::list)
    return fmt::format("[{}]", fmt::join(transformed(node.items(), flow_text), ", "));
  return node.kind() == Kind::map ? "{}" : std::string(node.text());
}

// Precondition: the file has no errors, so that it has no unknown key, which might hold a secret.
void note_written_values(const Node& map, const std::string& prefix, ByName<std::string>& written) {
  for (const yaml::Entry& entry : map.entries()) {
    const std::string path = prefix + std::string(entry.key.text());
    if (entry.key.text().starts_with("x-")) continue;
    if (entry.value.entries().empty()) {
      written[path] = flow_text(entry.value);
    } else {
      note_written_values(entry.value, path + ".", written);
    }
  }
}

// Each value is kept with its whole path, for `SettingsFile::written`.
size_t count_with_paths(const Node& node, size_t path_bytes) {
  if (node.entries().empty()) return count_values(node) + path_bytes / bytes_per_value;
  size_t count = 1;
  for (const auto& [key, value] : node.entries()) {
    if (!key.text().starts_with("x-"))
      count += 1 + count_with_paths(value, path_bytes + key.text().size());
  }
  return count;
}

// Each cluster gets a copy of the top level, but shares the profiles.
bool check_settings_size(const Node& document, ReadContext& context) {
  size_t copied = 0;
  for (const auto& [key, value] : document.entries()) {
    if (key.text() == "clusters" || key.text().starts_with("x-")) continue;
    copied += key.text() == "profiles" ? value.entries().size() : count_values(value);
  }
  const Node* clusters = document.find("clusters");
  const size_t copies = clusters ? clusters->entries().size() : 0;
  if (count_with_paths(document, 0) + copies * copied <= max_settings_values) return true;
  context.error(document, {fmt::format("the settings have more than the limit of {} values",
                                       max_settings_values),
                           "the top-level keys count again for each cluster"});
  return false;
}

void read_settings_document(const Node& document, SettingsFile& file, ReadContext& context) {
  if (!check_settings_size(document, context)) return;
  read_settings_map(document, "a map of settings", at_top, file.common, context);
  if (const Node* profiles = document.find("profiles"))
    read_profiles_setting(*profiles, file.common, context);
  const Node* clusters = document.find("clusters");
  if (!clusters) return;
  for (const yaml::Entry& entry : read_named_entries(*clusters, "clusters", context)) {
    Settings settings = file.common;
    // A cluster's own address replaces the common one, even if that is for the other back end.
    if (entry.value.find("zookeeper") || entry.value.find("bootstrapServer")) {
      settings.zookeeper = settings.bootstrap_server = "";
      settings.keys_set.erase("zookeeper");
      settings.keys_set.erase("bootstrapServer");
    }
    read_settings_map(entry.value, "a cluster's settings", in_cluster_entry, settings, context);
    if (const auto name = read_name(entry.key, "a cluster's name", context))
      file.clusters.emplace(*name, std::move(settings));
  }
}

}  // namespace

KeyList settings_key_list(KeyLevel level) {
  return list_keys(setting_keys, level == KeyLevel::per_cluster ? in_cluster_entry : at_top);
}

KeyList rebalance_key_list() { return list_keys(rebalance_keys); }

KeyList creation_defaults_key_list() { return list_keys(creation_default_keys); }

}  // namespace topickeeper::spec

namespace topickeeper {

bool Settings::acts_for(const std::string& name) const {
  if (owners.empty()) return name == owner;
  return owners.contains(name) && (!selected_owners || selected_owners->contains(name));
}

std::string Settings::run_owner() const {
  if (owners.empty()) return owner;
  std::string first;
  for (const auto& [name, one] : owners) {
    if (!acts_for(name)) continue;
    if (one.is_admin) return name;
    if (first.empty()) first = name;
  }
  return first;
}

std::vector<std::string> Settings::manifest_paths() const {
  if (owners.empty()) return manifests;
  std::vector<std::string> paths;
  for (const auto& [name, one] : owners)
    std::ranges::copy(one.manifests, std::back_inserter(paths));
  return paths;
}

std::vector<SettingsKey> settings_keys() {
  std::vector<SettingsKey> keys;
  for (const spec::SettingRow& row : spec::setting_keys) {
    if (row.trust) keys.push_back({*row.trust, row.name});
  }
  return keys;
}

SettingsFile parse_settings(SourceFile raw, const Settings& inherited, Diagnostics& diagnostics) {
  SettingsFile file{raw.path, inherited};
  file.common.keys_set.clear();
  spec::read_document(std::move(raw), diagnostics,
                      [&](const spec::Node& document, spec::ReadContext& context) {
                        spec::read_settings_document(document, file, context);
                        if (!context.collector.has_errors())
                          spec::note_written_values(document, "", file.written);
                      });
  file.common.declared_drain.owner = file.common.owner;
  file.common.declared_drain.is_complete = file.clusters.empty();
  for (auto& [name, settings] : file.clusters) {
    settings.declared_drain.owner = settings.owner;
    settings.declared_drain.is_complete = true;
  }
  return file;
}

Result<int64_t> parse_throttle(std::string_view text) {
  if (text == "unlimited" || text == "-1") return 0;
  auto rate = parse_size(text.ends_with("/s") ? text.substr(0, text.size() - 2) : text);
  if (rate && *rate > 0) return rate;
  return fail("expected bytes a second, such as 50MiB, or unlimited; found '{}'", text);
}

}  // namespace topickeeper
