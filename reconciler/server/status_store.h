#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "report/status/status.h"
#include "report/status/text.h"

namespace topickeeper {

// What the loop last said, for requests to read. Nothing is rendered under its lock.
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

  void post(DaemonStatus status) {
    auto posted = std::make_shared<const DaemonStatus>(std::move(status));
    const std::scoped_lock lock(mutex_);
    status_.swap(posted);
  }

  void add(RecentChange change) {
    const std::scoped_lock lock(mutex_);
    changes_.push_front(std::move(change));
    if (changes_.size() > most_changes) changes_.pop_back();
  }

 private:
  static constexpr size_t most_changes = 100;

  mutable std::mutex mutex_;
  std::shared_ptr<const DaemonStatus> status_ = std::make_shared<const DaemonStatus>();
  std::deque<RecentChange> changes_;
};

}  // namespace topickeeper
