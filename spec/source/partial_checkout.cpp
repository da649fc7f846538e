#include "spec/source/partial_checkout.h"

#include "base/os/files.h"
#include "base/os/git.h"
#include "base/text.h"
#include "spec/limits.h"
#include "spec/source/file_names.h"

namespace topickeeper::spec {
namespace {

namespace fs = std::filesystem;

std::string text_of_git_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) ? read_file(path, max_file_bytes).value_or("") : "";
}

// A value in git's config syntax, without its quotes, escapes and comment.
std::string git_config_value(std::string_view written) {
  std::string value;
  bool quoted = false;
  for (size_t at = 0; at < written.size(); ++at) {
    if (!quoted && (written[at] == '#' || written[at] == ';')) break;
    if (written[at] == '"') {
      quoted = !quoted;
      continue;
    }
    if (written[at] == '\\' && at + 1 < written.size()) ++at;
    value += written[at];
  }
  return std::string(trim(value));
}

// The values of `key`, given in lower case, in any section.
std::vector<std::string> git_config_values(const fs::path& file, std::string_view key) {
  const std::string text = text_of_git_file(file);
  std::vector<std::string> values;
  for (std::string_view line : split(text, '\n')) {
    if (trim(line).starts_with('[')) line.remove_prefix(line.find(']') + 1);
    const size_t equals = line.find('=');
    if (equals != std::string_view::npos && lower_case(trim(line.substr(0, equals))) == key)
      values.push_back(git_config_value(line.substr(equals + 1)));
  }
  return values;
}

// In a linked work tree or a submodule, `.git` is a file that names the folder.
fs::path git_folder_of(const fs::path& root) {
  constexpr std::string_view prefix = "gitdir:";
  const std::string text = text_of_git_file(root / ".git");
  return root /
         (text.starts_with(prefix) ? trim(std::string_view(text).substr(prefix.size())) : ".git");
}

// Turning sparse checkout off leaves its patterns behind.
bool is_sparse_checkout(const fs::path& root) {
  const fs::path folder = git_folder_of(root);
  std::error_code ignored;
  if (!fs::exists(folder / "info/sparse-checkout", ignored)) return false;
  for (const char* config : {"config.worktree", "config"}) {
    const auto values = git_config_values(folder / config, "sparsecheckout");
    if (!values.empty()) return lower_case(values.back()) != "false";
  }
  return true;
}

void add_submodule(const fs::path& root, std::string_view path, MissingParts& parts) {
  const auto inside = path_within_tree(path);
  if (!inside || inside->empty() || !is_empty_folder(root / *inside)) return;
  parts.emplace(root / *inside,
                fmt::format("the submodule {} is not checked out", printable(*inside)));
}

Result<MissingParts> read_index(const fs::path& root) {
  const auto listing =
      Git{root}.run({"-c", "core.fsmonitor=false", "ls-files", "-z", "-t", "--stage"});
  if (!listing) return fail(listing.error());
  MissingParts parts;
  for (const std::string_view line : split(*listing, '\0')) {  // "TAG MODE OBJECT STAGE\tPATH"
    if (line.empty()) continue;
    const std::string_view path = line.substr(line.find('\t') + 1);
    const std::string_view mode = line.substr(line.find(' ') + 1, 6);
    if (mode == "160000") add_submodule(root, path, parts);
    const bool may_hold_manifests = mode == "120000" || has_manifest_extension(path);
    std::error_code ignored;
    if (line.starts_with('S') && may_hold_manifests && !fs::exists(root / path, ignored))
      parts.emplace(root / path, fmt::format("the sparse checkout leaves out {}", printable(path)));
  }
  return parts;
}

}  // namespace

bool is_empty_folder(const fs::path& folder) {
  std::error_code failure;
  for (fs::directory_iterator next(folder, failure), end; !failure && next != end;
       next.increment(failure)) {
    if (next->path().filename() != ".git") return false;
  }
  return failure != std::errc::not_a_directory;
}

MissingParts find_missing_parts(const fs::path& root) {
  MissingParts parts;
  if (is_sparse_checkout(root)) {
    parts = read_index(root).value_or(
        MissingParts{{root, "this is a sparse checkout, and git cannot say what it leaves out"}});
  }
  for (const std::string& path : git_config_values(root / ".gitmodules", "path"))
    add_submodule(root, path, parts);
  return parts;
}

MissingParts find_missing_parts_in_index(const fs::path& root) {
  return read_index(root).value_or(MissingParts());
}

}  // namespace topickeeper::spec
