#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/environment.h"
#include "cli/connection.h"
#include "report/printer.h"
#include "report/progress.h"

namespace topickeeper {

// How a command reaches the user and the cluster. main.cpp fills it in for a real process, and
// the unit tests for a cluster in memory.
struct Context {
  Printer printer;
  Environment environment{};
  // The next line of standard input, or nothing at its end.
  std::function<Result<std::optional<std::string>>()> read_line{};
  bool can_prompt = false;  // standard input is a terminal
  ProgressMeter::Mode progress_mode = ProgressMeter::Mode::lines;
  std::function<Result<ClusterConnection>(const ConnectRequest&, const Environment&)> connect{};
  std::function<void()> catch_interrupts{};
  std::function<bool()> interrupted{};
};

}  // namespace topickeeper
