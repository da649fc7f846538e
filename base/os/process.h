#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"

namespace topickeeper {

// Changes to this process's environment. A name without a value is removed.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

struct ProcessRequest {
  std::vector<std::string> arguments{};  // the first is the program, looked for in PATH
  std::string input{};
  EnvironmentChanges environment{};
  size_t output_limit = size_t{64} << 20;
  Duration timeout = std::chrono::seconds(30);
  std::stop_token stop{};
};

struct ProcessResult {
  int status = 0;  // the exit code, or 128 plus the signal
  std::string output{};
  std::string errors{};  // the first 64 KiB of standard error
};

// Runs a program with no shell and no terminal. A timeout, a stop or too much output is an error,
// and kills the program with its process group, as does the death of this process. Errors name the
// program but no argument.
Result<ProcessResult> run_process(const ProcessRequest& request);

}  // namespace topickeeper
