#include "spec/selection.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "base/lookup.h"
#include "base/text.h"
#include "spec/formats/formats.h"
#include "spec/limits.h"
#include "spec/settings/resolve.h"

namespace topickeeper::spec {
namespace {

template <typename T>
std::vector<std::string_view> names_in(const ByName<T>& map) {
  return transformed(map, [](const auto& named) { return std::string_view(named.first); });
}

bool is_declared_on(const std::optional<std::string>& cluster, const auto& declared) {
  return !cluster || declared.only_on.empty() || contains(declared.only_on, *cluster);
}

// A name may be declared again only for other clusters.
void check_declared_once(std::span<TopicDeclaration* const> same_name,
                         DiagnosticCollector& collector) {
  const TopicDeclaration* everywhere = nullptr;
  ByName<const TopicDeclaration*> on_cluster;
  for (const TopicDeclaration* declared : same_name) {
    const TopicDeclaration* conflicting = everywhere;
    if (declared->only_on.empty() && declared != same_name.front()) conflicting = same_name.front();
    if (declared->only_on.empty() && !everywhere) everywhere = declared;
    for (const std::string& cluster : declared->only_on) {
      const TopicDeclaration* first = on_cluster.emplace(cluster, declared).first->second;
      if (first != declared) conflicting = first;
    }
    if (!conflicting) continue;
    collector.error(
        declared->topic.where,
        {fmt::format("topic '{}' is already declared at {}", declared->topic.name,
                     to_string(conflicting->topic.where)),
         declared->topic.foreign_format ? "remove one, or pick one cluster's topics with --selector"
                                        : "remove one, or give each its own clusters with onlyOn"});
  }
}

// The declarations of one entity so far, which are added in the order of their addresses.
class EarlierDeclarations {
 public:
  // The first that has a cluster in common with `declared`, or null.
  const EntityDeclaration* sharing_a_cluster(const EntityDeclaration& declared) const {
    if (declared.only_on.empty()) return first_;
    const EntityDeclaration* found = everywhere_;
    for (const std::string& cluster : declared.only_on) {
      const auto* there = find_in(on_cluster_, cluster);
      if (there && (!found || *there < found)) found = *there;
    }
    return found;
  }

  void add(const EntityDeclaration& declared) {
    if (!first_) first_ = &declared;
    if (!everywhere_ && declared.only_on.empty()) everywhere_ = &declared;
    for (const std::string& cluster : declared.only_on) on_cluster_.emplace(cluster, &declared);
  }

