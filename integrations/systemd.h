#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace topickeeper {

// The sd_notify protocol. Does nothing outside a unit of Type=notify.
class Systemd {
 public:
  // Takes its variables out of the environment, so that git does not inherit them.
  Systemd();

  void notify(std::string_view assignments) const;

  // May be called as often as wished.
  void feed_watchdog();

 private:
  std::string socket_path_;
  std::chrono::microseconds watchdog_{};
  std::chrono::steady_clock::time_point next_feed_;
};

}  // namespace topickeeper
