#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spec/findings.h"

namespace topickeeper::spec {

// How a folder's entries are told apart, by the last part of their path.
bool is_hidden(std::string_view path);
bool has_manifest_extension(std::string_view path);
bool has_settings_name(std::string_view path);

// The manifest files that `paths` name or hold: sorted, each once, and no settings file.
// Whatever cannot be searched is an error, since its topics would otherwise look undeclared.
std::vector<std::string> find_manifest_files(std::span<const std::string> paths,
                                             const std::string& settings_path, Findings& findings);

}  // namespace topickeeper::spec
