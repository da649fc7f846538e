#include "zk/read/reader.h"

#include <algorithm>
#include <array>
#include <functional>

#include "zk/read/cluster_read.h"
#include "zk/read/store_reads.h"

namespace topickeeper::zk {

namespace {

Result<ClusterRead> read_wanted_topics(Client& client, const TopicFilter& wanted) {
  auto cluster = read_overview(client);
  if (!cluster) return cluster;
  const auto listed = list_required(client, paths::topics);
  if (!listed) return fail(listed.error());
  std::vector<std::string> names;
  std::ranges::set_union(*listed, cluster->deletions, std::back_inserter(names));
  if (wanted) std::erase_if(names, std::not_fn(wanted));
  if (auto read = read_topics_into(*cluster, client, names, KeepNodes::no); !read)
    return fail(read.error());
  return cluster;
}

}  // namespace

Result<State> ZooKeeperReader::read_cluster() {
  auto cluster = read_wanted_topics(*client_, {});
  if (!cluster) return fail(cluster.error());
  return read_store_entries_into(*cluster, *client_, std::array{std::string()}).map([&] {
    return std::move(cluster->state);
  });
}

Result<State> ZooKeeperReader::read_listing(const ListingRequest& listing) {
  auto cluster = read_wanted_topics(*client_, listing.wanted);
  if (!cluster) return fail(cluster.error());
  return std::move(cluster->state);
}

Result<State> ZooKeeperReader::read_resources(std::span<const ResourceKey> resources) {
  auto cluster = read_overview(*client_);
  if (!cluster) return fail(cluster.error());
  return read_resources_into(*cluster, *client_, resources).map([&] {
    return std::move(cluster->state);
  });
}

Result<void> ZooKeeperReader::read_health(std::span<const std::string> names, State& state) {
  return read_health_into(state, *client_, names);
}

std::vector<std::string> ZooKeeperReader::list_configured_topics() {
  return list_required(*client_, paths::topic_configs).value_or(std::vector<std::string>());
}

}  // namespace topickeeper::zk
