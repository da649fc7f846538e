#include "spec/source/globs.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>
#include <vector>

#include "base/text.h"
#include "spec/limits.h"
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

std::vector<std::string> absolute_names(const std::string& path) {
  std::error_code ignored;
  return path_names(std::filesystem::absolute(std::filesystem::path(".") / path, ignored));
}

// Whether some name matches both.
bool name_globs_overlap(std::string_view a, std::string_view b) {
  // Whether the first i characters of `a` and the first j of `b` can match the same text.
  std::vector<bool> row(b.size() + 1);
  row[0] = true;
  for (size_t i = 0;; ++i) {
    const bool a_is_star = i < a.size() && a[i] == '*';
    std::vector<bool> next(b.size() + 1);
    for (size_t j = 0; j <= b.size(); ++j) {
      if (!row[j]) continue;
      const bool has_star = a_is_star || (j < b.size() && b[j] == '*');
      if (has_star) next[j] = true;
      if (j == b.size()) continue;
      if (has_star) row[j + 1] = true;
      if (i < a.size() && (a[i] == b[j] || a[i] == '?' || b[j] == '?')) next[j + 1] = true;
    }
    if (i == a.size()) return row.back();
    row = std::move(next);
  }
}

Result<void> add_children(const FileTree& tree, const std::string& folder,
                          std::string_view name_glob, std::vector<std::string>& paths) {
  // Links to folders multiply the paths with each wildcard.
  if (paths.size() > max_glob_paths)
    return fail("a glob finds more than the limit of {} paths", max_glob_paths);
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
  const std::vector<std::string> names = absolute_names(path);
  std::set<size_t> matched = {0};  // how many of the names the glob so far can match
  for (const std::string& part : absolute_names(glob)) {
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

bool is_covered_by_any(std::span<const std::string> globs, const std::string& path) {
  return std::ranges::any_of(
      globs, [&](const std::string& glob) { return matches_path_glob(glob + "/**", path); });
}

bool path_globs_overlap(const std::string& a, const std::string& b) {
  const std::vector<std::string> first = absolute_names(a);
  const std::vector<std::string> second = absolute_names(b);
  for (size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (first[i] == any_folders || second[i] == any_folders) break;
    if (!name_globs_overlap(first[i], second[i])) return false;
  }
  return true;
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
