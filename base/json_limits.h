#pragma once

#include <string_view>

#include "base/result.h"

namespace topickeeper {

// Call this before parsing JSON that another program wrote. A parsed value takes up to 40 times the
// room of its text, and copying it recurses. It does not check the syntax.
Result<void> check_json_limits(std::string_view text);

}  // namespace topickeeper
