#pragma once

#include <string>
#include <vector>

#include "spec/reading/declarations.h"

namespace topickeeper::spec {

// Gives the declarations of any one cluster, at a cost that does not grow with the other clusters.
class ClusterIndex {
 public:
  // They must have been read with `keeps_every_cluster`.
  explicit ClusterIndex(Declarations all);

  // The result names no other cluster.
  Declarations on(const std::string& cluster) const;

 private:
  // Positions in `topics_` or in `entities_`.
  struct Positions {
    std::vector<size_t> everywhere;
    ByName<std::vector<size_t>> only_on;

    void add(size_t position, const std::vector<std::string>& clusters);
    std::vector<size_t> on(const std::string& cluster) const;
  };

  std::vector<TopicDeclaration> topics_;
  std::vector<EntityDeclaration> entities_;
  Positions topic_positions_;
  Positions entity_positions_;
  ByName<Location> clusters_;
  std::vector<std::string> never_pruned_;
};

}  // namespace topickeeper::spec
