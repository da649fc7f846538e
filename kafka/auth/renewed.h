#pragma once

#include <algorithm>
#include <functional>
#include <mutex>

#include "base/clock.h"
#include "base/result.h"

namespace topickeeper::kafka::auth {

template <typename T>
struct Expiring {
  T value{};
  Duration lifetime{};
};

// A credential that is fetched when it is first needed, and again after 80% of its lifetime. If
// that fails, the old one is used until it expires. Thread-safe.
template <typename T>
class Renewed {
 public:
  Result<T> get(Instant deadline, const std::function<Result<Expiring<T>>()>& fetch) {
    const std::unique_lock lock(mutex_, deadline);
    if (!lock) return fail(ErrorCode::timed_out, "timed out waiting for the credentials");
    const Instant requested_at = Clock::now();
    if (requested_at < renew_at_) return value_;
    auto fetched = fetch();
    if (!fetched) return Clock::now() < expires_at_ ? Result<T>(value_) : fail(fetched.error());
    const Duration lifetime = std::clamp<Duration>(fetched->lifetime, {}, std::chrono::hours(24));
    renew_at_ = requested_at + lifetime * 4 / 5;
    expires_at_ = requested_at + lifetime;
    return value_ = std::move(fetched->value);
  }

 private:
  std::timed_mutex mutex_;
  T value_{};
  Instant renew_at_ = Instant::min();
  Instant expires_at_ = Instant::min();
};

}  // namespace topickeeper::kafka::auth
