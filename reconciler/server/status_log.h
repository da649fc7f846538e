#pragma once

#include "reconciler/server/log.h"
#include "report/status/status.h"

namespace topickeeper {

// Logs what `now` says that `before` did not, so that a lasting problem is logged once.
void log_status_changes(Log& log, const DaemonStatus& before, const DaemonStatus& now);

}  // namespace topickeeper
