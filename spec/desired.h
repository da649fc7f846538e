#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "cluster/model.h"
#include "spec/rule.h"

namespace topickeeper {

struct DesiredConfig {
  enum class Mode {
    replace,  // overrides that are not declared are removed
    merge,    // they are kept, except `removals`
  };

  Mode mode = Mode::replace;
  ByName<Located<std::string>> values{};  // the strings that Kafka will get
  std::set<std::string, std::less<>> removals{};
  std::vector<std::string> ignored{};  // globs of undeclared keys that are left as they are
};

// An item of `allow`, which permits on one resource a change that a rule would refuse.
struct RuleWaiver {
  Rule rule{};
  std::string key{};   // data-loss only: the config, and the live value being given up
  std::string from{};  // normalised; "default" where the topic has no override today
};

enum class Presence { present, absent, unmanaged };

namespace spec {
struct ManifestFormat;
}

// One topic as declared for one cluster, with its file's defaults merged in.
struct TopicSpec {
  std::string name{};
  Location where{};
  Presence presence = Presence::present;
  // With an explicit assignment, both counts are set to agree with it.
  std::optional<Located<int>> partitions{};
  std::optional<Located<int>> replication_factor{};
  std::optional<Located<Assignment>> assignment{};
  std::optional<Located<std::vector<BrokerId>>> brokers{};  // sorted
  DesiredConfig config{};
  std::vector<RuleWaiver> allow{};
  bool paused = false;
  std::string description{};
  ByName<std::string> labels{};
  const spec::ManifestFormat* foreign_format = nullptr;  // null for a native manifest
  std::string owner{};                                   // empty unless the settings have `owners`
};

inline constexpr std::string_view password_version_key = "passwordVersion";

// A quota, an ACL binding or another entity. See cluster/resources/entities.h.
struct EntitySpec {
  ResourceKey resource{};
  Location where{};
  Presence presence = Presence::present;
  DesiredConfig config{};  // `acl_granted` for an ACL, `password_version_key` for a SCRAM user
  std::vector<RuleWaiver> allow{};
  std::string password_secret{};  // the name of the file that has a SCRAM user's password

  // These are set only if the settings have `owners`.
  std::string owner{};
  std::set<std::string> shared_with{};  // the other owners that declare the same ACL
  bool is_grantees = false;             // see `Authority::grantor`
};

inline ResourceKey key_of(const TopicSpec& spec) { return topic_key(spec.name); }
inline ResourceKey key_of(const EntitySpec& spec) { return spec.resource; }

// The entry of `never_pruned` that is used when the manifests say nothing about topics.
inline constexpr std::string_view all_topics_glob = "*";

// What became of one owner's manifests.
struct OwnerLoad {
  bool is_selected = true;  // the run acts for it
  Diagnostics errors{};     // if there are any, nothing that the files now say is used
  // Both as in `Desired`.
  std::vector<std::string> never_pruned{};
  std::optional<std::string> incomplete{};
};

// A declaration that its owner may not make. It is never applied.
struct RejectedDeclaration {
  ResourceKey resource{};
  std::string owner{};
  Rule rule = Rule::boundary;
  Error why{};
  Location where{};
};

struct Desired {
  std::vector<TopicSpec> topics{};          // sorted by name, each name once
  std::vector<EntitySpec> entities{};       // sorted by resource, each once
  std::vector<std::string> never_pruned{};  // globs of undeclared topics
  std::set<std::string> clusters{};         // those that the manifests name
  // Topics that --selector or --owner left out and that are paused or pinned to brokers, so no
  // drain may move them.
  std::set<std::string> excluded_by_selector{};
  bool matches_selectors = true;  // something does, on some cluster
  // Why some of the repository's manifests may not have been loaded. If set, nothing is pruned.
  // The text completes the sentence "nothing is pruned, since ...".
  std::optional<std::string> incomplete{};

  // These are filled only if the settings have `owners`. The lists above then hold only what the
  // selected owners declare within their boundaries.
  ByName<OwnerLoad> owners{};
  std::set<ResourceKey> declared_by_others{};  // by the owners that are not selected
  std::vector<RejectedDeclaration> rejected{};

  const EntitySpec* find(const ResourceKey& resource) const {
    const auto found =
        std::ranges::lower_bound(entities, resource, std::less(), &EntitySpec::resource);
    return found != entities.end() && found->resource == resource ? &*found : nullptr;
  }

  // Nothing if the resource is not declared.
  std::optional<Presence> presence_of(const ResourceKey& resource) const;

  // Whether any owner declares it, selected or not.
  bool mentions(const ResourceKey& resource) const {
    return presence_of(resource) || declared_by_others.contains(resource);
  }

  // Empty if the resource is not declared, or if the settings have no `owners`.
  std::string owner_of(const ResourceKey& resource) const;

  // Visits each topic and then each entity, which is the order of their ResourceKeys.
  void for_each(const auto& visit) const {
    for (const TopicSpec& spec : topics) visit(spec);
    for (const EntitySpec& spec : entities) visit(spec);
  }

  const TopicSpec* find(std::string_view name) const {
    const auto found = std::ranges::lower_bound(topics, name, {}, &TopicSpec::name);
    return found != topics.end() && found->name == name ? &*found : nullptr;
  }
};

// Whether both revisions declare the resource in the same way, or neither does. Only what would be
// applied to the cluster counts, so locations, waivers and labels are ignored.
bool same_desired_state(const Desired& a, const Desired& b, const ResourceKey& resource);

// The errors in the manifests of the selected owners.
Diagnostics owners_errors(const Desired& desired);

// "2 topics", "2 topics, 1 quota, 4 ACLs".
std::string describe_contents(const Desired& desired);

}  // namespace topickeeper
