#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include <nlohmann/json.hpp>

#include "base/backoff.h"
#include "zk/coordination/coordination.h"
#include "zk/format/acl_znodes.h"
#include "zk/format/znodes.h"
#include "zk/wire/connection.h"

namespace topickeeper::zk {
namespace {

// With more changes than this, reading the whole cluster is just as fast.
constexpr size_t max_pending_resources = 10000;
constexpr Duration shortest_pause = std::chrono::milliseconds(50);
constexpr Duration longest_pause = std::chrono::seconds(2);
constexpr int32_t persistent_recursive = 1;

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
  if (path.starts_with(paths::user_configs) || path.starts_with(paths::client_configs) ||
      path.starts_with(paths::ip_configs))
    changes.resources.insert(all_of_kind(ResourceKind::quota));
  if (path.starts_with(paths::user_configs))
    changes.resources.insert(all_of_kind(ResourceKind::scram_user));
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

// Turns the watch events of one connection into ClusterChanges. After an error, start again with a
// new connection.
class ChangeFeed {
 public:
  explicit ChangeFeed(wire::Connection& connection) : connection_(connection) {}

  // Returns false if the server is older than 3.6. Such a server then closes the connection.
  Result<bool> watch_recursively() {
    for (const std::string& path :
         {paths::topics, paths::topic_configs, paths::broker_configs, paths::user_configs,
          paths::client_configs, paths::ip_configs, paths::literal_acls, paths::prefixed_acls,
          paths::deletions, paths::reassignment, paths::brokers, paths::controller,
          paths::migration, paths::store}) {
      const auto reply = connection_.call(
          wire::Opcode::add_watch,
          wire::Encoder().text(connection_.absolute(path)).int32(persistent_recursive));
      if (!reply) return fail(reply.error());
      if (reply->status == wire::Status::unimplemented) return false;
      // A path that we may not watch cannot be read either, and the reader reports that.
      if (reply->status != wire::Status::ok && reply->status != wire::Status::no_auth)
        return fail("ZooKeeper refused a watch on {}", path);
    }
    ClusterChanges ignored;
    return read_reassignment(ignored).map([] { return true; });
  }

  // The fallback for older servers. It watches only lists of children, because a watch on every
  // topic would be too many to restore after a reconnect.
  Result<void> watch_child_lists() {
    for (const std::string& parent :
         {paths::config_changes, paths::topics, paths::deletions, paths::brokers, paths::admin,
          paths::literal_acl_changes, paths::prefixed_acl_changes}) {
      auto names = list_and_watch(parent);
      if (!names) return fail(names.error());
      children_[parent] = std::move(*names);
    }
    ClusterChanges ignored;
    return read_reassignment(ignored);
  }

  // Waits for the next event. The result is empty if the event does not concern us.
  Result<ClusterChanges> next() {
    const auto path = connection_.next_changed_path();
    if (!path) return fail(path.error());
    ClusterChanges changes;
    Result<void> read;
    if (children_.contains(*path)) {
      read = compare_children(*path, changes);
    } else {
      add_changed_path(*path, changes);
    }
    if (read && (*path == paths::reassignment || *path == paths::admin))
      read = read_reassignment(changes);
    if (!read) return fail(read.error());
    return changes;
  }

 private:
  using Names = std::set<std::string>;

