#pragma once

#include "cli/planning.h"
#include "reconciler/executor.h"

namespace topickeeper {

struct ExecutionFlags {
  bool no_wait = false;
  std::string max_moves;
  std::string max_moves_per_broker;

  void declare(Flags& flags);
  Result<ExecutorOptions> options(Duration timeout) const;
};

// Carries out the plan with a progress meter, and prints what became of it.
Result<Exit> execute(Planned planned, const ExecutionFlags& flags);

}  // namespace topickeeper
