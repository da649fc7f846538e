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
#include "spec/reading/key_lists.h"

namespace topickeeper::spec {
namespace {

// The keys of kafka-reassign-partitions' files, and the quota configs. All others come from the
// tables that read them. If a key is missing, diagnostics only omit the excerpt of its line.
constexpr std::string_view other_top_level_keys = "partitions";
constexpr std::string_view other_nested_keys =
    "partition replicas log_dirs producer_byte_rate consumer_byte_rate request_percentage "
    "controller_mutation_rate";

constexpr auto special_keys = std::to_array<std::pair<Content, std::string_view>>({
    {Content::names, "clusters topics plans services users"},
    {Content::labels, "labels"},
    {Content::text,
     "description principal user clientId group transactionalId host namePattern owner"},
    {Content::address, "bootstrapServer zookeeper"},
    {Content::brokers, "brokerConfigs"},
});

struct Vocabulary {
  std::vector<std::string_view> top_level = split(other_top_level_keys, ' ');
  std::vector<std::string_view> all = split(other_nested_keys, ' ');
  std::unordered_map<std::string_view, Content> contents{};
};

void append_keys(std::vector<std::string_view>& keys, std::string_view more) {
  if (!more.empty()) std::ranges::copy(split(more, ' '), std::back_inserter(keys));
}

Vocabulary make_vocabulary() {
  Vocabulary words;
  for (const ManifestFormat* format : foreign_formats) {
    append_keys(words.top_level, format->top_level_keys);
    append_keys(words.all, format->nested_keys);
  }
  for (const Outline& outline : {document_outline(), settings_outline(KeyLevel::common)}) {
    for (const KeyOutline& key : outline) words.top_level.push_back(key.name);
  }
  words.all.insert(words.all.end(), words.top_level.begin(), words.top_level.end());
  for (const Outline& outline :
       {topic_outline(KeyLevel::common), entity_outline(ResourceKind::quota),
        entity_outline(ResourceKind::acl), entity_outline(ResourceKind::broker),
        allowance_outline(), policy_outline(), config_bounds_outline()}) {
    for (const KeyOutline& key : outline) words.all.push_back(key.name);
  }
  for (const std::string_view key : words.all) words.contents[key] = Content::fields;
  for (const auto& [content, keys] : special_keys) {
    for (const std::string_view key : split(keys, ' ')) words.contents[key] = content;
  }
  return words;
}

const Vocabulary& vocabulary() {
  static const Vocabulary words = make_vocabulary();
  return words;
}

}  // namespace

bool is_known_key(std::string_view key) {
  return vocabulary().contents.contains(key) || is_known_config(key) ||
         is_harmless_broker_config(key);
}

// Guessing is slow, and a file with this many unknown keys is not a manifest with a typo.
bool KeyClassifier::may_guess() {
  constexpr int most_guesses = 200;
  return ++guesses_ <= most_guesses;
}

Content KeyClassifier::content_of_field(std::string_view key) {
  const Vocabulary& words = vocabulary();
  if (const Content* content = find_in(words.contents, key)) return *content;
  if (const Content* content = find_in(seen_, key)) return *content;
  Content content = Content::fields;
  if (!is_known_key(key)) {
    if (is_sensitive_config(key) || !may_guess()) return Content::unknown;
    if (const auto meant = nearest(key, words.all)) {
      content = words.contents.at(*meant);
    } else if (!mistaken_config_key(key)) {
      content = Content::unknown;
    }
  }
  return seen_[std::string(key)] = content;
}

Content KeyClassifier::content_of(std::string_view key, Content parent) {
  if (parent == Content::unknown || key == "<<") return parent;
  if (parent == Content::broker_configs)
    return is_harmless_broker_config(key) ? Content::fields : Content::unknown;
  if (parent == Content::names || parent == Content::labels) {
    if (is_sensitive_config(key)) return Content::unknown;
    return parent == Content::names ? Content::section : Content::text;
  }
  if (key.starts_with("x-")) return Content::section;
  if (parent == Content::brokers && key == "config") return Content::broker_configs;
  if (parent == Content::document && !contains(vocabulary().top_level, key)) {
    // `user` is a key in its own right, and no near miss of `users`.
    if (is_known_key(key) || !may_guess()) return Content::unknown;
    const auto meant = nearest(key, vocabulary().top_level);
    return meant ? content_of_field(*meant) : Content::unknown;
  }
  return content_of_field(key);
}

}  // namespace topickeeper::spec
