#pragma once

#include <list>
#include <string>
#include <vector>

#include "spec/desired.h"
#include "spec/diagnostic_collector.h"

namespace topickeeper::spec {

struct TopicDeclaration {
  TopicSpec topic;                                 // with the values for the chosen cluster
  std::vector<std::string> only_on{};              // empty: on every cluster
  std::vector<Located<std::string>> references{};  // titles of SharedValues, in order
};

struct EntityDeclaration {
  EntitySpec entity;
  std::vector<std::string> only_on{};  // empty: on every cluster
  ByName<std::string> labels{};        // for --selector
};

// Values that topics in any file may refer to: a Jikkou ConfigMap or a JulieOps plan.
struct SharedValues {
  std::string title;  // "plan 'gold'"
  Location where;
  bool overrides_topic = false;
  TopicSpec values{};
  DiagnosticCollector collector{};  // reported only if a topic uses it; it may have another purpose
};

// The topics file that a kafka-gitops state file names.
struct IncludedFile {
  std::string path;
  Location where;
  TopicSpec defaults;
};

// Everything that the manifests declare, before a cluster or a selector is applied.
struct Declarations {
  std::list<TopicDeclaration> topics{};  // a list, because each is expensive to move
  std::vector<EntityDeclaration> entities{};
  ByName<Location> clusters{};  // each cluster name, and its first mention
  std::vector<SharedValues> shared{};
  std::vector<IncludedFile> included{};
  std::vector<std::string> gitops_files{};
  std::vector<std::string> never_pruned{};  // globs
  bool lists_topics = false;                // even if the list is empty
  bool lists_entities = false;              // likewise
  bool has_supporting_document = false;     // such as a JulieOps plans file
};

}  // namespace topickeeper::spec
