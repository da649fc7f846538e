#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/backoff.h"
#include "base/clock.h"
#include "cluster/coordination.h"

namespace topickeeper {

// A clock for measuring how long work takes. The time that is passed to a step does not advance.
using Stopwatch = Instant (*)();

// The daemon's copy of the cluster. It re-reads the parts that may be out of date, and the whole
// cluster once in each `interval`, which is called a resync.
class ClusterCache {
 public:
  // Without a watcher it polls. The slower its reads are, the less often it polls.
  ClusterCache(Reader& reader, Watcher* watcher, Duration interval,
               std::vector<std::string> expected_ids, Stopwatch stopwatch)
      : reader_(reader),
        watcher_(watcher),
        interval_(interval),
        expected_ids_(std::move(expected_ids)),
        stopwatch_(stopwatch) {}

  enum class RefreshResult {
    current,  // nothing was due, or it has polled or read the parts that were out of date
    resynced,
    failed,
  };

  struct Changes {
    bool everything = false;   // such as after a reconnect, or when a broker has come or gone
    bool assignments = false;  // of some topic
    std::set<ResourceKey> resources{};  // an entity counts as all of its kind

    bool empty() const { return !everything && resources.empty(); }
  };

  // Adds to `changes` what has changed, or may have.
  RefreshResult refresh(Instant now, Changes& changes);

  void invalidate(const ResourceKey& resource) { stale_.resources.insert(resource); }
  void invalidate_all() { stale_.everything = true; }
  // Without a watcher, makes the next refresh read everything.
  void poll_now() { next_poll_ = {}; }

  // Quotas, broker configs and ACLs are not cached, but `refresh` reports a change to these ones.
  void watch_entities(std::vector<ResourceKey> entities) { entities_ = std::move(entities); }

  // From now on, reading any other cluster fails.
  void expect_cluster_ids(const std::vector<std::string>& ids) {
    if (ids != std::exchange(expected_ids_, ids)) invalidate_all();
  }

  // Null until the first read, and while the last read has failed.
  const State* state() const { return state_ && !error_ ? &*state_ : nullptr; }
  // Whether all of the state was read at this time. If not, some parts are older than others.
  bool was_all_read_at(Instant now) const { return all_read_at_ == now; }
  const std::optional<Error>& error() const { return error_; }

  // Reads the `required` facts, and calls `use` on the state with them and the `figures`. They
  // are not cached. Precondition: there is a state.
  Result<void> with_facts(const RequiredFacts& required, LoadFigures figures, Inspector& inspector,
                          const std::function<void(const State&)>& use);

  Instant next_due() const;

 private:
  Result<void> read_all(Instant now, Changes& changes);
  Result<void> read_stale(Changes& changes);
  void poll_entities(Changes& changes);

  Result<State> check_id(Result<State> read) const;

  Reader& reader_;
  Watcher* watcher_;
  Duration interval_;
  std::vector<std::string> expected_ids_;
  Stopwatch stopwatch_;
  std::optional<State> state_;
  std::optional<Error> error_;
  ClusterChanges stale_;
  std::vector<ResourceKey> entities_;
  ByName<std::string> store_topic_entries_;  // as last read
  std::map<ResourceKey, ConfigMap> polled_entities_;
  std::optional<Instant> all_read_at_;
  Instant next_resync_{};
  Instant next_poll_{};
  std::array<Clock::duration, 4> read_times_{};  // of the last reads of everything
  Instant next_try_{};
  Backoff retries_{Duration(250), Duration(15000)};
};

}  // namespace topickeeper
