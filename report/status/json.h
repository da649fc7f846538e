#pragma once

#include <span>
#include <string>

#include "report/status/status.h"
#include "report/status/text.h"

namespace topickeeper {

// The body of /status. Fields may be added, but never renamed or removed.
std::string status_json(const DaemonStatus& status, std::span<const RecentChange> changes);

}  // namespace topickeeper
