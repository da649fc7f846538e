#include "spec/source/disk_tree.h"

#include <cerrno>
#include <set>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/lookup.h"
#include "base/os/files.h"
#include "base/units.h"
#include "spec/limits.h"

namespace topickeeper::spec {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view data_link = "..data";

// Absolute and without links. Unlike weakly_canonical, it also follows a link that is broken.
fs::path real_path(const fs::path& path) {
  constexpr int max_links = 40;
  std::error_code failure;
  fs::path real = fs::absolute(path, failure);
  for (int links = 0; links < max_links; ++links) {
    const fs::path canonical = fs::weakly_canonical(real, failure);
    if (failure) break;
    real.clear();
    for (const fs::path& name : canonical) {
      if (name.empty()) continue;
      const fs::path target = fs::read_symlink(real / name, failure);
      real /= failure ? name : target;
    }
    if (real == canonical) break;
  }
  return real;
}

// The nearest folder at or above `real` that has a `.git`. Empty if there is none.
fs::path repository_root(fs::path real) {
  std::error_code ignored;
  for (; real.has_relative_path(); real = real.parent_path()) {
    if (fs::exists(real / ".git", ignored)) return real;
  }
  return {};
}

bool link_leaves_repository(const fs::path& link) {
  std::error_code ignored;
  const fs::path root = repository_root(real_path(fs::absolute(link, ignored).parent_path()));
  if (root.empty()) return false;
  return fs::read_symlink(link, ignored).is_absolute() ||
         !(real_path(link) / "").native().starts_with((root / "").native());
}

FileTree::Kind kind_of_broken_link(int cause) {
  if (cause == EACCES) return FileTree::Kind::forbidden;
  return cause == ELOOP ? FileTree::Kind::link_loop : FileTree::Kind::broken_link;
}

// The reason for the first missing part at, above or below `path`. Hidden parts below it are
// ignored.
std::optional<std::string> first_reason(const MissingParts& parts, const fs::path& path) {
  if (parts.empty()) return std::nullopt;
  for (fs::path above = path; above.has_relative_path(); above = above.parent_path()) {
    if (const std::string* reason = find_in(parts, above.native())) return *reason;
  }
  const std::string prefix = path / "";
  for (auto next = parts.lower_bound(prefix);
       next != parts.end() && next->first.starts_with(prefix); ++next) {
    if (next->first.find("/.", prefix.size() - 1) == std::string::npos) return next->second;
  }
  return std::nullopt;
}

}  // namespace
}  // namespace topickeeper::spec

