#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace topickeeper {

// The sd_notify protocol. Does nothing outside a unit of Type=notify.
class Systemd {
 public:
  Systemd();

  void notify(std::string_view assignments) const;

  // Limits its own rate, so it can be called often, but only from one thread.
  void ping_watchdog();

 private:
  std::string socket_path_;
  std::chrono::microseconds watchdog_{};
  std::chrono::steady_clock::time_point next_ping_;
};

}  // namespace topickeeper
