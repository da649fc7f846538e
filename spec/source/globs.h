#pragma once

#include <set>
#include <span>
#include <string>

#include "spec/source/file_tree.h"

// Globs of paths. `*` and `?` stay within one name, and `**` stands for any number of folders.
namespace topickeeper::spec {

bool is_glob(const std::string& path);

// The folder that holds everything that the glob can match. A plain path is returned as it is.
std::string glob_root(const std::string& glob);

// Goes by the names alone.
bool matches_path_glob(const std::string& glob, const std::string& path);

// Whether the path, or a folder that it lies in, matches one of the globs.
bool is_covered_by_any(std::span<const std::string> globs, const std::string& path);

// Whether some path could be covered by both. Either may be a plain path.
bool path_globs_overlap(const std::string& a, const std::string& b);

struct GlobExpansion {
  std::set<std::string> matches{};
  // What was tried as a folder on the way. One that could not be entered may hide more matches.
  std::set<std::string> tried{};
};

// A wildcard matches no hidden name, and `**` enters a linked folder only once.
Result<GlobExpansion> expand_glob(const FileTree& tree, const std::string& glob);

}  // namespace topickeeper::spec
