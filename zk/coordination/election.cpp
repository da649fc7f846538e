#include <condition_variable>
#include <mutex>
#include <thread>

#include "zk/coordination/candidacy.h"
#include "zk/coordination/coordination.h"

namespace topickeeper::zk {
namespace electing {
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
  // By the clock, since a process that has just thawed has not yet heard that its session is over.
  bool leads() const { return node_ && Clock::now() < sure_until_; }

  void on_event(bool connected) {
    const std::lock_guard lock(mutex_);
    if (!connected) {
      sure_until_ = {};
      ++disconnects_;
    }
    has_news_ = true;
    news_.notify_all();
  }

  void run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (check() && wake_) wake_();
      std::unique_lock lock(mutex_);
      news_.wait_for(lock, stop, check_interval, [this] { return has_news_; });
    }
  }

  // True if the standing has changed.
  bool check() {
    std::unique_lock lock(mutex_);
    has_news_ = false;
    const uint64_t disconnects_before = disconnects_;
    lock.unlock();
    const Instant start = Clock::now();
    const auto standing = candidacy_.check();
    lock.lock();

    const bool sure = standing && disconnects_ == disconnects_before;
    const std::optional<std::string> node = sure ? *standing : std::nullopt;
    // The first check only begins to connect.
    const bool excused = std::exchange(first_check_, false);
    std::optional<std::string> problem;
    if (!standing && !excused) problem = standing.error().message;
    const bool new_term = node && (node != node_ || !leads());
    const bool changed = new_term || node != node_ || problem != problem_;
    if (new_term) ++term_;
    if (node) sure_until_ = start + candidacy_.guarantee();
    node_ = node;
    problem_ = problem;
    return changed;
  }

  WakeCallback wake_;
  mutable std::mutex mutex_;
  std::condition_variable_any news_;
  bool has_news_ = false;
  bool first_check_ = true;
  uint64_t disconnects_ = 0;
  uint64_t term_ = 0;
  std::optional<std::string> node_;  // ours, while it is first in the queue
  Instant sure_until_{};
  std::optional<std::string> problem_;
  Candidacy candidacy_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace
}  // namespace electing

std::unique_ptr<ZooKeeperElection> elect(const ConnectOptions& options, const std::string& owner,
                                         WakeCallback wake) {
  return std::make_unique<electing::QueueElection>(options, owner, std::move(wake));
}

}  // namespace topickeeper::zk
