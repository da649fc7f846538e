#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper {

// The bytes of a file, or of standard input for "-". Stops as soon as `limit` is passed.
// Errors name the path.
Result<std::string> read_file(const std::string& path, size_t limit);

// Replaces the file in one step, so that a crash leaves the old content or the new.
Result<void> write_file(const std::string& path, std::string_view content);

}  // namespace topickeeper