namespace topickeeper {

const DiskTree::Folder& DiskTree::folder_at(const std::filesystem::path& path) const {
  if (const Folder* known = find_in(folders_, path.native())) return *known;
  Folder folder{locate(path)};
  std::error_code failure;
  const auto target = std::filesystem::read_symlink(folder.location / spec::data_link, failure);
  if (!failure) folder.data = folder.location / target;
  return folders_[path] = std::move(folder);
}

std::filesystem::path DiskTree::locate(const std::filesystem::path& path) const {
  if (!path.has_relative_path()) return path;
  const Folder& folder = folder_at(path.parent_path());
  const std::filesystem::path name = path.filename();
  std::error_code ignored;
  const bool in_data = !folder.data.empty() && !name.empty() && name != "." && name != ".." &&
                       std::filesystem::exists(folder.data / name, ignored);
  return (in_data ? folder.data : folder.location) / name;
}

FileTree::Entry DiskTree::look_up(const std::string& path) const {
  if (path == "-") return {Kind::special, path};
  const std::filesystem::path location = locate(path);
  const auto cause = [] { return std::generic_category().message(errno); };
  struct stat info {};
  if (::lstat(location.c_str(), &info) != 0) return {Kind::missing, path, cause()};
  const bool is_link = S_ISLNK(info.st_mode);
  if (is_link && ::stat(location.c_str(), &info) != 0)
    return {spec::kind_of_broken_link(errno), path, cause()};

  Entry entry{Kind::special, fmt::format("{}:{}", info.st_dev, info.st_ino)};
  entry.leaves_repository = is_link && spec::link_leaves_repository(location);
  if (S_ISDIR(info.st_mode)) entry.kind = Kind::folder;
  if (!S_ISREG(info.st_mode)) return entry;
  entry.kind = Kind::file;
  entry.size = static_cast<size_t>(info.st_size);
  if (entry.size > spec::max_file_bytes)
    entry.problem = "it is larger than the limit of " + exact_size(spec::max_file_bytes);
  if (::faccessat(AT_FDCWD, location.c_str(), R_OK, AT_EACCESS) != 0 && errno == EACCES)
    entry.problem = cause();
  return entry;
}

Result<std::vector<std::string>> DiskTree::list(const std::string& folder) const {
  namespace fs = std::filesystem;
  const Folder& found = folder_at((fs::path(folder) / "name").parent_path());
  const auto is_data_link = [&](const fs::path& path) {
    std::error_code ignored;
    return !found.data.empty() &&
           fs::read_symlink(path, ignored).native().starts_with(spec::data_link);
  };
  std::set<std::string> paths;
  for (const fs::path& location : {found.location, found.data}) {
    if (location.empty()) continue;
    std::error_code failure;
    for (fs::directory_iterator next(location, failure), end; !failure && next != end;
         next.increment(failure)) {
      if (!is_data_link(next->path())) paths.insert(folder / next->path().filename());
    }
    if (failure) return fail("cannot read {}: {}", folder, failure.message());
  }
  return std::vector(paths.begin(), paths.end());
}

Result<std::vector<SourceFile>> DiskTree::read(std::span<const std::string> paths) const {
  std::vector<SourceFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) {
    auto text = read_file(locate(path), spec::max_file_bytes);
    if (!text) return fail(text.error());
    files.push_back({path == "-" ? "<stdin>" : path, std::move(*text)});
  }
  return files;
}

const spec::MissingParts& DiskTree::missing_parts(const std::filesystem::path& root,
                                                  Lookup lookup) const {
  const auto [known, is_new] = missing_parts_.try_emplace({root, lookup});
  if (is_new) {
    known->second = lookup == Lookup::git_index ? spec::find_missing_parts_in_index(root)
                                                : spec::find_missing_parts(root);
  }
  return known->second;
}

std::optional<std::string> DiskTree::why_incomplete(const std::string& path) const {
  const std::filesystem::path real = spec::real_path(path);
  // An archive has no `.git`, so any folder above may be the root.
  for (std::filesystem::path root = real;; root = root.parent_path()) {
    if (auto reason = spec::first_reason(missing_parts(root, Lookup::git_files), real))
      return reason;
    if (!root.has_relative_path()) break;
  }
  // Git keeps no empty folders, so this may be a submodule that only the index knows.
  std::filesystem::path existing = real;
  std::error_code ignored;
  while (existing.has_relative_path() && !std::filesystem::exists(existing, ignored))
    existing = existing.parent_path();
  const auto [is_empty, is_new] = is_empty_.try_emplace(existing);
  if (is_new) is_empty->second = spec::is_empty_folder(existing);
  if (!is_empty->second) return std::nullopt;
  const std::filesystem::path root = spec::repository_root(existing.parent_path());
  if (root.empty()) return std::nullopt;
  return spec::first_reason(missing_parts(root, Lookup::git_index), real);
}

std::vector<std::string> DiskTree::folders_above(const std::string& path) const {
  namespace fs = std::filesystem;
  std::error_code ignored;
  fs::path at = fs::absolute(path, ignored).lexically_normal();
  if (!at.has_filename()) at = at.parent_path();
  fs::path root = spec::repository_root(at);
  if (root.empty()) root = at.parent_path();
  const fs::path current = fs::path(path).is_absolute() ? "" : fs::current_path(ignored);
  std::vector<std::string> folders;
  while (at != root) {
    at = at.parent_path();
    folders.push_back(at == current ? "" : at.lexically_proximate(current));
  }
  return folders;
}

}  // namespace topickeeper
