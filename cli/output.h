#pragma once

#include <string>

#include "base/diagnostic.h"
#include "cli/command.h"
#include "planner/plan.h"

namespace topickeeper {

enum class Format { text, json };

struct OutputFlags {
  std::string name = "text";

  void declare(Flags& flags);
  Result<Format> format() const;
};

void print_plan(const Plan& plan, Format format);

// Prints what is wrong with the manifests, and fails if there are errors.
Result<void> report_diagnostics(const Diagnostics& diagnostics, Format format);

}  // namespace topickeeper
