#include "spec/redaction/known_keys.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <unordered_map>
#include <vector>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "cluster/config/entity_catalogue.h"
#include "spec/formats/formats.h"
#include "spec/reading/keys.h"

namespace topickeeper::spec {
namespace {

// The keys of Kafka's tools' files and of load files, and the quota configs. All others come from
// the tables that read them. If a key is missing, diagnostics only omit the excerpt of its line.
constexpr std::string_view other_top_level_keys = "partitions";
constexpr std::string_view other_nested_keys =
    "partition replicas log_dirs producer_byte_rate consumer_byte_rate request_percentage "
    "controller_mutation_rate connection_creation_rate id capacityBytes bytesInPerSecond "
    "bytesOutPerSecond";

constexpr auto special_keys = std::to_array<std::pair<ValueClass, std::string_view>>({
    {ValueClass::names, "clusters topics plans services users owners profiles"},
    {ValueClass::unknown, "passwordSecret"},  // someone may write the password itself there
    {ValueClass::labels, "labels"},
    {ValueClass::text,
     "description principal principals user clientId ip group transactionalId host namePattern "
     "owner"},
    {ValueClass::address, "bootstrapServer zookeeper"},
    {ValueClass::brokers, "brokerConfigs"},
});

struct KnownKeys {
  std::vector<std::string_view> top_level = split(other_top_level_keys, ' ');
  std::vector<std::string_view> all = split(other_nested_keys, ' ');
  std::unordered_map<std::string_view, ValueClass> classes{};
};

void append_keys(std::vector<std::string_view>& keys, std::string_view more) {
  if (!more.empty()) std::ranges::copy(split(more, ' '), std::back_inserter(keys));
}

KnownKeys collect_known_keys() {
  KnownKeys known;
  for (const ManifestFormat* format : foreign_formats) {
    append_keys(known.top_level, format->top_level_keys);
    append_keys(known.all, format->nested_keys);
  }
  for (const KeyList& key_list : {document_key_list(), settings_key_list(KeyLevel::common)}) {
    for (const KeyInfo& key : key_list) known.top_level.push_back(key.name);
  }
  known.all.insert(known.all.end(), known.top_level.begin(), known.top_level.end());
  for (const KeyList& key_list :
       {topic_key_list(KeyLevel::common), entity_key_list(ResourceKind::quota),
        entity_key_list(ResourceKind::acl), entity_key_list(ResourceKind::broker),
        entity_key_list(ResourceKind::scram_user), owner_key_list(), waiver_key_list(),
        policy_key_list(), config_bounds_key_list(), rebalance_key_list()}) {
    for (const KeyInfo& key : key_list) known.all.push_back(key.name);
  }
  for (const std::string_view key : known.all) known.classes[key] = ValueClass::fields;
  for (const auto& [value_class, keys] : special_keys) {
    for (const std::string_view key : split(keys, ' ')) known.classes[key] = value_class;
  }
  return known;
}

const KnownKeys& all_known_keys() {
  static const KnownKeys known = collect_known_keys();
  return known;
}

}  // namespace

bool is_known_key(std::string_view key) {
  return all_known_keys().classes.contains(key) || is_known_config(key) ||
         is_harmless_broker_config(key);
}

// Looking for a similar key is slow, and a file with this many unknown keys is not a manifest with
// a typo.
bool KeyClassifier::may_guess() {
  constexpr int max_guesses = 200;
  return ++guesses_ <= max_guesses;
}

ValueClass KeyClassifier::classify_field(std::string_view key) {
  const KnownKeys& known = all_known_keys();
  if (const ValueClass* value_class = find_in(known.classes, key)) return *value_class;
  if (const ValueClass* value_class = find_in(seen_, key)) return *value_class;
  ValueClass value_class = ValueClass::fields;
  if (!is_known_key(key)) {
    if (is_sensitive_config(key) || !may_guess()) return ValueClass::unknown;
    if (const auto meant = closest_match(key, known.all)) {
      value_class = known.classes.at(*meant);
    } else if (!mistaken_config_key(key)) {
      value_class = ValueClass::unknown;
    }
  }
  return seen_[std::string(key)] = value_class;
}

ValueClass KeyClassifier::classify(std::string_view key, ValueClass parent) {
  if (parent == ValueClass::unknown || key == "<<") return parent;
  if (parent == ValueClass::broker_configs)
    return is_harmless_broker_config(key) ? ValueClass::fields : ValueClass::unknown;
  if (parent == ValueClass::names || parent == ValueClass::labels) {
    if (is_sensitive_config(key)) return ValueClass::unknown;
    return parent == ValueClass::names ? ValueClass::section : ValueClass::text;
  }
  if (key.starts_with("x-")) return ValueClass::section;
  if (parent == ValueClass::brokers && key == "config") return ValueClass::broker_configs;
  if (parent == ValueClass::document && !contains(all_known_keys().top_level, key)) {
    // `user` is a known key, so it must not be taken for a misspelling of `users`.
    if (is_known_key(key) || !may_guess()) return ValueClass::unknown;
    const auto meant = closest_match(key, all_known_keys().top_level);
    return meant ? classify_field(*meant) : ValueClass::unknown;
  }
  return classify_field(key);
}

}  // namespace topickeeper::spec
