#include "zk/read/reader.h"

#include <algorithm>
#include <array>
#include <functional>

#include "base/lookup.h"
#include "zk/read/cluster_read.h"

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

class ZooKeeperReader final : public Reader {
 public:
  explicit ZooKeeperReader(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  Result<State> read_cluster() override {
    auto cluster = read_wanted_topics(*client_, {});
    if (!cluster) return fail(cluster.error());
    return read_store_entries_into(*cluster, *client_, std::array{std::string()}).map([&] {
      return std::move(cluster->state);
    });
  }

  Result<State> read_listing(const ListingRequest& listing) override {
    auto cluster = read_wanted_topics(*client_, listing.wanted);
    if (!cluster) return fail(cluster.error());
    return std::move(cluster->state);
  }

  Result<State> read_resources(std::span<const ResourceKey> resources) override {
    auto cluster = read_overview(*client_);
    if (!cluster) return fail(cluster.error());
    return read_resources_into(*cluster, *client_, resources).map([&] {
      return std::move(cluster->state);
    });
  }

  Result<void> read_health(std::span<const std::string> names, State& state) override {
    std::vector<std::string> wanted;
    std::vector<PartitionHealth*> slots;
    for (const std::string& name : names) {
      const TopicState* topic = find_in(state.topics, name);
      if (!topic) continue;
      TopicHealth& health = state.health[name];
      health.resize(topic->assignment.size());
      for (int partition = 0; partition < count_of(health); ++partition) {
        wanted.push_back(paths::partition_state(name, partition));
        slots.push_back(&health[partition]);
      }
    }
    const auto nodes = client_->get(wanted);
    if (!nodes) return fail(nodes.error());
    for (size_t i = 0; i < slots.size(); ++i)
      *slots[i] = decode_partition_state((*nodes)[i].data).value_or(PartitionHealth());
    return {};
  }

  std::vector<std::string> list_configured_topics() override {
    return list_required(*client_, paths::topic_configs).value_or(std::vector<std::string>());
  }

  std::vector<std::string> list_undeclarable() override { return find_undeclarable(*client_); }

 private:
  std::shared_ptr<Client> client_;
};

}  // namespace

std::shared_ptr<Reader> make_reader(std::shared_ptr<Client> client) {
  return std::make_shared<ZooKeeperReader>(std::move(client));
}

}  // namespace topickeeper::zk
