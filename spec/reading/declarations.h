#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/resources/entities.h"
#include "spec/desired.h"
#include "spec/diagnostic_collector.h"
#include "spec/reading/budget.h"

namespace topickeeper::spec {

struct TopicDeclaration {
  TopicSpec topic;                                 // with the values for the chosen cluster
  std::vector<std::string> only_on{};              // empty: on every cluster
  std::vector<Located<std::string>> references{};  // titles of SharedValues, in order
  // Gives its values for any cluster. Set only for a ClusterIndex, and only if they differ.
  std::function<TopicSpec(const std::string& cluster)> on_cluster{};
};

struct EntityDeclaration {
  EntitySpec entity;
  std::vector<std::string> only_on{};  // empty: on every cluster
  ByName<std::string> labels{};        // for --selector
  // Only for a ClusterIndex: the clusters on which another declaration takes the place of this one.
  std::shared_ptr<const std::set<std::string>> replaced_on{};
};

// Of its waivers, clusters and labels, as `max_values` counts them.
size_t count_values(const EntityDeclaration& declared);

// Bindings that are not declared yet. A principal may still be empty.
using AclList = std::vector<Located<AclBinding>>;

// Values that any file may refer to: a Jikkou ConfigMap or role, or a JulieOps plan.
struct SharedValues {
  std::string title;  // "plan 'gold'"
  Location where;
  bool overrides_topic = false;
  TopicSpec values{};
  DiagnosticCollector collector{};  // reported only if a topic uses it; it may have another purpose
  AclList acls{};
};

// A role that a Jikkou principal has.
struct RoleAssignment {
  Located<std::string> role;  // the title of its SharedValues
  Located<std::string> principal;
  EntityDeclaration common;  // the presence and the labels that its ACLs get
};

// The topics file that a kafka-gitops state file names.
struct IncludedFile {
  std::string path;
  Location where;
  TopicSpec defaults;
};

// The ACLs that kafka-gitops lists under the name of a service or a user.
struct GitopsAcls {
  Location where{};
  Located<std::string> principal{};
  AclList acls{};
  AclList describe_acls{};  // count only if the state file sets describeTopicEnabled
};

// The services or the users of a kafka-gitops document.
struct GitopsSection {
  ByName<GitopsAcls> entries{};
  ByName<GitopsAcls> custom{};
  std::optional<Located<std::string>> file{};  // the path of a file with more entries
};

// Which of a kafka-gitops document's ACLs count is known only once every file has been read.
struct GitopsAccess {
  std::string path;
  bool describes_topics = false;
  bool uses_ccloud = false;
  GitopsSection services{};
  GitopsSection users{};
};

struct PatchFile {
  std::string path;
  Location where;
  bool has_target = false;
};

// What a kustomization does to other files. Paths are resolved against its folder.
struct Kustomization {
  std::string path;
  std::vector<Located<std::string>> resources{};
  std::vector<Location> generators{};
  std::vector<PatchFile> patch_files{};
  std::optional<Location> alters_resources{};  // a key that may change any topic or user in them
};

// Everything that the manifests declare, before a cluster or a selector is applied.
struct Declarations {
  LoadBudget* budget = nullptr;          // set while they are read
  std::vector<std::string> files{};      // the paths that were read
  std::list<TopicDeclaration> topics{};  // a list, because each is expensive to move
  std::vector<EntityDeclaration> entities{};
  ByName<Location> clusters{};  // each cluster name, and its first mention
  std::vector<SharedValues> shared{};
  std::vector<RoleAssignment> role_assignments{};
  std::vector<IncludedFile> included{};
  std::vector<std::string> gitops_files{};
  std::vector<GitopsAccess> gitops_access{};
  std::vector<Kustomization> kustomizations{};
  std::vector<std::string> never_pruned{};  // globs
  bool lists_topics = false;                // even if the list is empty
  bool lists_entities = false;              // likewise
  bool has_supporting_document = false;     // such as a JulieOps plans file

  // Appends an entity, and counts it and what it copies from its entry against the budget.
  void add_entity(EntityDeclaration declared);

  // Appends what another file declares.
  void add(Declarations more);
};

}  // namespace topickeeper::spec
