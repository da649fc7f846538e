#include "spec/reading/declarations.h"

#include <algorithm>
#include <iterator>

namespace topickeeper::spec {

void Declarations::add(Declarations more) {
  const auto append = [](auto& all, auto& items) {
    std::ranges::move(items, std::back_inserter(all));
  };
  append(files, more.files);
  topics.splice(topics.end(), more.topics);
  append(entities, more.entities);
  append(shared, more.shared);
  append(role_assignments, more.role_assignments);
  append(included, more.included);
  append(gitops_files, more.gitops_files);
  append(gitops_access, more.gitops_access);
  append(kustomizations, more.kustomizations);
  append(never_pruned, more.never_pruned);
  clusters.merge(more.clusters);
  lists_topics = lists_topics || more.lists_topics;
  lists_entities = lists_entities || more.lists_entities;
  has_supporting_document = has_supporting_document || more.has_supporting_document;
}

}  // namespace topickeeper::spec
