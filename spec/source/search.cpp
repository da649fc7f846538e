#include "spec/source/search.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>

#include "base/text.h"
#include "base/units.h"
#include "spec/limits.h"
#include "spec/settings/resolve.h"
#include "spec/source/file_names.h"
#include "spec/source/globs.h"

namespace topickeeper::spec {
namespace {

using EntryKind = FileTree::Kind;

class ManifestSearch {
 public:
  ManifestSearch(const FileTree& tree, std::span<const std::string> excluded)
      : tree_(tree), excluded_(excluded) {}

  // Also skips the file with the other extension, which read_settings_file has warned about.
  void skip_settings_in_use(const std::string& path) {
    if (path.empty()) return;
    visited_.insert(tree_.look_up(path).identity);
    if (has_settings_name(path))
      visited_.insert(tree_.look_up(alternate_settings_path(path)).identity);
  }

  // A path that the user gave may have any name, and may be a pipe.
  void add_given(const std::string& path) {
    const FileTree::Entry entry = tree_.look_up(path);
    if (entry.kind == EntryKind::missing && is_glob(path)) return add_matches(path);
    if (entry.kind == EntryKind::folder) {
      add_folder(path, entry);
    } else if (entry.kind == EntryKind::file || entry.kind == EntryKind::special) {
      add_file(path, entry);
    } else if (!mark_if_incomplete(path)) {
      cannot_read(path, *entry.problem);
    }
    if (entry.kind == EntryKind::file || entry.kind == EntryKind::folder)
      check_parent_folders(path);
    warn_if_outside(path, entry);
  }

  ManifestFiles result() && {
    if (const auto within = check_manifest_files(found_.paths.size(), found_.bytes); !within) {
      found_.collector.error({}, within.error());
      return {.collector = std::move(found_.collector)};
    }
    std::ranges::sort(found_.paths);
    if (found_.paths.empty() && found_.incomplete && !found_.collector.has_errors())
      found_.collector.error({}, {"no manifests found, since " + *found_.incomplete});
    return std::move(found_);
  }

 private:
  bool first_visit(const FileTree::Entry& entry) { return visited_.insert(entry.identity).second; }

  void cannot_read(const std::string& path, std::string_view cause) {
    found_.collector.error({}, {fmt::format("cannot read {}: {}", path, cause)});
  }

  void set_incomplete(std::string reason) {
    if (!found_.incomplete) found_.incomplete = std::move(reason);
  }

  bool mark_if_incomplete(const std::string& path) {
    const auto reason = tree_.why_incomplete(path);
    if (reason) set_incomplete(*reason);
    return reason.has_value();
  }

  void warn_of_unused_settings(const std::string& path) {
    found_.collector.warning(whole_file(path),
                             {"this settings file is not used by this run",
                              "move its keys to the one that is, or use it with --settings"});
  }

  void warn_of_template(const std::string& path) {
    found_.collector.warning(
        whole_file(path), {"this template is not read, so any topic or user in it looks undeclared",
                           "render it first, and list it under 'exclude' in topickeeper.yaml"});
  }

  void warn_if_outside(const std::string& path, const FileTree::Entry& entry) {
    if (!entry.leaves_repository) return;
    found_.collector.warning(whole_file(path),
                             {"this link is absolute, or leads out of the repository",
                              "--git and --base cannot follow it"});
  }

  void warn_if_not_checked_out(const std::string& settings_path) {
    const auto reason = tree_.why_incomplete(settings_path);
    if (!reason) return;
    found_.collector.warning({}, {"settings may be missing, since " + *reason});
    set_incomplete(*reason);
  }

  void check_parent_folders(const std::string& path) {
    if (!checked_parents_.insert(std::filesystem::path(path).parent_path()).second) return;
    for (const std::filesystem::path folder : tree_.folders_above(path)) {
      for (const std::string_view name : settings_names) {
        const FileTree::Entry entry = tree_.look_up(folder / name);
        if (entry.kind == EntryKind::file) add_file(folder / name, entry);
        if (entry.kind == EntryKind::missing) warn_if_not_checked_out(folder / name);
      }
    }
  }

  void add_file(const std::string& path, const FileTree::Entry& entry) {
    if (has_settings_name(path)) {
      // Do not mark it as visited, because a link to it under another name is read as a manifest.
      if (!visited_.contains(entry.identity) && unused_settings_.insert(entry.identity).second)
        warn_of_unused_settings(path);
      return;
    }
    if (!first_visit(entry)) return;
    if (entry.problem) return cannot_read(path, *entry.problem);
    found_.paths.push_back(path);
    found_.bytes += entry.size;
  }

  void add_folder(const std::string& path, const FileTree::Entry& entry) {
    if (!first_visit(entry)) return;
    if (!found_.incomplete) mark_if_incomplete(path);
    const auto children = tree_.list(path);
    if (!children) return found_.collector.error({}, children.error());
    for (const std::string& child : *children) {
      if (!is_hidden(child)) add_found(child);
    }
  }

  void add_matches(const std::string& glob) {
    mark_if_incomplete(glob_root(glob));
    const auto expanded = expand_glob(tree_, glob);
    if (!expanded) return found_.collector.error({}, expanded.error());
    for (const std::string& path : expanded->tried) {
      if (is_excluded(path)) continue;
      const FileTree::Entry entry = tree_.look_up(path);
      if (entry.kind == EntryKind::file || entry.kind == EntryKind::special) continue;
      warn_if_outside(path, entry);
      if (entry.kind != EntryKind::folder && !mark_if_incomplete(path))
        add_unreachable(path, entry);
    }
    if (expanded->matches.empty() && !found_.incomplete) cannot_read(glob, "nothing matches it");
    for (const std::string& path : expanded->matches) {
      add_found(path);
      check_parent_folders(path);
    }
  }

