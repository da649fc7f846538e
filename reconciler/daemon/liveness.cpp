#include "reconciler/daemon/liveness.h"

#include <utility>

#include <pthread.h>

#include "base/units.h"

namespace topickeeper {
namespace {

std::chrono::nanoseconds cpu_time_on(clockid_t clock) {
  timespec used{};
  ::clock_gettime(clock, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

}  // namespace

void Liveness::begin_step() {
  const std::scoped_lock lock(mutex_);
  ::pthread_getcpuclockid(::pthread_self(), &cpu_clock_.emplace());
  used_before_step_ = cpu_time_on(*cpu_clock_);
  last_used_.reset();
}

std::optional<std::string> Liveness::problem(Instant now) {
  const std::scoped_lock lock(mutex_);
  if (!cpu_clock_) return std::nullopt;
  const std::chrono::nanoseconds used = cpu_time_on(*cpu_clock_);
  if (std::exchange(last_used_, used) != used) last_ran_ = now;
  if (now - last_ran_ > limits_.blocked)
    return "the daemon is stuck: its loop has been blocked for over " +
           exact_duration(limits_.blocked.count());
  if (used - used_before_step_ > limits_.busy)
    return "the daemon is stuck: one pass has used a CPU for over " +
           exact_duration(limits_.busy.count());
  return std::nullopt;
}

}  // namespace topickeeper
