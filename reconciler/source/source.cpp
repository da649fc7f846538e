#include "reconciler/source/source.h"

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
constexpr Duration debounce_time = std::chrono::milliseconds(100);
constexpr Duration max_debounce_time = std::chrono::seconds(3);

class SourceThread final : public RevisionSource {
 public:
  SourceThread(std::unique_ptr<RevisionReader> reader, Duration interval, WakeCallback wake)
      : reader_(std::move(reader)), interval_(interval), wake_(std::move(wake)) {}

  SourceState current() const override {
    const std::lock_guard lock(mutex_);
    return state_;
  }

  void check_soon() override { check_requested_.notify(); }

 private:
  void follow(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { stopped_.notify(); });
    Duration retry = first_retry;
    while (!stop.stop_requested()) {
      check_requested_.reset();
      const RevisionResult result = reader_->read_latest(stop);
      if (stop.stop_requested()) return;
      publish(result);
      wait_for_change(result ? interval_ : std::min(retry, interval_),
                      check_requested_.descriptor());
      retry = result ? first_retry : std::min(2 * retry, interval_);
      const Instant limit = Clock::now() + max_debounce_time;
      while (wait_for_change(debounce_time, -1) && Clock::now() < limit) {
      }
    }
  }

  // Returns false if the time passed, the source was stopped, or `interruption` became readable.
  bool wait_for_change(Duration longest, int interruption) {
    const Instant deadline = Clock::now() + longest;
    for (Instant now = Clock::now(); now < deadline; now = Clock::now()) {
      std::array<pollfd, 3> watched = {{{reader_->descriptor(), POLLIN, 0},
                                        {stopped_.descriptor(), POLLIN, 0},
                                        {interruption, POLLIN, 0}}};
      const auto left =
          std::min<Duration>(std::chrono::ceil<Duration>(deadline - now), std::chrono::hours(1));
      ::poll(watched.data(), watched.size(), static_cast<int>(left.count()));
      if (watched[1].revents || watched[2].revents) return false;
      if (watched[0].revents && reader_->drain_events()) return true;
    }
    return false;
  }

  void publish(const RevisionResult& result) {
    const SourceState before = current();
    SourceState after{.last_good = before.last_good, .rejected_commit = reader_->rejected_commit()};
    if (!result) after.problem = printable(result.error().message);
    if (result && (!before.last_good || before.last_good->id != (*result)->id))
      after.last_good = *result;
    if (after.last_good == before.last_good && after.problem == before.problem) return;
    {
      const std::lock_guard lock(mutex_);
      state_ = std::move(after);
    }
    if (wake_) wake_();
  }

  std::unique_ptr<RevisionReader> reader_;
  Duration interval_;
  WakeCallback wake_;
  WakeSignal check_requested_;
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
  auto reader = options.git_url.empty() ? source::folder_reader(std::move(options))
                                        : source::git_reader(std::move(options));
  if (!reader) return fail(reader.error());
  return std::make_unique<source::SourceThread>(std::move(*reader), interval, std::move(wake));
}

}  // namespace topickeeper
