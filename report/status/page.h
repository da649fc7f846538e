#pragma once

#include <span>
#include <string>

#include "report/status/status.h"
#include "report/status/text.h"

namespace topickeeper {

// A whole HTML page, with no script and no external asset. Long lists are truncated.
std::string status_page(const DaemonStatus& status, std::span<const RecentChange> changes);

}  // namespace topickeeper
