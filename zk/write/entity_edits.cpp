#include "zk/write/entity_edits.h"

#include "base/lookup.h"
#include "cluster/resources/entity_format.h"
#include "zk/entities/handler.h"

namespace topickeeper::zk {

PreparedWrite EntityEdits::ops_for(const AlterConfig& alter) {
  if (alter.resource.kind == ResourceKind::acl) return collect_acl_edit(alter);
  const auto changes = handler_for(alter.resource.kind).encode(alter);
  if (!changes) return not_sent(WriteOutcome::Kind::rejected, changes.error().message);
  const Node& node = cluster_.other_nodes.at(alter.resource);
  const std::string path = paths::config(alter.resource);
  // A user's quota and credentials share a node.
  if (!edited_.insert(path).second)
    return not_sent(WriteOutcome::Kind::retry, "another change to its znode goes first");
  PreparedWrite ops = node.found == Found::no
                          ? create_missing_parents(path, with_config_changed("", {}))
                          : PreparedWrite();
  if (!ops) return ops;
  // An earlier write in this batch may create this node as a parent. It then has version 0, which
  // is also the version that we hold for a missing node.
  const bool is_new = node.found == Found::no && created_.insert(path).second;
  ops->push_back({is_new ? Op::Kind::create : Op::Kind::set, path,
                  with_config_changed(node.data, *changes), node.version});
  ops->push_back({Op::Kind::create_sequential,
                  paths::child(paths::config_changes, "config_change_"),
                  encode_config_notification(alter.resource)});
  return ops;
}

// Returns ops that create the missing parents of `path`, except the top-level one. A user's node is
// the parent of its clients' quotas, and old brokers create /config/users only on first use.
PreparedWrite EntityEdits::create_missing_parents(const std::string& path,
                                                  const std::string& data) {
  std::vector<std::string> parents;
  for (size_t end = path.find('/', path.find('/', 1) + 1); end != std::string::npos;
       end = path.find('/', end + 1)) {
    std::string parent = path.substr(0, end);
    if (!existing_.contains(parent) && !created_.contains(parent))
      parents.push_back(std::move(parent));
  }
  const auto nodes = client_.get(parents);
  if (!nodes) return not_sent(WriteOutcome::Kind::retry, nodes.error().message);
  std::vector<Op> ops;
  for (size_t i = 0; i < parents.size(); ++i) {
    const bool missing = (*nodes)[i].found == Found::no;
    (missing ? created_ : existing_).insert(parents[i]);
    if (missing) ops.push_back({Op::Kind::create, parents[i], data});
  }
  return ops;
}

PreparedWrite EntityEdits::collect_acl_edit(const AlterConfig& alter) {
  const AclBinding binding = acl_binding(alter.resource).value_or(AclBinding());
  const auto path = paths::acl(binding);
  if (!path) return not_sent(WriteOutcome::Kind::rejected, path.error().message);
  const ConfigMap after = with_changes(*cluster_.state.config_of(alter.resource), alter.changes);
  // A broker cannot load a node that has a principal without a type.
  const bool well_formed = contains(entity_format::acl_operations, binding.operation) &&
                           binding.principal.find(':') != std::string::npos;
  if (!after.empty() && (after != acl_granted || !well_formed))
    return not_sent(WriteOutcome::Kind::rejected, "it is not an ACL that Kafka can read");
  acl_edits_[*path].push_back({.binding = binding, .granted = !after.empty()});
  return {};
}

PreparedWrite EntityEdits::acl_ops(const std::string& path) {
  const Node& node = cluster_.acl_nodes.at(path);
  const std::vector<AclEdit>& edits = acl_edits_.at(path);
  const auto data = with_acls_edited(node.data, edits);
  if (!data && node.found == Found::no) return {};
  Op::Kind kind = node.found == Found::no ? Op::Kind::create : Op::Kind::set;
  if (!data) kind = Op::Kind::remove;

  // A broker fails to start if it finds the folder of a resource type that it does not know. So we
  // create only the folders that every release knows.
  const AclBinding& resource = edits.front().binding;
  const bool in_every_release =
      !resource.prefixed &&
      (resource.type == "topic" || resource.type == "group" || resource.type == "cluster");
  PreparedWrite ops = kind == Op::Kind::create && in_every_release
                          ? create_missing_parents(path, "")
                          : PreparedWrite();
  if (!ops) return ops;
  ops->push_back({kind, path, data.value_or(""), node.version});
  const std::string notification = paths::child(
      resource.prefixed ? paths::prefixed_acl_changes : paths::literal_acl_changes, "acl_changes_");
  for (std::string& text : encode_acl_notifications(resource, cluster_.acl_release))
    ops->push_back({Op::Kind::create_sequential, notification, std::move(text)});
  return ops;
}

}  // namespace topickeeper::zk
