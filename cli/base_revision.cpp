#include "cli/base_revision.h"

#include <algorithm>
#include <filesystem>

#include "base/lookup.h"
#include "base/text.h"
#include "spec/git_manifests.h"

namespace topickeeper {
namespace {

std::filesystem::path resolved_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
}

// The base's tree, and how to name the workspace's files in it.
struct BaseTree {
  GitTree tree;
  std::filesystem::path root;

  std::optional<std::string> name_of(const std::string& path) const {
    return path_within_tree(resolved_path(path).lexically_relative(root).string());
  }
};

Result<BaseTree> open_base_tree(const std::string& ref, const std::string& some_manifest) {
  if (ref.starts_with('-')) return fail("--base: '{}' is not a revision", ref);
  std::filesystem::path folder = resolved_path(some_manifest);
  std::error_code ignored;
  if (!std::filesystem::is_directory(folder, ignored)) folder = folder.parent_path();
  const Git git{folder};
  const auto root = git.run({"rev-parse", "--show-toplevel"});
  if (!root)
    return fail("--base needs the manifests to be in a git repository: {}", root.error().message);
  // What was merged into `ref` since is not this branch's doing. A shallow clone may not know.
  const std::string fork(trim(git.run({"merge-base", ref, "HEAD"}).value_or(ref)));
  auto tree = GitTree::read(Git{std::string(trim(*root))}, fork);
  if (!tree)
    return fail(Error{fmt::format("--base {}: {}", ref, tree.error().message),
                      "in CI, fetch that revision first"});
  return BaseTree{std::move(*tree), resolved_path(std::string(trim(*root)))};
}

}  // namespace

Result<BaseRevision> load_base_revision(const std::string& ref, const Workspace& workspace) {
  const std::vector<std::string>& paths =
      workspace.request.paths.empty() ? workspace.settings.manifests : workspace.request.paths;
  if (paths.empty() || contains(paths, "-")) return fail("--base needs manifests that are files");
  const auto base = open_base_tree(ref, paths.front());
  if (!base) return fail(base.error());

  BaseRevision revision{.settings = workspace.settings};
  LoadRequest request = workspace.request;
  Diagnostics diagnostics;
  const auto settings_name =
      request.settings.path.empty() ? std::nullopt : base->name_of(request.settings.path);
  auto saved = settings_name ? read_tree_file(base->tree, *settings_name).value_or(std::nullopt)
                             : std::nullopt;
  if (saved) {
    request.settings = parse_settings(std::move(*saved), {}, diagnostics);
    const Settings* own = find_in(request.settings.clusters, request.cluster.value_or(""));
    revision.settings = own ? *own : request.settings.common;
  }
  // With no paths given, the base's own settings say where its manifests were.
  const bool own_paths = saved && request.paths.empty() && !revision.settings.manifests.empty();
  request.paths.clear();
  for (const std::string& path : own_paths ? revision.settings.manifests : paths) {
    const auto name = own_paths ? path_within_tree(path) : base->name_of(path);
    if (!name) return fail("--base: {} is outside the repository", path);
    if (name->empty() || base->tree.find(*name))
      request.paths.push_back(name->empty() ? "." : *name);
  }
  if (request.paths.empty()) return revision;

  auto loaded = load_manifests(base->tree, request);
  if (!loaded) return fail(loaded.error());
  std::ranges::move(loaded->diagnostics, std::back_inserter(diagnostics));
  const auto error = std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity);
  if (error == diagnostics.end()) {
    revision.desired = std::move(loaded->desired);
  } else {
    revision.problem = fmt::format(
        "the manifests at {} do not load, so all counts as this branch's: {}", ref, error->message);
  }
  return revision;
}

}  // namespace topickeeper