 private:
  const EntityDeclaration* first_ = nullptr;
  const EntityDeclaration* everywhere_ = nullptr;
  std::map<std::string_view, const EntityDeclaration*> on_cluster_;
};

// Several entries may grant the same ACL, so an ACL conflicts only if it is both present and
// absent.
void check_declared_once(std::span<EntityDeclaration* const> same_resource,
                         DiagnosticCollector& collector) {
  EarlierDeclarations absent_acls;
  EarlierDeclarations others;
  for (const EntityDeclaration* declared : same_resource) {
    const EntitySpec& entity = declared->entity;
    const bool is_acl = entity.resource.kind == ResourceKind::acl;
    const bool absent = entity.presence == Presence::absent;
    const EntityDeclaration* conflicting =
        (is_acl && !absent ? absent_acls : others).sharing_a_cluster(*declared);
    (is_acl && absent ? absent_acls : others).add(*declared);
    if (!conflicting) continue;
    const std::string_view otherwise = absent ? " as present" : " as absent";
    collector.error(
        entity.where,
        {fmt::format("{} is already declared{} at {}", topickeeper::to_string(entity.resource),
                     is_acl ? otherwise : "", topickeeper::to_string(conflicting->entity.where)),
         declared->labels.empty() ? "remove one, or give each its own clusters with onlyOn"
                                  : "remove one, or pick one cluster's with --selector"});
  }
}

std::vector<EntitySpec> select_entities(std::vector<EntityDeclaration> entities,
                                        const LoadRequest& request,
                                        DiagnosticCollector& collector) {
  std::map<ResourceKey, std::vector<EntityDeclaration*>> by_resource;
  for (EntityDeclaration& declared : entities)
    by_resource[declared.entity.resource].push_back(&declared);
  std::vector<EntitySpec> sorted;
  sorted.reserve(by_resource.size());
  for (const auto& [resource, same_resource] : by_resource) {
    check_declared_once(same_resource, collector);
    EntitySpec* merged = nullptr;
    for (EntityDeclaration* declared : same_resource) {
      if (!is_declared_on(request.cluster, *declared)) continue;
      EntitySpec& entity = declared->entity;
      if (!merged) {
        merged = &sorted.emplace_back(std::move(entity));
        continue;
      }
      if (merged->presence == Presence::unmanaged) merged->presence = entity.presence;
      merged->allow.insert(merged->allow.end(), entity.allow.begin(), entity.allow.end());
    }
  }
  return sorted;
}

// Adds to `excluded_by_selector` the topics left out whose manifests limit where they may move.
void keep_selected(Declarations& declarations, const std::vector<std::string>& selectors,
                   std::set<std::string>& excluded_by_selector, DiagnosticCollector& collector) {
  for (const std::string& selector : selectors) {
    const size_t equals = selector.find('=');
    if (equals == 0 || equals == std::string::npos)
      return collector.error({}, {fmt::format("--selector takes LABEL=VALUE, not '{}'", selector)});
    const std::string label = selector.substr(0, equals);
    const std::string value = selector.substr(equals + 1);
    std::erase_if(declarations.entities, [&](const EntityDeclaration& declared) {
      return value_in(declared.labels, label) != value;
    });
    std::erase_if(declarations.topics, [&](const TopicDeclaration& declared) {
      const TopicSpec& topic = declared.topic;
      if (value_in(topic.labels, label) == value) return false;
      if (topic.paused || topic.assignment || topic.brokers)
        excluded_by_selector.insert(topic.name);
      return true;
    });
  }
}

void add_cluster_labels(const Declarations& declarations, std::span<const std::string_view> names,
                        ClusterLabels& found) {
  const auto add = [&](const ByName<std::string>& labels, const Location& where) {
    if (!labels.contains(names.front())) return;
    for (const std::string_view name : names) {
      if (const std::string* value = find_in(labels, name))
        found[std::string(name)].try_emplace(*value, where);
    }
  };
  for (const TopicDeclaration& declared : declarations.topics) {
    if (declared.topic.foreign_format) add(declared.topic.labels, declared.topic.where);
  }
  for (const EntityDeclaration& declared : declarations.entities)
    add(declared.labels, declared.entity.where);
}

}  // namespace

void check_cluster_names(const ByName<Location>& mentioned, const LoadRequest& request,
                         DiagnosticCollector& collector) {
  const ByName<Settings>& listed = request.settings.clusters;
  const auto known = [&] { return listed.empty() ? names_in(mentioned) : names_in(listed); };
  if (mentioned.size() > max_names) {
    return collector.error(
        mentioned.rbegin()->second,
        {fmt::format("the manifests name more than the limit of {} clusters", max_names)});
  }
  for (const auto& [name, where] : mentioned) {
    if (listed.empty() || listed.contains(name) || collector.full()) continue;
    collector.error(
        where, {fmt::format("the settings have no cluster '{}'", name), suggest(name, known())});
  }
  if (!request.cluster && !request.check_every_cluster && !mentioned.empty()) {
    collector.error(mentioned.begin()->second,
                    {"the manifests differ by cluster, so --cluster is required",
                     fmt::format("choose from {}", fmt::join(known(), ", "))});
  }
}

size_t check_total_replicas(const Desired& desired, const LoadRequest& request,
                            DiagnosticCollector& collector) {
  const CreationDefaults& defaults = settings_for(request.settings, request.cluster).defaults;
  const auto count = [](const std::optional<Located<int>>& declared, std::optional<int> otherwise) {
    return int64_t{declared ? declared->value : otherwise.value_or(1)};
  };
  int64_t total = 0;
  for (const TopicSpec& topic : desired.topics) {
    if (topic.presence != Presence::present) continue;
    total += count(topic.partitions, defaults.partitions) *
             count(topic.replication_factor, defaults.replication_factor);
    if (total <= max_total_replicas) continue;
    collector.error(topic.where,
                    {fmt::format("with '{}', the topics pass the limit of {} replicas in all",
                                 topic.name, max_total_replicas),
                     "check their partitions and replicationFactor"});
    break;
  }
  return static_cast<size_t>(total);
}

Desired select_declarations(Declarations declarations, const LoadRequest& request,
                            ClusterLabels& labels, DiagnosticCollector& collector) {
  check_cluster_names(declarations.clusters, request, collector);
  Desired desired{.never_pruned = std::move(declarations.never_pruned)};
  for (const auto& [name, where] : declarations.clusters) desired.clusters.insert(name);
  keep_selected(declarations, request.selectors, desired.excluded_by_selector, collector);
  for (const ManifestFormat* format : foreign_formats) {
    if (!request.check_every_cluster && !format->cluster_labels.empty())
      add_cluster_labels(declarations, split(format->cluster_labels, ' '), labels);
  }
  desired.matches_selectors =
      request.selectors.empty() || !declarations.topics.empty() || !declarations.entities.empty();
  desired.entities = select_entities(std::move(declarations.entities), request, collector);

  ByName<std::vector<TopicDeclaration*>> by_name;
  for (TopicDeclaration& declared : declarations.topics)
    by_name[declared.topic.name].push_back(&declared);
  desired.topics.reserve(by_name.size());
  for (const auto& [name, same_name] : by_name) {
    check_declared_once(same_name, collector);
    const auto chosen = std::ranges::find_if(same_name, [&](const TopicDeclaration* declared) {
      return is_declared_on(request.cluster, *declared);
    });
    if (chosen != same_name.end()) desired.topics.push_back(std::move((*chosen)->topic));
  }
  return desired;
}

void check_one_cluster(const ClusterLabels& own, const ClusterLabels& all,
                       DiagnosticCollector& collector) {
  for (const auto& [label, own_values] : own) {
    const ByName<Location>& values = all.at(label);
    if (values.size() < 2) continue;
    return collector.error(
        own_values.rbegin()->second,
        {fmt::format("these manifests are for several clusters: {} is {}", label,
                     join_some(keys_of(values))),
         fmt::format("pick one, as in --selector {}={}", label, values.begin()->first)});
  }
}

void check_selection(const Desired& desired, const LoadRequest& request,
                     DiagnosticCollector& collector) {
  const ByName<Settings>& listed = request.settings.clusters;
  if (request.cluster && !(listed.empty() ? desired.clusters.contains(*request.cluster)
                                          : listed.contains(*request.cluster))) {
    const auto known = listed.empty() ? std::vector<std::string_view>(desired.clusters.begin(),
                                                                      desired.clusters.end())
                                      : names_in(listed);
    collector.error({}, {fmt::format("unknown cluster '{}'", *request.cluster),
                         known.empty() ? "neither the settings nor the manifests name any cluster"
                                       : suggest(*request.cluster, known)});
  }
  if (!desired.matches_selectors)
    collector.error(
        {}, {fmt::format("no topic has the labels {}", fmt::join(request.selectors, " and "))});
}

}  // namespace topickeeper::spec
