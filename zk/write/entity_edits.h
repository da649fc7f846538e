#pragma once

#include <set>
#include <string>
#include <vector>

#include "zk/format/acl_znodes.h"
#include "zk/read/cluster_read.h"
#include "zk/write/transactions.h"

namespace topickeeper::zk {

// The ops for one batch's changes to broker configs, quotas and ACLs.
class EntityEdits {
 public:
  EntityEdits(Client& client, const ClusterRead& tree) : client_(client), tree_(tree) {}

  // Precondition: the tree holds the resource, readable. An ACL gets no ops of its own, since the
  // bindings of one node share a write: `acl_ops`.
  Prepared ops_for(const AlterConfig& alter);
  Prepared acl_ops(const std::string& path);

  bool creates(const std::string& path) const { return created_.contains(path); }

 private:
  Prepared note_acl(const AlterConfig& alter);
  Prepared missing_parents(const std::string& path, const std::string& data);

  Client& client_;
  const ClusterRead& tree_;
  std::set<std::string> created_;           // by the ops made so far
  std::set<std::string> existing_;          // parents that were looked for
  ByName<std::vector<AclEdit>> acl_edits_;  // by path
};

}  // namespace topickeeper::zk
