#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/backoff.h"
#include "zk/coordination/change_feed.h"
#include "zk/coordination/coordination.h"

namespace topickeeper::zk {
namespace watcher {
namespace {

// With more changes than this, reading the whole cluster is just as fast.
constexpr size_t max_pending_resources = 10000;
constexpr Duration shortest_pause = std::chrono::milliseconds(50);
constexpr Duration longest_pause = std::chrono::seconds(2);

class ZooKeeperWatcher final : public Watcher {
 public:
  ZooKeeperWatcher(ConnectOptions options, WakeCallback wake)
      : options_(std::move(options)), wake_(std::move(wake)) {}

  ClusterChanges take_changes() override {
    const std::lock_guard lock(mutex_);
    return std::exchange(pending_, {});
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
      const auto connection = wire::Connection::open(server, options_, stop);
      if (!connection) return;
      ChangeFeed feed(**connection);
      const auto supported = feed.watch_recursively();
      if (supported && *supported) return forward_changes(feed);
      if (supported) break;
    }
    const auto connection = wire::Connection::open(server, options_, stop);
    if (!connection) return;
    ChangeFeed feed(**connection);
    if (feed.watch_child_lists()) forward_changes(feed);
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
  std::mutex mutex_;
  ClusterChanges pending_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace
}  // namespace watcher

std::unique_ptr<Watcher> watch(const ConnectOptions& options, WakeCallback wake) {
  return std::make_unique<watcher::ZooKeeperWatcher>(options, std::move(wake));
}

}  // namespace topickeeper::zk
