#pragma once

#include <filesystem>
#include <map>
#include <string>

// What a checkout or an archive of a repository lacks. `root` is an absolute path without links.
namespace topickeeper::spec {

// For each part that may hold manifests, by its absolute path: why it is not on disk.
using MissingParts = std::map<std::string, std::string>;

// The submodules that .gitmodules names, and what a sparse checkout hides. Only the second needs
// the git program; without it, all of such a checkout counts as missing.
MissingParts find_missing_parts(const std::filesystem::path& root);

// What git's index has and the disk lacks, which includes submodules that .gitmodules leaves out.
// Empty if git cannot tell.
MissingParts find_missing_parts_in_index(const std::filesystem::path& root);

// True also if it does not exist, or has only the `.git` that an interrupted checkout leaves.
bool is_empty_folder(const std::filesystem::path& folder);

}  // namespace topickeeper::spec
