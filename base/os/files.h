#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper {

// The bytes of a file, or of standard input for "-". Stops as soon as `limit` is passed.
// Errors name the path.
Result<std::string> read_file(const std::string& path, size_t limit);

// A password, token or secret URL, without the spaces around it. Fails if that leaves nothing.
Result<std::string> read_secret_file(const std::string& path);

// Replaces the file in one step, so that a crash leaves the old content or the new.
Result<void> write_file(const std::string& path, std::string_view content);

// Absolute, normalised and ending in a slash, so that it is a prefix of exactly what lies in it.
std::string as_whole_folder(const std::string& path);

// Whether `path` is `folder` or lies in it, going by their names alone.
bool is_within(const std::string& path, const std::string& folder);

}  // namespace topickeeper
