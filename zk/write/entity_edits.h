#pragma once

#include <set>
#include <string>
#include <vector>

#include "zk/format/acl_znodes.h"
#include "zk/read/cluster_read.h"
#include "zk/write/transactions.h"

namespace topickeeper::zk {

class EntityEdits {
 public:
  EntityEdits(Client& client, const ClusterRead& cluster) : client_(client), cluster_(cluster) {}

  // Precondition: `cluster` holds the resource, and it is readable. For an ACL this only collects
  // the edit and returns no ops, because several bindings share one node. `acl_ops` then returns
  // the ops for that node.
  PreparedWrite ops_for(const AlterConfig& alter);
  PreparedWrite acl_ops(const std::string& path);

  bool creates(const std::string& path) const { return created_.contains(path); }

 private:
  PreparedWrite collect_acl_edit(const AlterConfig& alter);
  PreparedWrite create_missing_parents(const std::string& path, const std::string& data);

  Client& client_;
  const ClusterRead& cluster_;
  std::set<std::string> created_;           // by the ops made so far
  std::set<std::string> edited_;            // likewise
  std::set<std::string> existing_;          // parent nodes that are known to exist
  ByName<std::vector<AclEdit>> acl_edits_;  // by path
};

}  // namespace topickeeper::zk
