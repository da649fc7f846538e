#include "spec/source/commit_tree.h"

#include <filesystem>

#include "base/text.h"
#include "base/units.h"
#include "spec/limits.h"

namespace topickeeper {

bool CommitTree::is_link(const std::string& path) const {
  const std::filesystem::path whole = path;
  const GitTree::Resolved folder = commit_.resolve(whole.parent_path().native());
  return folder.entry && commit_.find(folder.path / whole.filename()) != nullptr;
}

FileTree::Entry CommitTree::look_up(const std::string& path) const {
  using End = GitTree::Resolved::End;
  const auto [end, target, entry] = commit_.resolve(path);
  if (end == End::loop) return {Kind::link_loop, path, "its links form a loop"};
  if (!entry && is_link(path))
    return {Kind::broken_link, path, "a link must lead to a file or folder in the repository"};
  if (end == End::outside) return {Kind::missing, path, "it is outside the repository"};
  if (!entry) return {Kind::missing, path, "the commit has no such file or folder"};
  if (entry->kind == GitTree::Kind::submodule)
    return {Kind::missing, target, "submodules are not fetched"};
  if (entry->kind == GitTree::Kind::folder) return {Kind::folder, target};
  if (entry->size <= spec::max_file_bytes)
    return {.kind = Kind::file, .identity = target, .size = entry->size};
  return {Kind::file, target, "it is larger than the limit of " + exact_size(spec::max_file_bytes)};
}

Result<std::vector<std::string>> CommitTree::list(const std::string& folder) const {
  const Entry entry = look_up(folder);
  if (entry.kind != Kind::folder) return fail("cannot read {}: it is not a folder", folder);
  const std::filesystem::path shown = folder == "." ? "" : folder;
  std::vector<std::string> paths = commit_.children(entry.identity);
  for (std::string& path : paths) path = shown / path.substr(path.rfind('/') + 1);
  return paths;
}

Result<std::vector<SourceFile>> CommitTree::read(std::span<const std::string> paths) const {
  std::vector<const GitTree::Entry*> entries;
  for (const std::string& path : paths) {
    const Entry entry = look_up(path);
    if (entry.problem) return fail("cannot read {}: {}", path, *entry.problem);
    if (entry.kind != Kind::file) return fail("cannot read {}: it is a folder", path);
    entries.push_back(commit_.find(entry.identity));
  }
  auto texts = commit_.contents(entries);
  if (!texts) return fail(texts.error());
  std::vector<SourceFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths)
    files.push_back({path_within_tree(path).value_or(path), std::move((*texts)[files.size()])});
  return files;
}

std::optional<std::string> CommitTree::why_incomplete(const std::string& path) const {
  const GitTree::Resolved found = commit_.resolve(path);
  if (!found.entry || found.entry->kind != GitTree::Kind::submodule) return std::nullopt;
  return fmt::format("the submodule {} is not fetched", printable(found.path));
}

std::vector<std::string> CommitTree::folders_above(const std::string& path) const {
  std::vector<std::string> folders;
  for (std::filesystem::path at = path_within_tree(path).value_or(""); !at.empty();) {
    at = at.parent_path();
    folders.push_back(at);
  }
  return folders;
}

}  // namespace topickeeper
