#pragma once

#include <list>
#include <string>
#include <vector>

#include "spec/desired.h"
#include "spec/diagnostic_collector.h"

namespace topickeeper::spec {

struct Declaration {
  TopicSpec topic;                                 // with the differences for the chosen cluster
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
  bool beats_topic = false;
  TopicSpec values{};
  DiagnosticCollector
      collector{};  // reported only if a topic refers to it, since it may serve other ends
};

// The topics file that a kafka-gitops state file names.
struct IncludedFile {
  std::string path;
  Location where;
  TopicSpec defaults;
};

// What the reader of a format adds to, for each document.
struct Declarations {
  std::list<Declaration> topics{};  // Each is large, and slow to move.
  std::vector<EntityDeclaration> entities{};
  ByName<Location> clusters{};  // each name that is mentioned, and where first
  std::vector<SharedValues> shared{};
  std::vector<IncludedFile> included{};
  std::vector<std::string> gitops_files{};
  std::vector<std::string> never_pruned{};  // globs
  bool lists_topics = false;                // even if the list is empty
  bool lists_entities = false;              // likewise
  bool has_companion = false;               // a document that goes with topics, such as a plan
};

}  // namespace topickeeper::spec
