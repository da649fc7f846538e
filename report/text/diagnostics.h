#pragma once

#include <string>

#include "base/diagnostic.h"
#include "base/result.h"
#include "planner/plan.h"
#include "report/text/style.h"

namespace topickeeper {

// These follow a compiler's layout: the location, the message, the line with a caret, and a hint.
std::string diagnostics_text(const Diagnostics& diagnostics, Style style);
std::string refusal_text(const Refusal& refusal, Style style);
std::string error_text(const Error& error, Style style);

}  // namespace topickeeper
