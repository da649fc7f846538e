#include "zk/read/cluster_read.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::zk {
namespace {

// The hint names any cluster one level further down, which is probably the one that the user meant.
Error no_cluster_error(Client& client) {
  const Address& address = client.options().address;
  Error error{fmt::format("no Kafka cluster at {}: {}{} does not exist", address.text,
                          address.chroot, paths::topics),
              "check the chroot against zookeeper.connect on the brokers"};
  const auto top = client.list(std::array{std::string("/")});
  if (!top) return error;
  if (top->front().found == Found::no) {
    error.message = fmt::format("no Kafka cluster at {}: the chroot {} does not exist",
                                address.text, address.chroot);
  }
  std::vector<std::string> candidates;
  for (const std::string& name : top->front().names)
    candidates.push_back(paths::child("", name) + paths::topics);
  const auto nodes = client.get(candidates);
  std::vector<std::string> chroots;
  for (size_t i = 0; nodes && i < nodes->size(); ++i) {
    if ((*nodes)[i].found == Found::no) continue;
    chroots.push_back(paths::child(address.chroot, top->front().names[i]));
  }
  if (!chroots.empty()) error.hint += "; there is a cluster under " + join_some(chroots);
  return error;
}

// The lower bound must hold for both brokers, so it is unknown if either is. The upper bound is
// about the oldest broker, so one known bound is enough.
ReleaseBounds combine_bounds(const ReleaseBounds& a, const ReleaseBounds& b) {
  return {std::min(a.at_least, b.at_least),
          a.at_most && b.at_most ? std::min(a.at_most, b.at_most) : std::max(a.at_most, b.at_most)};
}

Result<void> read_brokers(Client& client, State& state) {
  const auto ids = list_required(client, paths::brokers);
  if (!ids) return fail(ids.error());
  const auto wanted = transformed(*ids, std::bind_front(paths::child, paths::brokers));
  const auto nodes = client.get(wanted);
  if (!nodes) return fail(nodes.error());
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Node& node = (*nodes)[i];
    if (node.found == Found::no) continue;
    if (node.found == Found::denied) return fail(denied(client, wanted[i]));
    const auto id = parse_integer((*ids)[i]);
    const auto broker = decode_broker(node.data);
    if (!id) return fail("cannot read {}: its name is not a broker id", wanted[i]);
    if (!broker) return fail("cannot read {}: {}", wanted[i], broker.error().message);
    const ReleaseBounds bounds = release_of_registration(node.data);
    state.release = state.brokers.empty() ? bounds : combine_bounds(state.release, bounds);
    state.brokers.emplace(static_cast<BrokerId>(*id), *broker);
  }
  return {};
}

// Sets `write_block` if no controller would act on a write. ZooKeeper would accept the write
// anyway.
void check_controller(const Node& controller, const Node& migration, ClusterRead& cluster) {
  const auto decoded = decode_controller(controller.data);
  const bool taken_over =
      controller.found == Found::yes && (!controller.ephemeral || (decoded && decoded->is_kraft));
  if (migration.found == Found::yes || taken_over) {
    cluster.state.write_block = {
        "this cluster is migrating or has migrated to a KRaft controller, so ZooKeeper may be out "
        "of date and writes to it would do nothing",
        "use --bootstrap-server", ErrorCode::unsupported};
  } else if (!decoded || !cluster.state.brokers.contains(decoded->broker) ||
             cluster.epoch_version < 0) {
    cluster.state.write_block = {"the cluster has no live controller to act on a write",
                                 "check that the brokers are running", ErrorCode::unavailable};
  }
}

std::optional<std::string> why_unreadable(const Node& node, std::string_view parent,
                                          std::string_view name, const Error* error) {
  if (node.found != Found::denied && !error) return std::nullopt;
  const std::string path = paths::child(parent, name);
  if (node.found == Found::denied) return fmt::format("ZooKeeper denied access to {}", path);
  return fmt::format("the znode {} is damaged: {}", path, error->message);
}

void add_topic(ClusterRead& cluster, const std::string& name, TopicNodes nodes, KeepNodes keep) {
  const bool deleting = std::ranges::binary_search(cluster.deletions, name);
  if (nodes.topic.found != Found::no) {
    TopicState topic{.identity = {.creation = nodes.topic.creation}, .deleting = deleting};
    auto node = decode_topic(nodes.topic.data);
    auto config = decode_config(nodes.config.data);
    topic.unreadable =
        why_unreadable(nodes.topic, paths::topics, name, node ? nullptr : &node.error());
    if (!topic.unreadable) {
      topic.unreadable = why_unreadable(nodes.config, paths::topic_configs, name,
                                        config ? nullptr : &config.error());
    }
    if (node) {
      topic.identity.id = std::move(node->id);
      topic.assignment = std::move(node->assignment);
      topic.moving = std::move(node->moving);
      topic.adding = std::move(node->adding);
      nodes.tracks_moves = node->tracks_moves;
    }
    if (config) topic.config = std::move(*config);
    if (const auto* requested = find_in(cluster.requested_moves, name))
      topic.moving.insert(requested->begin(), requested->end());
    cluster.state.topics.emplace_hint(cluster.state.topics.end(), name, std::move(topic));
  } else if (deleting) {
    // The controller removes the delete marker last. Until then it would delete the config of a
    // re-created topic of the same name.
    cluster.state.topics.emplace(name, TopicState{.deleting = true});
  }
  if (keep == KeepNodes::yes) cluster.topic_nodes.emplace(name, std::move(nodes));
}

}  // namespace

