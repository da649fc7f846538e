#include <algorithm>
#include <array>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/entities.h"
#include "zk/consumers/old_consumers.h"
#include "zk/read/cluster_read.h"
#include "zk/read/reader.h"

namespace topickeeper::zk {
namespace {

void add_old_groups(const OldConsumerUsage& old, const std::string& topic, TopicUsage& usage) {
  std::set<std::string> active = value_in(old.active, topic).value_or(std::set<std::string>());
  if (usage.active_groups) active.insert(usage.active_groups->begin(), usage.active_groups->end());
  if (!active.empty()) {
    usage.active_groups.emplace(active.begin(), active.end());
  } else if (old.incomplete) {
    usage.active_groups.reset();
    usage.add_unknown_reason(old.incomplete->message);
  }

  std::set<std::string> stopped = value_in(old.committed, topic).value_or(std::set<std::string>());
  stopped.insert(usage.stopped_groups.begin(), usage.stopped_groups.end());
  usage.stopped_groups.clear();
  std::ranges::set_difference(stopped, active, std::back_inserter(usage.stopped_groups));
}

class ZooKeeperInspector final : public Inspector {
 public:
  ZooKeeperInspector(std::shared_ptr<Client> client, std::shared_ptr<Inspector> brokers,
                     std::string store_topic)
      : client_(std::move(client)),
        brokers_(std::move(brokers)),
        store_topic_(std::move(store_topic)) {}

  void read_usage(std::span<const std::string> names, State& state) override {
    brokers_->read_usage(names, state);
    std::set<std::string> topics(names.begin(), names.end());
    std::erase_if(topics, [&](const std::string& name) { return !state.topics.contains(name); });
    if (topics.empty()) return;
    const OldConsumerUsage old = read_old_consumer_usage(*client_, topics);
    for (const std::string& name : topics) add_old_groups(old, name, state.usage[name]);
  }

  void read_sizes(std::span<const std::string> names, State& state) override {
    brokers_->read_sizes(names, state);
  }

  void read_disks(State& state) override { brokers_->read_disks(state); }

  OffsetSample read_offsets(const State& state) override { return brokers_->read_offsets(state); }

  void read_defaults(const std::set<BrokerId>& down, State& state) override {
    brokers_->read_defaults(down, state);
    std::vector<ResourceKey> wanted = {all_of_kind(ResourceKind::broker), default_broker_key()};
    std::ranges::transform(keys_of(state.brokers), std::back_inserter(wanted), broker_key);
    std::ranges::transform(down, std::back_inserter(wanted), broker_key);
    ClusterRead cluster;
    if (!client_->sync() || !read_entities_into(cluster, *client_, wanted)) return;
    for (const auto& [resource, config] : cluster.state.configs) {
      if (!config) continue;
      if (resource.name == default_entity) {
        state.defaults.cluster = *config;
      } else if (const auto id = parse_integer(resource.name)) {
        state.defaults.brokers[static_cast<BrokerId>(*id)].dynamic = *config;
      }
    }
  }

  void read_store_topic(State& state) override {
    // Ask ZooKeeper whether the topic exists, because `state` may hold only some of the topics.
    const auto nodes = client_->sync().and_then(
        [&] { return client_->get(std::array{paths::child(paths::topics, store_topic_)}); });
    if (!nodes) {
      state.store_topic_entries = fail(nodes.error());
    } else if (nodes->front().found == Found::no) {
      state.store_topic_entries = ByName<std::string>();
    } else {
      brokers_->read_store_topic(state);
    }
  }

  std::vector<Confirmation> confirm(std::span<const Write* const> writes,
                                    const State& stored) override {
    return brokers_->confirm(writes, stored);
  }

 private:
  std::shared_ptr<Client> client_;
  std::shared_ptr<Inspector> brokers_;
  std::string store_topic_;
};

}  // namespace

std::shared_ptr<Inspector> make_inspector(std::shared_ptr<Client> client,
                                          std::shared_ptr<Inspector> brokers,
                                          std::string store_topic) {
  return std::make_shared<ZooKeeperInspector>(std::move(client), std::move(brokers),
                                              std::move(store_topic));
}

}  // namespace topickeeper::zk
