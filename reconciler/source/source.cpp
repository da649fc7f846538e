#include "reconciler/source/source.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <thread>

#include <poll.h>

#include "base/os/wake_signal.h"
#include "base/text.h"
#include "reconciler/source/revision_reader.h"

namespace topickeeper::source {
namespace {

constexpr Duration first_retry = std::chrono::seconds(1);
// An editor or a checkout changes files in several steps, which should be read as one.
constexpr Duration settle_time = std::chrono::milliseconds(100);
constexpr Duration longest_settling = std::chrono::seconds(3);

class Follower final : public RevisionSource {
 public:
  Follower(std::unique_ptr<RevisionReader> origin, Duration interval, WakeCallback wake)
      : origin_(std::move(origin)), interval_(interval), wake_(std::move(wake)) {}

  SourceState current() const override {
    const std::lock_guard lock(mutex_);
    return state_;
  }

  void check_soon() override { poked_.notify(); }

 private:
  void follow(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { stopped_.notify(); });
    Duration retry = first_retry;
    while (!stop.stop_requested()) {
      poked_.reset();
      const RevisionResult reading = origin_->look(stop);
      if (stop.stop_requested()) return;
      publish(reading);
      wait_for_news(reading ? interval_ : std::min(retry, interval_), poked_.descriptor());
      retry = reading ? first_retry : std::min(2 * retry, interval_);
      const Instant limit = Clock::now() + longest_settling;
      while (wait_for_news(settle_time, -1) && Clock::now() < limit) {
      }
    }
  }

  // False if the time passed, the source was stopped, or `interruption` became readable.
  bool wait_for_news(Duration longest, int interruption) {
    const Instant deadline = Clock::now() + longest;
    for (Instant now = Clock::now(); now < deadline; now = Clock::now()) {
      std::array<pollfd, 3> watched = {{{origin_->descriptor(), POLLIN, 0},
                                        {stopped_.descriptor(), POLLIN, 0},
                                        {interruption, POLLIN, 0}}};
      const auto left =
          std::min<Duration>(std::chrono::ceil<Duration>(deadline - now), std::chrono::hours(1));
      ::poll(watched.data(), watched.size(), static_cast<int>(left.count()));
      if (watched[1].revents || watched[2].revents) return false;
      if (watched[0].revents && origin_->take_news()) return true;
    }
    return false;
  }

  void publish(const RevisionResult& reading) {
    const SourceState before = current();
    SourceState after{before.good, reading ? "" : printable(reading.error().message)};
    if (reading && (!before.good || before.good->id != (*reading)->id)) after.good = *reading;
    if (after.good == before.good && after.problem == before.problem) return;
    {
      const std::lock_guard lock(mutex_);
      state_ = std::move(after);
    }
    if (wake_) wake_();
  }

  std::unique_ptr<RevisionReader> origin_;
  Duration interval_;
  WakeCallback wake_;
  WakeSignal poked_;
  WakeSignal stopped_;
  mutable std::mutex mutex_;
  SourceState state_;
  std::jthread thread_{[this](const std::stop_token& stop) { follow(stop); }};
};

}  // namespace
}  // namespace topickeeper::source

namespace topickeeper {

Result<std::unique_ptr<RevisionSource>> follow_source(SourceOptions options, WakeCallback wake) {
  const Duration interval = options.interval;
  if (interval <= Duration::zero()) return fail("the interval must be more than 0");
  auto origin = options.git_url.empty() ? source::folder_reader(std::move(options))
                                        : source::git_reader(std::move(options));
  if (!origin) return fail(origin.error());
  return std::make_unique<source::Follower>(std::move(*origin), interval, std::move(wake));
}

}  // namespace topickeeper
