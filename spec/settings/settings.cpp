#include "spec/settings/settings.h"

#include <filesystem>
#include <limits>

#include "base/text.h"
#include "base/units.h"
#include "spec/reading/document_file.h"
#include "spec/reading/key_lists.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"
#include "spec/settings/policy_keys.h"
#include "spec/settings/trust.h"

namespace topickeeper::spec {
namespace {

constexpr Places at_top = 1;
constexpr Places in_cluster_entry = 2;

std::string read_setting_text(const Node& value, std::string_view expected, Source& source) {
  const auto text = read_text(value, expected, source);
  if (text && trim(*text).empty())
    source.error(value, {fmt::format("expected {}, found empty text", expected)});
  return std::string(trim(text.value_or("")));
}

std::string read_path(const Node& value, Source& source) {
  const std::filesystem::path folder = std::filesystem::path(source.file->path).parent_path();
  return folder / read_setting_text(value, "a path", source);
}

std::vector<std::string> read_globs(const Node& value, Source& source) {
  std::vector<std::string> globs;
  for (auto& glob : read_names(value, "a name or a glob", source))
    globs.push_back(std::move(glob.value));
  return globs;
}

void read_manifests_setting(const Node& value, Settings& settings, Source& source) {
  settings.manifests.clear();
  for (const Node& item : read_list(value, "a list of paths", source))
    settings.manifests.push_back(read_path(item, source));
}

void read_allow_setting(const Node& value, Settings& settings, Source& source) {
  settings.allow.clear();
  for (const Node& item : read_list(value, "a list of rules", source)) {
    const auto name = read_text(item, "a rule's name", source);
    if (!name) continue;
    if (const auto rule = source.accept(item, parse_waivable_rule(*name)))
      settings.allow.insert(*rule);
  }
}

void read_kafka_version_setting(const Node& value, Settings& settings, Source& source) {
  if (const auto text = read_text(value, "a Kafka version", source)) {
    settings.kafka_version = source.accept(value, parse_kafka_version(*text));
  }
}

constexpr auto creation_default_keys = std::to_array<Key<CreationDefaults>>({
    {"partitions", ValueType::integer, "Partitions of a new topic that omits them.",
     [](const Node& value, CreationDefaults& defaults, Source& source) {
       if (const auto count = read_partitions(value, source)) defaults.partitions = count->value;
     }},
    {"replicationFactor", ValueType::integer, "Replication factor of a new topic that omits it.",
     [](const Node& value, CreationDefaults& defaults, Source& source) {
       if (const auto count = read_replication_factor(value, source))
         defaults.replication_factor = count->value;
     }},
});

struct SettingRow {
  std::string_view name;
  ValueType type;
  std::string_view description;
  std::optional<TrustRule> trust;  // none only for a key that gives the file its shape
  void (*read)(const Node& value, Settings& settings, Source& source);
  Places places = anywhere;
};

constexpr auto setting_keys =
    std::to_array<SettingRow>(
        {
            {"version", ValueType::integer, "The format's version: 1.", std::nullopt,
             [](const Node& value, Settings&, Source& source) {
               read_format_version(value, source);
             },
             at_top},
            {"manifests", ValueType::array, "Files and folders to read when no path is given.",
             taken<&Settings::manifests>(), read_manifests_setting},
            {"protect", ValueType::array, "Globs of topics that are never deleted.",
             both(add_protected_topics),
             [](const Node& value, Settings& settings, Source& source) {
               settings.protect = read_globs(value, source);
             }},
            {"allow", ValueType::array, "Safety rules lifted for every topic.",
             own_only<&Settings::allow>(), read_allow_setting},
            {"defaults", ValueType::object, "Used only to create a topic that omits them.",
             taken<&Settings::defaults>(),
             [](const Node& value, Settings& settings, Source& source) {
               read_keys(value, creation_default_keys, "a map of defaults", settings.defaults,
                         source);
             }},
            {"ignoreConfigs", ValueType::array,
             "Globs of undeclared overrides to leave on every topic.",
             taken<&Settings::ignore_configs>(),
             [](const Node& value, Settings& settings, Source& source) {
               settings.ignore_configs = read_globs(value, source);
             }},
            {"extraConfigs", ValueType::array,
             "Globs of config keys that a vendor adds to Kafka's.",
             taken<&Settings::extra_configs>(),
             [](const Node& value, Settings& settings, Source& source) {
               settings.extra_configs = read_globs(value, source);
             }},
            {"zookeeper", ValueType::string, "HOST:PORT[,...][/CHROOT].",
             own_only<&Settings::zookeeper>(),
             [](const Node& value, Settings& settings, Source& source) {
               settings.zookeeper = read_setting_text(value, "HOST:PORT[,...][/CHROOT]", source);
             }},
            {"zookeeperAuthFile", ValueType::string,
             "A file with user:password for ZooKeeper's digest scheme.",
             own_only<&Settings::zookeeper_auth_file>(),
             [](const Node& value, Settings& settings, Source& source) {
               settings.zookeeper_auth_file = read_path(value, source);
             }},
            {"clusterId", ValueType::string, "The cluster's id. Reaching any other is an error.",
             both(add_cluster_ids),
             [](const Node& value, Settings& settings, Source& source) {
               settings.cluster_ids = {read_setting_text(value, "a cluster id", source)};
             }},
            {"kafkaVersion", ValueType::string,
             "The brokers' release, which ZooKeeper does not record.", both(add_kafka_version),
             read_kafka_version_setting},
            // Its entries are read once the settings that they override are known.
            {"clusters", ValueType::object, "Settings for each named cluster.", std::nullopt,
             [](const Node& value, Settings&, Source& source) {
               expect(value, Kind::map, "a map of clusters", source);
             },
             at_top},
            {"owner", ValueType::string, "Recorded in the cluster for each declared topic.",
             own_only<&Settings::owner>(),
             [](const Node& value, Settings& settings, Source& source) {
               settings.owner = read_setting_text(value, "an owner's name", source);
             }},
            {"prune", ValueType::boolean, "Delete the owner's topics that are no longer declared.",
             own_only<&Settings::prune>(),
             [](const Node& value, Settings& settings, Source& source) {
               settings.prune = read_boolean(value, source).value_or(false);
             }},
            {"deleteAfter", ValueType::string, "The daemon's wait before a delete.",
             both(keep_longer_delete_wait),
             [](const Node& value, Settings& settings, Source& source) {
               const auto text = read_text(value, "a duration", source);
               if (text)
                 settings.delete_after =
                     source.accept(value, parse_wait(*text)).value_or(Duration());
             }},
            {"paused", ValueType::boolean, "Report drift, and change nothing.", taken(add_pause),
             [](const Node& value, Settings& settings, Source& source) {
               settings.paused = read_boolean(value, source).value_or(false);
             }},
            {"policy", ValueType::object, "Limits on new topics and changed values.",
             both(add_policies),
             [](const Node& value, Settings& settings,
                Source& source) { settings.policies = {read_policy(value, source)}; }},
            {"bootstrapServer", ValueType::string, "HOST:PORT[,...] of the brokers.",
             own_only<&Settings::bootstrap_server>(),
             [](const Node& value, Settings& settings, Source& source) {
               settings.bootstrap_server = read_setting_text(value, "HOST:PORT[,...]", source);
             }},
            {"commandConfig", ValueType::string, "A client.properties file for the brokers.",
             own_only<&Settings::command_config>(),
             [](const Node& value, Settings& settings, Source& source) {
               settings.command_config = read_path(value, source);
             }},
            {"storeTopic", ValueType::string, "The topic that holds topickeeper's records.",
             own_only<&Settings::store_topic>(),
             [](const Node& value, Settings& settings, Source& source) {
               settings.store_topic = read_topic_name(value, source).value_or("");
             }},
            {"drain", ValueType::array, "Brokers to move every replica off.", taken(add_drain),
             [](const Node& value, Settings& settings, Source& source) {
               settings.drain.clear();
               for (const Node& item : read_list(value, "a list of broker ids", source)) {
                 const auto id =
                     read_number(item, "a broker id", 0, std::numeric_limits<int>::max(), source);
                 if (id) settings.drain.insert(*id);
               }
             }},
            {"throttle", ValueType::string, "The rate limit for moving replicas.",
             own_only<&Settings::throttle>(),
             [](const Node& value, Settings& settings, Source& source) {
               if (const auto text = read_text(value, "a rate", source)) {
                 settings.throttle = source.accept(value, parse_throttle(*text)).value_or(0);
               }
             }},
        });

void read_settings_map(const Node& map, std::string_view what, Places place, Settings& settings,
                       Source& source) {
  read_keys(map, setting_keys, what, settings, source, place);
  for (const SettingRow& key : setting_keys) {
    if (map.find(key.name)) settings.keys_set.insert(key.name);
  }
}

void read_settings_document(const Node& document, SettingsFile& file, Source& source) {
  read_settings_map(document, "a map of settings", at_top, file.common, source);
  const Node* clusters = document.find("clusters");
  if (!clusters) return;
  for (const yaml::Entry& entry : clusters->entries()) {
    Settings settings = file.common;
    // An entry that names its way in replaces the common one, of either kind.
    if (entry.value.find("zookeeper") || entry.value.find("bootstrapServer")) {
      settings.zookeeper = settings.bootstrap_server = "";
      settings.keys_set.erase("zookeeper");
      settings.keys_set.erase("bootstrapServer");
    }
    read_settings_map(entry.value, "a cluster's settings", in_cluster_entry, settings, source);
    if (const auto name = read_name(entry.key, "a cluster's name", source))
      file.clusters.emplace(*name, std::move(settings));
  }
}

}  // namespace

Outline settings_outline(KeyLevel level) {
  return outline_of(setting_keys, level == KeyLevel::per_cluster ? in_cluster_entry : at_top);
}

Outline creation_defaults_outline() { return outline_of(creation_default_keys); }

}  // namespace topickeeper::spec

namespace topickeeper {

std::vector<SettingsKey> settings_keys() {
  std::vector<SettingsKey> keys;
  for (const spec::SettingRow& row : spec::setting_keys) {
    if (row.trust) keys.push_back({*row.trust, row.name});
  }
  return keys;
}

SettingsFile parse_settings(SourceFile saved, const Settings& beneath, Diagnostics& diagnostics) {
  SettingsFile file{saved.path, beneath};
  file.common.keys_set.clear();
  spec::read_document(std::move(saved), diagnostics,
                      [&](const spec::Node& document, spec::Source& source) {
                        spec::read_settings_document(document, file, source);
                      });
  return file;
}

Result<int64_t> parse_throttle(std::string_view text) {
  if (text == "unlimited" || text == "-1") return 0;
  auto rate = parse_size(text.ends_with("/s") ? text.substr(0, text.size() - 2) : text);
  if (rate && *rate > 0) return rate;
  return fail("expected bytes a second, such as 50MiB, or unlimited; found '{}'", text);
}

}  // namespace topickeeper
