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

// One line an event on standard error, as text or JSON. Nothing in a message can start a line.
class Log {
 public:
  enum class Level { info, warning, error };
  using Fields = std::vector<std::pair<std::string_view, std::string>>;

  explicit Log(bool json);

  void write(Level level, std::string_view event, std::string_view message,
             const Fields& fields = {}, const std::vector<ConfigChange>& values = {});

  void audit(const AppliedChange& change);

 private:
  bool json_;
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace topickeeper
