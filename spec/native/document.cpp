#include "spec/native/document.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/entities.h"
#include "spec/native/entries.h"
#include "spec/reading/budget.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec {
namespace {

struct NativeDocument {
  TopicEntry defaults{};
  std::span<const Node> topics{};  // read last, since the defaults may follow them
  std::map<ResourceKind, std::span<const Node>> entities{};
};

template <ResourceKind Listed>
void read_entity_list(const Node& value, NativeDocument& document, ReadContext& context) {
  if (expect(value, Kind::list, fmt::format("a list of {}s", find_entity_kind(Listed)->noun),
             context))
    document.entities[Listed] = value.items();
}

constexpr auto document_keys = std::to_array<KeyDefinition<NativeDocument>>({
    {"version", ValueType::integer, "The format's version: 1.",
     [](const Node& value, NativeDocument&, ReadContext& context) {
       read_format_version(value, context);
     }},
    {"defaults", ValueType::object, "Values that this document's topics inherit.",
     read_into<&NativeDocument::defaults, read_defaults_entry>},
    {"topics", ValueType::array, "The topics.",
     [](const Node& value, NativeDocument& document, ReadContext& context) {
       if (expect(value, Kind::list, "a list of topics", context)) document.topics = value.items();
     }},
    {"quotas", ValueType::array, "Client quotas.", read_entity_list<ResourceKind::quota>},
    {"brokerConfigs", ValueType::array, "Dynamic broker configs.",
     read_entity_list<ResourceKind::broker>},
    {"acls", ValueType::array, "Access rules.", read_entity_list<ResourceKind::acl>},
    {"scramUsers", ValueType::array, "Users who log in with SCRAM.",
     read_entity_list<ResourceKind::scram_user>},
});

bool sets_config(const TopicEntry& entry, const std::string& key) {
  return entry.common.config.contains(key) ||
         std::ranges::any_of(entry.clusters, [&](const auto& cluster) {
           return cluster.second.value.config.contains(key);
         });
}

// A null removes an inherited config. If there is none to remove, the value was probably forgotten.
void check_nulls(const Layer& layer, const TopicEntry& defaults, const TopicEntry& profile,
                 DiagnosticCollector& collector) {
  for (const auto& [key, declared] : layer.config) {
    if (declared.value || sets_config(defaults, key) || sets_config(profile, key)) continue;
    collector.error(declared.where,
                    {fmt::format("{} has no value", key),
                     "give it one, or remove the line to use the brokers' default"});
  }
}

void add_cluster_names(const TopicEntry& entry, Declarations& declarations) {
  for (const auto& [name, layer] : entry.clusters) declarations.clusters.emplace(name, layer.where);
  for (const auto& name : entry.common.only_on)
    declarations.clusters.emplace(name.value, name.where);
}

const TopicEntry& profile_of(const TopicEntry& entry, const TopicEntry& defaults) {
  static const Profile none;
  const Profile* named = entry.common.profile ? entry.common.profile : defaults.common.profile;
  return named ? *named : none;
}

TopicSpec topic_on(const std::optional<std::string>& cluster, const TopicEntry& defaults,
                   const TopicEntry& entry, DiagnosticCollector& collector) {
  const auto cluster_values = [&](const TopicEntry& of) {
    const auto* found = cluster ? find_in(of.clusters, *cluster) : nullptr;
    return found ? &found->value : nullptr;
  };
  const TopicEntry& profile = profile_of(entry, defaults);
  const std::array layers = {&defaults.common, cluster_values(defaults),
                             &profile.common,  cluster_values(profile),
                             &entry.common,    cluster_values(entry)};
  TopicSpec topic = merge_layers(layers, collector);
  check_topic(topic, collector);
  return topic;
}

// A topic is merged once for each cluster that the entry names, and once for the rest.
size_t inherited_values(const TopicEntry& entry) {
  size_t count = count_values(entry.common) * (1 + entry.clusters.size());
  for (const auto& [name, layer] : entry.clusters) count += 1 + count_values(layer.value);
  return count;
}

// Returns whether the topic has values of its own for any cluster.
bool check_other_clusters(const Node& node, const std::optional<std::string>& cluster,
                          const TopicEntry& defaults, const TopicEntry& entry,
                          ReadContext& context) {
  const std::array entries = {&defaults, &profile_of(entry, defaults), &entry};
  std::set<std::string> differing;
  for (const TopicEntry* one : entries) {
    for (const auto& named : one->clusters) differing.insert(named.first);
  }
  if (differing.empty()) return false;
  for (const TopicEntry* one : entries)
    context.spend(Counted::rechecked_values, differing.size() * count_values(one->common), node);
  for (const std::string& other : differing) {
    if (other != cluster) topic_on(other, defaults, entry, context.collector);
  }
  return true;
}

void read_topics(std::span<const Node> nodes, const std::shared_ptr<const TopicEntry>& defaults,
                 const std::optional<std::string>& cluster, ReadContext& context,
                 Declarations& declarations) {
  if (nodes.empty()) return;
  context.spend(Counted::resources, nodes.size(), nodes.front());
  context.spend(Counted::inherited_values, inherited_values(*defaults) * nodes.size(),
                nodes.front());
  for (const Node& node : nodes) {
    TopicEntry entry = read_topic_entry(node, context);
    const TopicEntry& profile = profile_of(entry, *defaults);
    context.spend(Counted::inherited_values, inherited_values(profile), node);
    check_nulls(entry.common, *defaults, profile, context.collector);
    add_cluster_names(profile, declarations);
    add_cluster_names(entry, declarations);
    if (!entry.common.name) continue;

    TopicDeclaration declared{topic_on(cluster, *defaults, entry, context.collector)};
    for (const auto& name : (entry.common.only_on.empty() ? *defaults : entry).common.only_on)
      declared.only_on.push_back(name.value);
    if (check_other_clusters(node, cluster, *defaults, entry, context) &&
        context.keeps_every_cluster) {
      declared.on_cluster = [defaults, own = std::make_shared<const TopicEntry>(std::move(entry))](
                                const std::string& name) {
        DiagnosticCollector already_reported;
        return topic_on(name, *defaults, *own, already_reported);
      };
    }
    declarations.topics.push_back(std::move(declared));
  }
}

// Such as a Spring application.yml. A key that is close to one of ours is a mistake instead.
bool is_another_programs_file(const Node& document) {
  std::vector<std::string_view> ours;
  for (const KeyList& keys : {document_key_list(), topic_key_list(KeyLevel::common)})
    std::ranges::transform(keys, std::back_inserter(ours),
                           [](const auto& key) { return key.name; });
  const auto is_theirs = [&](const yaml::Entry& entry) {
    const std::string_view key = entry.key.text();
    return !key.starts_with("x-") && !yaml::contains_template(key) && !contains(ours, key) &&
           !closest_match(key, ours);
  };
  return !document.entries().empty() && std::ranges::all_of(document.entries(), is_theirs);
}

}  // namespace

