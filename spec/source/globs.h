#pragma once

#include <string>
#include <vector>

#include "spec/source/file_tree.h"

// Globs of paths. `*` and `?` stay within one name, and `**` stands for any number of folders.
namespace topickeeper::spec {

bool is_glob(const std::string& path);

// The folder that holds everything that the glob can match. A plain path is returned as it is.
std::string glob_root(const std::string& glob);

// Goes by the names alone.
bool matches_path_glob(const std::string& glob, const std::string& path);

// Sorted. A wildcard matches no hidden name, and `**` enters a linked folder only once.
Result<std::vector<std::string>> expand_glob(const FileTree& tree, const std::string& glob);

}  // namespace topickeeper::spec
