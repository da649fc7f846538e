#pragma once

#include "cli/planning.h"
#include "reconciler/executor/executor.h"

namespace topickeeper {

struct ExecutionFlags {
  bool no_wait = false;
  std::string max_moves;
  std::string max_moves_per_broker;

  void declare(Flags& flags);
  Result<ExecutorOptions> options(Duration timeout) const;
};

// Shows the plan, asks for approval if `asks`, and executes.
Result<Exit> approve_and_execute(Session planned, const ExecutionFlags& flags, bool asks);

// Carries out the plan with a progress meter, and prints what became of it.
// If all went well, `success` stands in for the usual text.
Result<Exit> execute(Session planned, const ExecutionFlags& flags,
                     std::optional<std::string> success = {});

}  // namespace topickeeper
