#include <condition_variable>
#include <mutex>
#include <thread>

#include "zk/coordination/candidacy.h"
#include "zk/coordination/coordination.h"

namespace topickeeper::zk {
namespace election {
namespace {

constexpr Duration check_interval = std::chrono::seconds(1);

class QueueElection final : public ZooKeeperElection {
 public:
  QueueElection(const ConnectOptions& options, const std::string& owner, WakeCallback wake)
      : wake_(std::move(wake)),
        candidacy_(options, owner, [this](bool connected) { on_event(connected); }) {}

  uint64_t term() const override {
    const std::lock_guard lock(mutex_);
    return leads() ? term_ : 0;
  }

  std::optional<std::string> fence() const override {
    const std::lock_guard lock(mutex_);
    return leads() ? node_ : std::nullopt;
  }

  std::optional<std::string> problem() const override {
    const std::lock_guard lock(mutex_);
    return problem_;
  }

 private:
  // This checks the clock, because a process that was paused may not have heard yet that its
  // session has expired.
  bool leads() const { return node_ && Clock::now() < lease_end_; }

  void on_event(bool connected) {
    const std::lock_guard lock(mutex_);
    if (!connected) {
      lease_end_ = {};
      ++disconnects_;
    }
    has_event_ = true;
    event_.notify_all();
  }

  void run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (check() && wake_) wake_();
      std::unique_lock lock(mutex_);
      event_.wait_for(lock, stop, check_interval, [this] { return has_event_; });
    }
  }

  // Returns true if the term, the leadership or the problem has changed.
  bool check() {
    std::unique_lock lock(mutex_);
    has_event_ = false;
    const uint64_t disconnects_before = disconnects_;
    lock.unlock();
    const Instant start = Clock::now();
    const auto result = candidacy_.check();
    lock.lock();

    const bool is_current = result && disconnects_ == disconnects_before;
    const std::optional<std::string> node = is_current ? *result : std::nullopt;
    // The first check only starts connecting, so its failure is not reported.
    const bool is_first_check = std::exchange(first_check_, false);
    std::optional<std::string> problem;
    if (!result && !is_first_check) problem = result.error().message;
    const bool new_term = node && (node != node_ || !leads());
    const bool changed = new_term || node != node_ || problem != problem_;
    if (new_term) ++term_;
    if (node) lease_end_ = start + candidacy_.lease_duration();
    node_ = node;
    problem_ = problem;
    return changed;
  }

  WakeCallback wake_;
  mutable std::mutex mutex_;
  std::condition_variable_any event_;
  bool has_event_ = false;
  bool first_check_ = true;
  uint64_t disconnects_ = 0;
  uint64_t term_ = 0;
  std::optional<std::string> node_;  // ours, while it is first in the queue
  Instant lease_end_{};
  std::optional<std::string> problem_;
  Candidacy candidacy_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace
}  // namespace election

std::unique_ptr<ZooKeeperElection> elect(const ConnectOptions& options, const std::string& owner,
                                         WakeCallback wake) {
  return std::make_unique<election::QueueElection>(options, owner, std::move(wake));
}

}  // namespace topickeeper::zk
