#pragma once

#include <span>
#include <string>

#include "report/status.h"
#include "report/status_words.h"

namespace topickeeper {

// A whole HTML page, with no script and no outside asset. Long lists are cut short.
std::string status_page(const DaemonStatus& status, std::span<const RecentChange> changes);

}  // namespace topickeeper
