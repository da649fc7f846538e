#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/status/status.h"

namespace spdlog {
class logger;
}

namespace topickeeper {

// Writes one line to standard error for each event. Text is escaped, so that it cannot forge a
// line.
class Log {
 public:
  enum class Format { text, json };
  enum class Level { info, warning, error };
  using Fields = std::vector<std::pair<std::string_view, std::string>>;

  explicit Log(Format format);

  void write(Level level, std::string_view event, std::string_view message,
             const Fields& fields = {}, const std::vector<ConfigChange>& values = {});

  void audit(const AppliedChange& change);

 private:
  Format format_;
  std::shared_ptr<spdlog::logger> logger_;
};

// Logs only what is new in `now`, so that a problem that persists is logged once.
void log_status_changes(Log& log, const DaemonStatus& before, const DaemonStatus& now);

}  // namespace topickeeper