Error denied(const Client& client, const std::string& path) {
  return {fmt::format("ZooKeeper denied access to {}{}", client.options().address.chroot, path),
          "authenticate as the brokers do, with --zookeeper-jaas-file, --zookeeper-tls-config-file "
          "or --zookeeper-auth-file"};
}

Result<std::vector<std::string>> list_required(Client& client, const std::string& path) {
  auto listed = client.list({&path, 1});
  if (!listed) return fail(listed.error());
  if (listed->front().found == Found::denied) return fail(denied(client, path));
  if (listed->front().found == Found::no) return fail(no_cluster_error(client));
  return std::move(listed->front().names);
}

Result<ClusterRead> read_overview(Client& client) {
  if (auto synced = client.sync(); !synced) return fail(synced.error());
  const std::array wanted = {paths::controller_epoch, paths::controller,   paths::migration,
                             paths::cluster_id,       paths::reassignment, paths::topics,
                             paths::election};
  const auto nodes = client.get(wanted);
  if (!nodes) return fail(nodes.error());
  for (size_t i = 0; i < wanted.size(); ++i) {
    if ((*nodes)[i].found == Found::denied) return fail(denied(client, wanted[i]));
  }
  const auto node = [&](const std::string& path) -> const Node& {
    return (*nodes)[std::ranges::find(wanted, path) - wanted.begin()];
  };
  if (node(paths::topics).found == Found::no) return fail(no_cluster_error(client));

  ClusterRead cluster;
  if (auto read = read_brokers(client, cluster.state); !read) return fail(read.error());
  if (node(paths::controller_epoch).found == Found::yes)
    cluster.epoch_version = node(paths::controller_epoch).version;
  check_controller(node(paths::controller), node(paths::migration), cluster);
  cluster.state.cluster_id = decode_cluster_id(node(paths::cluster_id).data).value_or("");
  cluster.state.capabilities.moves_need_all_replicas_live = true;
  cluster.state.capabilities.uses_zookeeper = true;
  cluster.election_requested = node(paths::election).found == Found::yes;
  cluster.state.reassignment_requested = node(paths::reassignment).found == Found::yes;
  // The controller also ignores a request that it cannot parse.
  cluster.requested_moves =
      decode_reassignment(node(paths::reassignment).data).value_or(RequestedMoves());

  // Read the delete markers before the topics, so that a missing marker means that the delete has
  // finished.
  auto deletions = client.list({&paths::deletions, 1});
  if (!deletions) return fail(deletions.error());
  if (deletions->front().found == Found::denied) return fail(denied(client, paths::deletions));
  cluster.deletions = std::move(deletions->front().names);
  return cluster;
}

Result<void> read_resources_into(ClusterRead& cluster, Client& client,
                                 std::span<const ResourceKey> resources) {
  std::vector<std::string> topics;
  std::vector<std::string> entries;
  std::vector<ResourceKey> entities;
  for (const ResourceKey& resource : std::set(resources.begin(), resources.end())) {
    if (resource.kind == ResourceKind::topic) {
      topics.push_back(resource.name);
    } else if (resource.kind == ResourceKind::store_entry) {
      entries.push_back(resource.name);
    } else {
      entities.push_back(resource);
    }
  }
  return read_topics_into(cluster, client, topics, KeepNodes::yes)
      .and_then([&] { return read_store_entries_into(cluster, client, entries); })
      .and_then([&] { return read_entities_into(cluster, client, entities); });
}

Result<void> read_topics_into(ClusterRead& cluster, Client& client,
                              std::span<const std::string> names, KeepNodes keep) {
  std::vector<std::string> wanted;
  wanted.reserve(2 * names.size());
  for (const std::string& name : names) {
    wanted.push_back(paths::child(paths::topics, name));
    wanted.push_back(paths::child(paths::topic_configs, name));
  }
  auto nodes = client.get(wanted);
  if (!nodes) return fail(nodes.error());
  for (size_t i = 0; i < names.size(); ++i) {
    add_topic(cluster, names[i], {std::move((*nodes)[2 * i]), std::move((*nodes)[2 * i + 1])},
              keep);
  }
  return {};
}

}  // namespace topickeeper::zk
