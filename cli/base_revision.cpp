#include "cli/base_revision.h"

#include <algorithm>
#include <filesystem>

#include "base/lookup.h"
#include "base/text.h"
#include "spec/settings/resolve.h"
#include "spec/source/commit_tree.h"
#include "spec/source/merge_base.h"
#include "spec/source/search.h"

namespace topickeeper {
namespace {

std::filesystem::path absolute_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path.empty() ? "." : path, ignored);
}

std::filesystem::path resolved_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(absolute_path(path), ignored);
}

// The base's commit, and how to name the workspace's files in it.
struct BaseCommit {
  Git git;  // at the repository's root
  GitTree commit;

  CommitTree tree() const { return CommitTree(commit); }

  bool has(const std::string& name) const {
    return tree().look_up(name).kind != FileTree::Kind::missing || tree().why_incomplete(name);
  }

  // None if it is outside the repository. A link that the base has too is followed as it was there.
  std::optional<std::string> name_of(const std::string& path) const {
    const auto within = [&](const std::filesystem::path& whole) {
      return path_within_tree(whole.lexically_relative(git.folder).native());
    };
    const std::filesystem::path written = absolute_path(path).lexically_normal();
    auto name = within(written);
    const bool readable = name && !tree().look_up(*name).problem;
    if (readable && resolved_path(written) == resolved_path(path)) return name;
    return within(resolved_path(path));
  }

  // The name that the file had in the base, if the branch has renamed it.
  std::optional<std::string> renamed_from(const std::string& name) const {
    const std::string renames = git.run({"diff", "--find-renames", "--diff-filter=R",
                                         "--name-status", "-z", commit.commit(), "--"})
                                    .value_or("");
    const auto fields = split(renames, '\0');  // the status, the old name, the new name
    for (size_t i = 0; i + 2 < fields.size(); i += 3) {
      if (fields[i + 2] == name) return std::string(fields[i + 1]);
    }
    return std::nullopt;
  }
};

Result<BaseCommit> open_base_commit(const std::string& ref, const std::string& some_manifest) {
  if (ref.starts_with('-')) return fail("--base: '{}' is not a revision", ref);
  std::filesystem::path folder = resolved_path(some_manifest);
  std::error_code ignored;
  while (folder.has_relative_path() && !std::filesystem::is_directory(folder, ignored))
    folder = folder.parent_path();
  const auto root = Git{folder}.run({"rev-parse", "--show-toplevel"});
  if (!root)
    return fail("--base needs the manifests to be in a git repository: {}", root.error().message);
  const Git git{resolved_path(std::string(trim(*root)))};
  // What was merged into `ref` since is not this branch's doing.
  auto commit = find_merge_base(git, ref).and_then(
      [&](const std::string& fork) { return GitTree::read(git, fork); });
  if (commit) return BaseCommit{git, std::move(*commit)};
  return fail(
      Error{fmt::format("--base {}: {}", ref, commit.error().message), commit.error().hint});
}

// Whether the workspace's settings are kept outside git, and so are the same for every revision.
bool has_unversioned_settings(const BaseCommit& base, const Workspace& workspace) {
  const std::string& path = workspace.request.settings.path;
  if (path.empty()) return false;
  const auto name = base.name_of(path);
  if (!name || path == "-") return true;
  if (base.has(*name)) return false;
  // A file that --settings names may have been made by the job.
  if (workspace.settings_folders.empty())
    return base.git.run({"--literal-pathspecs", "ls-files", "--", *name}).value_or("").empty();
  return base.git.run({"check-ignore", "--quiet", "--", *name}).has_value();
}

