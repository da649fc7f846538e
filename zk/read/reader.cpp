#include "zk/read/reader.h"

#include <algorithm>

#include "zk/read/cluster_read.h"
#include "zk/store.h"

namespace topickeeper::zk {

namespace {

Result<ClusterRead> read_wanted_topics(Client& client, const TopicFilter& wanted) {
  auto tree = read_overview(client);
  if (!tree) return tree;
  const auto listed = list_required(client, paths::topics);
  if (!listed) return fail(listed.error());
  std::vector<std::string> names;
  std::ranges::set_union(*listed, tree->deletions, std::back_inserter(names));
  if (wanted) std::erase_if(names, std::not_fn(wanted));
  if (auto read = read_topics_into(*tree, client, names, KeepNodes::no); !read)
    return fail(read.error());
  return tree;
}

}  // namespace

Result<State> ZooKeeperReader::read_cluster() {
  auto tree = read_wanted_topics(*client_, {});
  if (!tree) return fail(tree.error());
  return read_store_entries_into(*tree, *client_, std::array{std::string()}).map([&] {
    return std::move(tree->state);
  });
}

Result<State> ZooKeeperReader::read_listing(const ListingRequest& listing) {
  auto tree = read_wanted_topics(*client_, listing.wanted);
  if (!tree) return fail(tree.error());
  return std::move(tree->state);
}

Result<State> ZooKeeperReader::read_resources(std::span<const ResourceKey> resources) {
  auto tree = read_overview(*client_);
  if (!tree) return fail(tree.error());
  return read_resources_into(*tree, *client_, resources).map([&] {
    return std::move(tree->state);
  });
}

Result<void> ZooKeeperReader::read_health(std::span<const std::string> names, State& state) {
  return read_health_into(state, *client_, names);
}

std::vector<std::string> ZooKeeperReader::list_configured_topics() {
  return list_required(*client_, paths::topic_configs).value_or(std::vector<std::string>());
}

}  // namespace topickeeper::zk
