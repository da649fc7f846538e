#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "report/status/status.h"
#include "report/status/text.h"

namespace topickeeper {

// Passes the status and the recent changes from the daemon's thread to the HTTP threads. Readers
// get a snapshot, so that they do not hold the lock while they render it.
class StatusStore {
 public:
  std::shared_ptr<const DaemonStatus> status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

  // Newest first.
  std::vector<RecentChange> changes() const {
    const std::scoped_lock lock(mutex_);
    return {changes_.begin(), changes_.end()};
  }

  void set_status(DaemonStatus status) {
    auto snapshot = std::make_shared<const DaemonStatus>(std::move(status));
    const std::scoped_lock lock(mutex_);
    status_.swap(snapshot);
  }

  void add_change(RecentChange change) {
    const std::scoped_lock lock(mutex_);
    changes_.push_front(std::move(change));
    if (changes_.size() > max_changes) changes_.pop_back();
  }

 private:
  static constexpr size_t max_changes = 100;

  mutable std::mutex mutex_;
  std::shared_ptr<const DaemonStatus> status_ = std::make_shared<const DaemonStatus>();
  std::deque<RecentChange> changes_;
};

}  // namespace topickeeper
