#pragma once

#include <span>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "zk/client/client.h"
#include "zk/format/znodes.h"

namespace topickeeper::zk {

// The nodes that a topic was read from, for edits that are conditional on their versions.
struct TopicNodes {
  Node topic{};
  Node config{};
  bool tracks_moves = false;
};

// One read of Kafka's part of ZooKeeper.
struct ClusterRead {
  State state{};
  int32_t epoch_version = -1;  // of /controller_epoch, read before anything that it vouches for
  bool block_is_lasting = false;
  bool election_requested = false;
  std::vector<std::string> deletions{};
  RequestedMoves requested_moves{};
  ByName<TopicNodes> nodes{};
  std::map<ResourceKey, Node> others{};  // brokers' configs, quotas and records
  ByName<Node> acl_nodes{};              // by path
  bool has_prefixed_acls = false;        // as from Kafka 2.0; known once any ACL has been read
};

// That `path` may not be read, and what to try.
Error denied(const Client& client, const std::string& path);

// Reads all but the topics. Fails if there is no Kafka cluster at the chroot.
Result<ClusterRead> read_overview(Client& client);

// The children of a node that every Kafka cluster has.
Result<std::vector<std::string>> list_required(Client& client, const std::string& path);

enum class KeepNodes { no, yes };

// Adds the named topics to `tree`.
Result<void> read_topics_into(ClusterRead& tree, Client& client, std::span<const std::string> names,
                              KeepNodes keep);

// Adds resources of any kind to `tree`, with their nodes.
Result<void> read_resources_into(ClusterRead& tree, Client& client,
                                 std::span<const ResourceKey> resources);

// Adds the health of the named topics to `state`, for those that it holds.
Result<void> read_health_into(State& state, Client& client, std::span<const std::string> names);

}  // namespace topickeeper::zk