  // An excluded folder takes with it what a glob finds inside.
  bool is_excluded(const std::string& path) const { return is_covered_by_any(excluded_, path); }

  void add_found(const std::string& path) {
    if (is_excluded(path)) return;
    const FileTree::Entry entry = tree_.look_up(path);
    warn_if_outside(path, entry);
    if (entry.kind == EntryKind::folder) {
      add_folder(path, entry);
    } else if (entry.kind == EntryKind::file) {
      if (has_manifest_extension(path)) add_file(path, entry);
      if (is_manifest_template(path)) warn_of_template(path);
    } else if (entry.kind == EntryKind::special) {
      if (has_manifest_extension(path)) cannot_read(path, "it is not a regular file");
    } else if (!mark_if_incomplete(path)) {
      add_unreachable(path, entry);
    }
  }

  // Whatever its name, a broken link may have led to a folder of manifests.
  void add_unreachable(const std::string& path, const FileTree::Entry& entry) {
    const bool likely_folder = entry.kind == EntryKind::forbidden ||
                               (entry.kind != EntryKind::link_loop && !has_extension(path));
    if (likely_folder || has_manifest_extension(path)) return cannot_read(path, *entry.problem);
    if (entry.kind != EntryKind::missing)
      set_incomplete(fmt::format("the link {} cannot be followed", printable(path)));
  }

  const FileTree& tree_;
  std::span<const std::string> excluded_;  // globs
  ManifestFiles found_;
  std::set<std::string> visited_;
  std::set<std::string> unused_settings_;
  std::set<std::string> checked_parents_;
};

}  // namespace
}  // namespace topickeeper::spec

namespace topickeeper {

Result<void> check_manifest_files(size_t count, size_t bytes, int factor) {
  const size_t most_files = spec::max_total_files * static_cast<size_t>(factor);
  const size_t most_bytes = spec::max_total_bytes * static_cast<size_t>(factor);
  if (count <= most_files && bytes <= most_bytes) return {};
  return fail(Error{fmt::format("{} are more than the limit of {}",
                                factor == 1 ? "the manifests" : "all owners' manifests",
                                count > most_files ? fmt::format("{} files", most_files)
                                                   : exact_size(static_cast<int64_t>(most_bytes))),
                    "list what is not a manifest under 'exclude' in topickeeper.yaml"});
}

std::string find_settings_file(const FileTree& tree, const std::vector<std::string>& folders) {
  for (const std::filesystem::path folder : folders) {
    for (const std::string_view name : spec::settings_names) {
      if (tree.look_up(folder / name).kind != FileTree::Kind::missing) return folder / name;
    }
  }
  return "";
}

Result<SourceFile> read_settings_file(const FileTree& tree, const std::string& path,
                                      Diagnostics& diagnostics) {
  if (spec::has_settings_name(path)) {
    // Nobody may have asked for it, and reading a pipe could block for ever.
    if (tree.look_up(path).kind == FileTree::Kind::special)
      return fail("cannot read {}: it is not a regular file", path);
    const std::string other = spec::alternate_settings_path(path);
    const FileTree::Entry entry = tree.look_up(other);
    if (entry.kind != FileTree::Kind::missing && entry.identity != tree.look_up(path).identity) {
      diagnostics.push_back(
          {Severity::warning, whole_file(other),
           fmt::format("this settings file is not used, since {} is", printable(path)),
           "keep one of them"});
    }
  }
  return tree.read({&path, 1}).map([&](std::vector<SourceFile> files) {
    return SourceFile{path, std::move(files.front().text)};
  });
}

SettingsFile load_settings(const FileTree& tree, const std::string& path,
                           Diagnostics& diagnostics) {
  auto raw = read_settings_file(tree, path, diagnostics);
  if (raw) return parse_settings(std::move(*raw), {}, diagnostics);
  diagnostics.push_back({.message = printable(raw.error().message)});
  return {path};
}

ManifestFiles search_manifests(const FileTree& tree, const std::vector<std::string>& paths,
                               const LoadRequest& request) {
  spec::ManifestSearch search(tree, settings_for(request.settings, request.cluster).exclude);
  search.skip_settings_in_use(request.settings.path);
  search.skip_settings_in_use(request.own_settings_path);
  for (const std::string& path : paths) search.add_given(path);
  return std::move(search).result();
}

ManifestFiles find_manifests(const FileTree& tree, const std::vector<std::string>& paths,
                             const LoadRequest& request) {
  ManifestFiles found = search_manifests(tree, paths, request);
  if (!found.incomplete) {
    found.incomplete = why_paths_are_partial(
        tree, request.paths, settings_for(request.settings, request.cluster).manifests);
  }
  return found;
}

std::optional<std::string> why_paths_are_partial(const FileTree& tree,
                                                 const std::vector<std::string>& paths,
                                                 const std::vector<std::string>& manifests) {
  const auto identities = [&](const std::vector<std::string>& all) {
    std::set<std::string> found;
    for (const std::string& given : all) {
      spec::GlobExpansion expanded{{given}};
      if (spec::is_glob(given)) expanded = spec::expand_glob(tree, given).value_or(expanded);
      for (const std::string& path : expanded.matches) found.insert(tree.look_up(path).identity);
    }
    return found;
  };
  if (paths.empty() || manifests.empty() || identities(paths) == identities(manifests))
    return std::nullopt;
  return "the paths given differ from 'manifests' in the settings";
}

}  // namespace topickeeper
