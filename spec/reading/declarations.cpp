#include "spec/reading/declarations.h"

#include <algorithm>
#include <iterator>

namespace topickeeper::spec {

size_t count_values(const EntityDeclaration& declared) {
  size_t count = declared.entity.allow.size();
  for (const std::string& cluster : declared.only_on) count += count_as_values(cluster);
  for (const auto& [label, value] : declared.labels) count += count_as_values(label + value);
  return count;
}

void Declarations::add_entity(EntityDeclaration declared) {
  const EntitySpec& entity = declared.entity;
  budget->spend(Counted::resources, 1, entity.where);
  budget->spend(Counted::inherited_values,
                count_values(declared) + entity.resource.name.size() / bytes_per_value,
                entity.where);
  entities.push_back(std::move(declared));
}

void Declarations::add(Declarations more) {
  const auto append = [](auto& all, auto& items) {
    if (all.empty()) return all.swap(items);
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