// The file that the same command would have read in the base. Empty if there was none.
std::string find_base_settings(const BaseCommit& base, const Workspace& workspace) {
  std::vector<std::string> folders;
  for (const std::string& folder : workspace.settings_folders) {
    if (auto name = base.name_of(folder)) folders.push_back(std::move(*name));
  }
  std::string found = find_settings_file(base.tree(), folders);
  const std::string& path = workspace.request.settings.path;
  const auto name = path.empty() ? std::nullopt : base.name_of(path);
  if (!found.empty() || !name) return found;
  if (base.has(*name)) return *name;
  if (auto before = base.renamed_from(*name)) return *before;
  return find_settings_file(base.tree(), {std::filesystem::path(*name).parent_path()});
}

// Its `manifests`, if any, are names in the base.
SettingsFile load_base_settings(const BaseCommit& base, const Workspace& workspace,
                                Diagnostics& diagnostics) {
  const LoadRequest& request = workspace.request;
  SettingsFile file;
  if (has_unversioned_settings(base, workspace)) {
    file = request.settings;
    file.path.clear();
    settings_for(file, request.cluster).manifests.clear();
  } else if (const std::string path = find_base_settings(base, workspace); !path.empty()) {
    file = load_settings(base.tree(), path, diagnostics);
  } else {
    // The branch adds the file, and --cluster may be a name that only it gives.
    for (const auto& named : request.settings.clusters) file.clusters.try_emplace(named.first);
  }
  return file;
}

// Which of the workspace's paths to read in the base, as it names them. With none given, the base's
// own settings say where its manifests were.
Result<std::vector<std::string>> base_paths(const BaseCommit& base, const Workspace& workspace,
                                            const Settings& settings) {
  const std::vector<std::string>& given = workspace.request.paths;
  std::vector<std::string> names;
  if (given.empty()) names = settings.manifests;
  if (names.empty()) {
    for (const std::string& path : given.empty() ? workspace.settings.manifests : given) {
      const auto name = base.name_of(path);
      if (!name) return fail("--base: {} is outside the repository", path);
      names.push_back(name->empty() ? "." : *name);
    }
  }
  for (const std::string& name : names) {
    if (!path_within_tree(name)) return fail("--base: {} is outside the repository", name);
  }
  std::erase_if(names, [&](const std::string& name) { return !base.has(name); });
  return names;
}

}  // namespace

Result<BaseRevision> load_base_revision(const std::string& ref, const Workspace& workspace) {
  const std::vector<std::string>& paths =
      workspace.request.paths.empty() ? workspace.settings.manifests : workspace.request.paths;
  if (paths.empty() || contains(paths, "-")) return fail("--base needs manifests that are files");
  const auto base = open_base_commit(ref, paths.front());
  if (!base) return fail(base.error());

  Diagnostics diagnostics;
  LoadRequest request = workspace.request;
  request.settings = load_base_settings(*base, workspace, diagnostics);
  Settings& settings = settings_for(request.settings, request.cluster);
  BaseRevision revision{.settings = settings};
  auto names = base_paths(*base, workspace, settings);
  if (!names) return fail(names.error());
  request.paths = std::move(*names);
  settings.manifests.clear();

  if (!request.paths.empty()) {
    auto loaded = load_manifests(base->tree(), request);
    if (!loaded) return fail(loaded.error());
    std::ranges::move(loaded->diagnostics, std::back_inserter(diagnostics));
    revision.desired = std::move(loaded->desired);
  }
  const auto error = std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity);
  if (error != diagnostics.end()) {
    revision.desired = {.incomplete = "the base's manifests do not load"};
    revision.problem = fmt::format(
        "the manifests at {} do not load, so all counts as this branch's: {}", ref, error->message);
  } else if (revision.desired.incomplete && request.selectors.empty()) {
    revision.problem = fmt::format("at {}, {}, so what it declares counts as this branch's", ref,
                                   *revision.desired.incomplete);
  } else if (workspace.is_partial()) {
    revision.desired.incomplete = "this run reads only some of the manifests";
  } else if (!workspace.request.paths.empty()) {
    revision.desired.incomplete =
        why_paths_are_partial(base->tree(), request.paths, revision.settings.manifests);
  }
  return revision;
}

}  // namespace topickeeper
