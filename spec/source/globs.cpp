#include "spec/source/globs.h"

#include <filesystem>
#include <set>
#include <utility>
#include <vector>

#include "base/text.h"
#include "spec/source/file_names.h"

namespace topickeeper::spec {
namespace {

constexpr std::string_view any_folders = "**";

std::vector<std::string> path_names(const std::filesystem::path& path) {
  std::vector<std::string> names;
  for (const std::filesystem::path& name : path.lexically_normal()) {
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

Result<void> add_children(const FileTree& tree, const std::string& folder,
                          std::string_view name_glob, std::vector<std::string>& paths) {
  const std::string listed = folder.empty() ? "." : folder;
  if (tree.look_up(listed).kind != FileTree::Kind::folder) return {};
  return tree.list(listed).map([&](const std::vector<std::string>& children) {
    for (const std::filesystem::path child : children) {
      if (!is_hidden(child.native()) && matches_glob(name_glob, child.filename().native()))
        paths.push_back(std::filesystem::path(folder) / child.filename());
    }
  });
}

// The folders themselves, and everything below them.
Result<std::vector<std::string>> with_descendants(const FileTree& tree,
                                                  std::vector<std::string> paths) {
  std::set<std::string> visited;
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::string path = paths[i];
    if (!visited.insert(tree.look_up(path.empty() ? "." : path).identity).second) continue;
    if (auto added = add_children(tree, path, "*", paths); !added) return fail(added.error());
  }
  return paths;
}

}  // namespace

bool is_glob(const std::string& path) { return path.find_first_of("*?") != std::string::npos; }

std::string glob_root(const std::string& glob) {
  if (!is_glob(glob)) return glob;
  const std::string root =
      std::filesystem::path(glob.substr(0, glob.find_first_of("*?"))).parent_path();
  return root.empty() ? "." : root;
}

bool matches_path_glob(const std::string& glob, const std::string& path) {
  const auto whole = [](const std::string& name) {
    std::error_code ignored;
    return path_names(std::filesystem::absolute(name, ignored));
  };
  const std::vector<std::string> names = whole(path);
  std::set<size_t> matched = {0};  // how many of the names the glob so far can match
  for (const std::string& part : whole(glob)) {
    for (const size_t count : std::exchange(matched, {})) {
      if (part == any_folders) {
        for (size_t more = count; more <= names.size(); ++more) matched.insert(more);
      } else if (count < names.size() && matches_glob(part, names[count])) {
        matched.insert(count + 1);
      }
    }
  }
  return matched.contains(names.size());
}

Result<GlobExpansion> expand_glob(const FileTree& tree, const std::string& glob) {
  GlobExpansion found;
  std::vector<std::string> paths = {""};
  for (const std::string& name : path_names(glob)) {
    found.tried.insert(paths.begin(), paths.end());
    if (name == any_folders) {
      auto all = with_descendants(tree, std::move(paths));
      if (!all) return fail(all.error());
      paths = std::move(*all);
      continue;
    }
    for (const std::filesystem::path folder : std::exchange(paths, {})) {
      if (!is_glob(name)) {
        if (tree.look_up(folder / name).kind != FileTree::Kind::missing ||
            tree.why_incomplete(folder / name))
          paths.push_back(folder / name);
      } else if (auto added = add_children(tree, folder, name, paths); !added) {
        return fail(added.error());
      }
    }
  }
  found.matches.insert(paths.begin(), paths.end());
  found.matches.erase("");
  found.tried.erase("");
  return found;
}

}  // namespace topickeeper::spec