void read_native_document(const Node& document, const std::optional<std::string>& cluster,
                          ReadContext& context, Declarations& declarations) {
  const std::string exclude =
      "if it is another program's file, list it under 'exclude' in topickeeper.yaml";
  if (document.kind() == Kind::list) {
    return context.error(document, {"expected a manifest with 'topics', found a list",
                                    "a list of topics goes under 'topics:'; " + exclude});
  }
  if (!document.find("topics") && is_another_programs_file(document))
    return context.error(document, {"this is not a manifest: it has no 'topics'", exclude});
  NativeDocument read;
  read_keys(document, document_keys, "a manifest with 'topics'", read, context);
  const TopicEntry& defaults = read.defaults;
  check_nulls(defaults.common, {}, {}, context.collector);
  add_cluster_names(defaults, declarations);
  if (document.find("topics") || read.entities.empty()) declarations.lists_topics = true;
  for (const auto& [kind, entries] : read.entities) {
    declarations.lists_entities = true;
    for (const Node& node : entries)
      read_entity_entry(kind, node, defaults.common.only_on, cluster, context, declarations);
  }
  read_topics(read.topics, std::make_shared<const TopicEntry>(std::move(read.defaults)), cluster,
              context, declarations);
}

KeyList document_key_list() { return list_keys(document_keys); }

}  // namespace topickeeper::spec
