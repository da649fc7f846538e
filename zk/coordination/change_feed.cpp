#include "zk/coordination/change_feed.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "zk/format/acl_znodes.h"
#include "zk/format/znodes.h"

namespace topickeeper::zk {
namespace feed {
namespace {

constexpr int32_t persistent_recursive = 1;
const std::string admin = "/admin";

// Returns the part of `path` after "PARENT/", if it has exactly `levels` components.
std::optional<std::string> name_below(const std::string& parent, const std::string& path,
                                      int levels = 1) {
  if (!path.starts_with(parent + "/")) return std::nullopt;
  std::string name = path.substr(parent.size() + 1);
  if (std::ranges::count(name, '/') != levels - 1) return std::nullopt;
  return name;
}

void add_changed_path(const std::string& path, ClusterChanges& changes) {
  for (const std::string* parent : {&paths::topics, &paths::topic_configs, &paths::deletions}) {
    if (auto topic = name_below(*parent, path)) changes.resources.insert(topic_key(*topic));
  }
  if (path.starts_with(paths::broker_configs))
    changes.resources.insert(all_of_kind(ResourceKind::broker));
  if (path.starts_with(paths::user_configs) || path.starts_with(paths::client_configs))
    changes.resources.insert(all_of_kind(ResourceKind::quota));
  // This prefix also matches the prefixed ACLs and both kinds of ACL notification.
  if (path.starts_with(paths::literal_acls))
    changes.resources.insert(all_of_kind(ResourceKind::acl));
  if (auto entry = name_below(paths::store, path, 2))
    changes.resources.insert(store_entry_key(*entry));
  if (name_below(paths::brokers, path) || path == paths::controller || path == paths::migration ||
      path == paths::reassignment) {
    changes.brokers = true;
  }
}

std::string text_field(const nlohmann::json& object, const char* name) {
  const auto found = object.find(name);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

}  // namespace
}  // namespace feed

Result<bool> ChangeFeed::watch_recursively() {
  for (const std::string& path :
       {paths::topics, paths::topic_configs, paths::broker_configs, paths::user_configs,
        paths::client_configs, paths::literal_acls, paths::prefixed_acls, paths::deletions,
        paths::reassignment, paths::brokers, paths::controller, paths::migration, paths::store}) {
    const auto reply = connection_.call(
        wire::Opcode::add_watch,
        wire::Encoder().text(connection_.absolute(path)).int32(feed::persistent_recursive));
    if (!reply) return fail(reply.error());
    if (reply->status == wire::Status::unimplemented) return false;
    // A path that we may not watch cannot be read either, and the reader reports that.
    if (reply->status != wire::Status::ok && reply->status != wire::Status::no_auth)
      return fail("ZooKeeper refused a watch on {}", path);
  }
  ClusterChanges ignored;
  return read_reassignment(ignored).map([] { return true; });
}

Result<void> ChangeFeed::watch_child_lists() {
  for (const std::string& parent :
       {paths::config_changes, paths::topics, paths::deletions, paths::brokers, feed::admin,
        paths::literal_acl_changes, paths::prefixed_acl_changes}) {
    auto names = list_and_watch(parent);
    if (!names) return fail(names.error());
    children_[parent] = std::move(*names);
  }
  ClusterChanges ignored;
  return read_reassignment(ignored);
}

Result<ClusterChanges> ChangeFeed::next() {
  const auto path = connection_.next_changed_path();
  if (!path) return fail(path.error());
  ClusterChanges changes;
  Result<void> read;
  if (children_.contains(*path)) {
    read = compare_children(*path, changes);
  } else {
    feed::add_changed_path(*path, changes);
  }
  if (read && (*path == paths::reassignment || *path == feed::admin))
    read = read_reassignment(changes);
  if (!read) return fail(read.error());
  return changes;
}

Result<ChangeFeed::Names> ChangeFeed::list_and_watch(const std::string& parent) {
  const auto request = wire::Encoder().text(connection_.absolute(parent)).boolean(true);
  while (true) {
    const auto listed = connection_.call(wire::Opcode::get_children, request);
    if (!listed) return fail(listed.error());
    if (listed->status != wire::Status::no_node) {
      const auto names = wire::Decoder(listed->body).texts();
      return Names(names.begin(), names.end());
    }
    // Only `exists` can set a watch on a missing node.
    const auto found = connection_.call(wire::Opcode::exists, request);
    if (!found) return fail(found.error());
    if (found->status != wire::Status::ok) return Names();
  }
}

Result<void> ChangeFeed::compare_children(const std::string& parent, ClusterChanges& changes) {
  auto listed = list_and_watch(parent);
  if (!listed) return fail(listed.error());
  Names& known = children_[parent];
  std::vector<std::string> differing;
  std::ranges::set_symmetric_difference(known, *listed, std::back_inserter(differing));
  known = std::move(*listed);
  for (const std::string& name : differing) {
    const std::string path = paths::child(parent, name);
    feed::add_changed_path(path, changes);
    if (parent != paths::config_changes || !known.contains(name)) continue;
    if (auto read = read_config_notification(path, changes); !read) return read;
  }
  return {};
}

Result<void> ChangeFeed::read_config_notification(const std::string& path,
                                                  ClusterChanges& changes) {
  const auto reply = connection_.call(
      wire::Opcode::get_data, wire::Encoder().text(connection_.absolute(path)).boolean(false));
  if (!reply) return fail(reply.error());
  const auto notification =
      nlohmann::json::parse(wire::Decoder(reply->body).text(), nullptr, false);
  std::string entity = feed::text_field(notification, "entity_path");
  if (entity.empty())
    entity = feed::text_field(notification, "entity_type") + "/" +
             feed::text_field(notification, "entity_name");
  if (entity == "/") changes.everything = true;
  feed::add_changed_path("/config/" + entity, changes);
  return {};
}

// A topic counts as moving while the request names it, so report the topics in the old request and
// in the new one.
Result<void> ChangeFeed::read_reassignment(ClusterChanges& changes) {
  const auto reply = connection_.call(
      wire::Opcode::get_data,
      wire::Encoder().text(connection_.absolute(paths::reassignment)).boolean(false));
  if (!reply) return fail(reply.error());
  for (const std::string& topic : std::exchange(reassigned_, {}))
    changes.resources.insert(topic_key(topic));
  if (reply->status == wire::Status::no_node) return {};
  const auto moves = decode_reassignment(wire::Decoder(reply->body).text());
  if (!moves) {
    changes.everything = true;
    return {};
  }
  for (const auto& named : *moves) {
    reassigned_.insert(named.first);
    changes.resources.insert(topic_key(named.first));
  }
  return {};
}

}  // namespace topickeeper::zk
