#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace topickeeper {

// The sd_notify protocol. Does nothing outside a unit of Type=notify.
class Systemd {
 public:
  // Removes systemd's variables from the environment, so that git does not inherit them.
  Systemd();

  void notify(std::string_view assignments) const;

  // Limits its own rate, so it can be called on every step.
  void ping_watchdog();

 private:
  std::string socket_path_;
  std::chrono::microseconds watchdog_{};
  std::chrono::steady_clock::time_point next_ping_;
};

}  // namespace topickeeper
