#include "spec/cluster_index.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/lookup.h"

namespace topickeeper::spec {

void ClusterIndex::Positions::add(size_t position, const std::vector<std::string>& clusters) {
  if (clusters.empty()) everywhere.push_back(position);
  for (const std::string& cluster : clusters) {
    std::vector<size_t>& there = only_on[cluster];
    if (there.empty() || there.back() != position) there.push_back(position);
  }
}

std::vector<size_t> ClusterIndex::Positions::on(const std::string& cluster) const {
  std::vector<size_t> positions;
  std::ranges::merge(everywhere, value_in(only_on, cluster).value_or(std::vector<size_t>()),
                     std::back_inserter(positions));
  return positions;
}

ClusterIndex::ClusterIndex(Declarations all)
    : topics_(std::make_move_iterator(all.topics.begin()),
              std::make_move_iterator(all.topics.end())),
      entities_(std::move(all.entities)),
      clusters_(std::move(all.clusters)),
      never_pruned_(std::move(all.never_pruned)) {
  for (size_t i = 0; i < topics_.size(); ++i)
    topic_positions_.add(i, std::exchange(topics_[i].only_on, {}));
  for (size_t i = 0; i < entities_.size(); ++i)
    entity_positions_.add(i, std::exchange(entities_[i].only_on, {}));
}

Declarations ClusterIndex::on(const std::string& cluster) const {
  Declarations there{.never_pruned = never_pruned_};
  if (const Location* mention = find_in(clusters_, cluster)) there.clusters[cluster] = *mention;
  for (const size_t position : topic_positions_.on(cluster)) {
    const TopicDeclaration& declared = topics_[position];
    there.topics.push_back({declared.on_cluster ? declared.on_cluster(cluster) : declared.topic});
  }
  for (const size_t position : entity_positions_.on(cluster)) {
    const EntityDeclaration& declared = entities_[position];
    if (!declared.replaced_on || !declared.replaced_on->contains(cluster))
      there.entities.push_back(declared);
  }
  return there;
}

}  // namespace topickeeper::spec
