#pragma once

#include <filesystem>
#include <map>
#include <string>

// Finds the parts of a repository that a checkout or an archive lacks. `root` is an absolute path
// without links.
namespace topickeeper::spec {

// Maps the absolute path of each part that may hold manifests to the reason why it is not on disk.
using MissingParts = std::map<std::string, std::string>;

// Finds the missing submodules in .gitmodules, and the files that a sparse checkout hides. The
// latter needs the git program. Without it, a whole sparse checkout counts as missing.
MissingParts find_missing_parts(const std::filesystem::path& root);

// Finds what git's index has and the disk lacks, including submodules that are not in .gitmodules.
// Empty if git fails.
MissingParts find_missing_parts_in_index(const std::filesystem::path& root);

// True also if it does not exist, or has only the `.git` that an interrupted checkout leaves.
bool is_empty_folder(const std::filesystem::path& folder);

}  // namespace topickeeper::spec
