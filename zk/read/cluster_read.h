#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "zk/client/client.h"
#include "zk/format/acl_znodes.h"
#include "zk/format/znodes.h"

namespace topickeeper::zk {

// The nodes that a topic was read from. Edits are conditional on their versions.
struct TopicNodes {
  Node topic{};
  Node config{};
  bool tracks_moves = false;
};

// One read of Kafka's nodes: the state that they describe, and what a conditional write needs to
// know about them.
struct ClusterRead {
  State state{};
  // The version of /controller_epoch. It is read first, so a write that checks it fails if the
  // controller has changed since any part of this read.
  int32_t epoch_version = -1;
  bool election_requested = false;
  std::vector<std::string> deletions{};  // the topics with a delete marker, sorted
  RequestedMoves requested_moves{};
  ByName<TopicNodes> topic_nodes{};
  std::map<ResourceKey, Node> other_nodes{};        // broker configs, quotas and store entries
  ByName<Node> acl_nodes{};                         // by path
  AclRelease acl_release = AclRelease::before_2_0;  // known once any ACL has been read
};

Error denied(const Client& client, const std::string& path);

// Reads the brokers, the controller and its pending requests, but no topics. Fails if there is no
// Kafka cluster at the chroot.
Result<ClusterRead> read_overview(Client& client);

// The children of a node that every Kafka cluster has.
Result<std::vector<std::string>> list_required(Client& client, const std::string& path);

enum class KeepNodes { no, yes };

Result<void> read_topics_into(ClusterRead& cluster, Client& client,
                              std::span<const std::string> names, KeepNodes keep);

Result<void> read_resources_into(ClusterRead& cluster, Client& client,
                                 std::span<const ResourceKey> resources);

// Adds broker configs, quotas and ACLs to `cluster`, with their nodes. Those nodes may also hold
// passwords and SCRAM credentials, which are kept out of `cluster.state`.
Result<void> read_entities_into(ClusterRead& cluster, Client& client,
                                std::span<const ResourceKey> resources);

// Adds the named store entries to `cluster`. "moves/" selects a whole group, and "" every entry.
Result<void> read_store_entries_into(ClusterRead& cluster, Client& client,
                                     std::span<const std::string> names);

std::vector<std::string> find_undeclarable(Client& client);

}  // namespace topickeeper::zk
