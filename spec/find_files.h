#pragma once

#include <span>
#include <string>
#include <vector>

#include "spec/findings.h"

namespace topickeeper::spec {

// The manifest files that `paths` name or hold: sorted, each once, and no settings file.
// Whatever cannot be searched is an error, since its topics would otherwise look undeclared.
std::vector<std::string> find_manifest_files(std::span<const std::string> paths,
                                             const std::string& settings_path, Findings& findings);

}  // namespace topickeeper::spec
