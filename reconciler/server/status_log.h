#pragma once

#include "reconciler/server/log.h"
#include "report/status/status.h"

namespace topickeeper {

// Logs only what is new in `now`, so that a problem that persists is logged once.
void log_status_changes(Log& log, const DaemonStatus& before, const DaemonStatus& now);

}  // namespace topickeeper
