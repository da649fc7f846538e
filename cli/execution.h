#pragma once

#include "cli/planning.h"

namespace topickeeper {

struct ExecutionFlags {
  bool no_wait = false;

  void declare(Flags& flags);
};

// Carries out the plan with a progress meter, and prints what became of it.
Result<Exit> execute(Planned planned, const ExecutionFlags& flags);

}  // namespace topickeeper