  Result<Names> list_and_watch(const std::string& parent) {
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

  Result<void> compare_children(const std::string& parent, ClusterChanges& changes) {
    auto listed = list_and_watch(parent);
    if (!listed) return fail(listed.error());
    Names& known = children_[parent];
    std::vector<std::string> differing;
    std::ranges::set_symmetric_difference(known, *listed, std::back_inserter(differing));
    known = std::move(*listed);
    for (const std::string& name : differing) {
      const std::string path = paths::child(parent, name);
      add_changed_path(path, changes);
      if (parent != paths::config_changes || !known.contains(name)) continue;
      if (auto read = read_config_notification(path, changes); !read) return read;
    }
    return {};
  }

  Result<void> read_config_notification(const std::string& path, ClusterChanges& changes) {
    const auto reply = connection_.call(
        wire::Opcode::get_data, wire::Encoder().text(connection_.absolute(path)).boolean(false));
    if (!reply) return fail(reply.error());
    const auto notification =
        nlohmann::json::parse(wire::Decoder(reply->body).text(), nullptr, false);
    std::string entity = text_field(notification, "entity_path");
    if (entity.empty())
      entity =
          text_field(notification, "entity_type") + "/" + text_field(notification, "entity_name");
    if (entity == "/") changes.everything = true;
    add_changed_path("/config/" + entity, changes);
    return {};
  }

  // A topic counts as moving while the request names it, so report the topics in the old request
  // and in the new one.
  Result<void> read_reassignment(ClusterChanges& changes) {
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

  wire::Connection& connection_;
  std::map<std::string, Names> children_;  // only when child lists are watched
  Names reassigned_;                       // the topics in the controller's request
};

class ZooKeeperWatcher final : public Watcher {
 public:
  ZooKeeperWatcher(ConnectOptions options, WakeCallback wake)
      : options_(std::move(options)), wake_(std::move(wake)) {}

  ClusterChanges take_changes() override {
    const std::lock_guard lock(mutex_);
    return std::exchange(pending_, {});
  }

  std::optional<std::string> outage() const override {
    const std::lock_guard lock(mutex_);
    if (failed_connects_ < options_.address.servers.size()) return std::nullopt;
    return connect_error_;
  }

 private:
  void run(const std::stop_token& stop) {
    const std::vector<HostPort>& servers = options_.address.servers;
    Backoff backoff(shortest_pause, longest_pause);
    for (size_t turn = 0; !servers.empty() && !stop.stop_requested(); ++turn) {
      const Instant start = Clock::now();
      watch_server(servers[turn % servers.size()], stop);
      if (Clock::now() - start > longest_pause) backoff.reset();
      std::unique_lock lock(mutex_);
      std::condition_variable_any().wait_for(lock, stop, backoff.next_delay(),
                                             [] { return false; });
    }
  }

  // Returns when the connection is lost. Every server is asked whether it supports recursive
  // watches, because the ensemble may be in the middle of an upgrade.
  void watch_server(const HostPort& server, const std::stop_token& stop) {
    // An old server may close the connection before its refusal arrives, so two failures in a row
    // also count as a refusal.
    for (int attempt = 0; attempt < 2; ++attempt) {
      const auto connection = connect(server, stop);
      if (!connection) return;
      ChangeFeed feed(**connection);
      const auto supported = feed.watch_recursively();
      if (supported && *supported) return forward_changes(feed);
      if (supported) break;
    }
    const auto connection = connect(server, stop);
    if (!connection) return;
    ChangeFeed feed(**connection);
    if (feed.watch_child_lists()) forward_changes(feed);
  }

  Result<std::unique_ptr<wire::Connection>> connect(const HostPort& server,
                                                    const std::stop_token& stop) {
    auto connection = wire::Connection::open(server, options_, stop);
    const std::lock_guard lock(mutex_);
    failed_connects_ = connection ? 0 : failed_connects_ + 1;
    // The last of the first round, so that the message stays the same during an outage.
    if (!connection && failed_connects_ == options_.address.servers.size())
      connect_error_ = connection.error().message;
    return connection;
  }

  void forward_changes(ChangeFeed& feed) {
    add({.everything = true});  // events from before the connection are not replayed
    while (auto changes = feed.next()) add(std::move(*changes));
  }

  void add(ClusterChanges changes) {
    if (!changes.everything && !changes.brokers && changes.resources.empty()) return;
    {
      const std::lock_guard lock(mutex_);
      pending_.brokers = pending_.brokers || changes.brokers;
      pending_.resources.merge(changes.resources);
      if (changes.everything || pending_.resources.size() > max_pending_resources)
        pending_.everything = true;
      if (pending_.everything) pending_.resources.clear();
    }
    if (wake_) wake_();
  }

  ConnectOptions options_;
  WakeCallback wake_;
  mutable std::mutex mutex_;
  ClusterChanges pending_;
  size_t failed_connects_ = 0;  // in a row
  std::string connect_error_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace

std::unique_ptr<Watcher> watch(const ConnectOptions& options, WakeCallback wake) {
  return std::make_unique<ZooKeeperWatcher>(options, std::move(wake));
}

}  // namespace topickeeper::zk
