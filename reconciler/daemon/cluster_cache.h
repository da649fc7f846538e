#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/backoff.h"
#include "base/clock.h"
#include "cluster/coordination.h"

namespace topickeeper {

// Tells how long work took, which the time given to a step cannot.
using Stopwatch = Instant (*)();

// The daemon's copy of the cluster, read again only where and when it may be out of date.
class ClusterCache {
 public:
  // Without a watcher it polls, spending a small share of its time on that.
  ClusterCache(Reader& reader, Watcher* watcher, Duration interval,
               std::vector<std::string> pinned_ids, Stopwatch stopwatch)
      : reader_(reader),
        watcher_(watcher),
        interval_(interval),
        pinned_ids_(std::move(pinned_ids)),
        stopwatch_(stopwatch) {}

  enum class RefreshResult {
    none,
    unchanged,  // by a full resync
    some,
    failed,
  };

  // Reads what is due.
  RefreshResult refresh(Instant now);

  void invalidate(const ResourceKey& resource) { doubts_.resources.insert(resource); }
  // Quotas, broker configs and ACLs are not kept here, but a change to these is news.
  void also_follow(std::vector<ResourceKey> entities) { entities_ = std::move(entities); }

  // From now on, reading any other cluster fails.
  void pin(const std::vector<std::string>& ids) {
    if (ids != std::exchange(pinned_ids_, ids)) invalidate_all();
  }

  void invalidate_all() { doubts_.everything = true; }

  // Null until the first read, and while `problem` says why the last one failed.
  const State* state() const { return state_ && problem_.empty() ? &*state_ : nullptr; }
  // Calls `use` on the state together with what `needs` asks for, which is not kept.
  // Precondition: there is a state.
  Result<void> with(const RequiredFacts& needs, Inspector& inspector,
                    const std::function<Result<void>(const State&)>& use);
  const std::string& problem() const { return problem_; }
  Instant next_due() const;

 private:
  Result<bool> read_everything(Instant now);
  Result<bool> read_doubted();
  bool entities_changed();
  Result<State> pinned(Result<State> read) const;

  Reader& reader_;
  Watcher* watcher_;
  Duration interval_;
  std::vector<std::string> pinned_ids_;
  Stopwatch stopwatch_;
  std::optional<State> state_;
  std::string problem_;
  ClusterChanges doubts_;
  std::vector<ResourceKey> entities_;
  ByName<std::string> store_topic_entries_;  // as last read
  std::map<ResourceKey, ConfigMap> polled_entities_;
  Instant next_resync_{};
  Instant next_poll_{};
  Instant next_try_{};
  Backoff retries_{Duration(250), Duration(15000)};
};

}  // namespace topickeeper
