#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cluster/ports.h"
#include "zk/client.h"

namespace topickeeper::zk {

// The ops that make one write, or its outcome if it cannot be sent.
using Prepared = tl::expected<std::vector<Op>, WriteOutcome>;

inline Prepared unsent(WriteOutcome::Kind kind, std::string reason) {
  return tl::unexpected(WriteOutcome{kind, std::move(reason)});
}

// Packs the writes into as few multis as fit ZooKeeper's packet limit, each led by `guards`, and
// sends them. One write's ops are never split. Returns an outcome per write.
std::vector<WriteOutcome> commit(Client& client, std::span<const Op> guards,
                                 std::vector<Prepared> writes);

// ZooKeeper does not inherit ACLs: an open node would be a hole in a secured cluster, and one that
// only we may write would lock the controller out. So each new node gets its parent's.
Result<std::shared_ptr<const Acl>> acl_for_children_of(Client& client, const std::string& parent);

}  // namespace topickeeper::zk
