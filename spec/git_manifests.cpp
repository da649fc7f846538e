#include "spec/git_manifests.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/lookup.h"
#include "base/units.h"
#include "spec/find_files.h"
#include "spec/limits.h"

namespace topickeeper::spec {
namespace {

Result<const GitTree::Entry*> readable_file(const GitTree& tree, const std::string& path) {
  const GitTree::Entry* entry = tree.find(path);
  if (!entry) return fail("cannot read {}: the commit has no such file or folder", path);
  if (entry->kind == GitTree::Kind::folder) return fail("cannot read {}: it is a folder", path);
  if (entry->kind == GitTree::Kind::submodule)
    return fail("cannot read {}: submodules are not fetched", path);
  const GitTree::Entry* file = tree.file_at(path);
  if (!file) return fail("cannot read {}: a link must lead to a file in the repository", path);
  if (file->size > max_file_bytes)
    return fail("{} is larger than the limit of {}", path, exact_size(max_file_bytes));
  return file;
}

class TreeSearch {
 public:
  TreeSearch(const GitTree& tree, Findings& findings) : tree_(tree), findings_(findings) {}

  void exclude(const std::string& path) { visited_.insert(tree_.file_at(path)); }

  void add_given(const std::string& path) {
    if (const auto inside = path_within_tree(path)) {
      add(*inside, true);
    } else {
      findings_.error({}, {fmt::format("cannot read {}: it is outside the repository", path)});
    }
  }

  Result<std::vector<SourceFile>> read_files() const {
    std::vector<const GitTree::Entry*> entries;
    entries.reserve(files_.size());
    for (const auto& named : files_) entries.push_back(named.second);
    auto texts = tree_.contents(entries);
    if (!texts) return fail(texts.error());
    std::vector<SourceFile> files;
    files.reserve(files_.size());
    for (const auto& named : files_)
      files.push_back({named.first, std::move((*texts)[files.size()])});
    return files;
  }

 private:
  // A file that the user gave may have any name.
  void add(const std::string& path, bool given) {
    const GitTree::Entry* entry = tree_.find(path);
    if (entry && entry->kind == GitTree::Kind::folder) {
      for (const std::string& child : tree_.children(path)) {
        if (!is_hidden(child)) add(child, false);
      }
      return;
    }
    const bool wanted = (given || has_manifest_extension(path)) && !has_settings_name(path);
    // Whatever its name, anything but a file may stand for a folder of manifests.
    if (!wanted && tree_.file_at(path)) return;
    const auto file = readable_file(tree_, path);
    if (!file) {
      findings_.error({}, file.error());
    } else if (visited_.insert(*file).second) {
      files_.emplace(path, *file);
    }
  }

  const GitTree& tree_;
  Findings& findings_;
  std::set<const GitTree::Entry*> visited_;
  std::map<std::string, const GitTree::Entry*> files_;
};

}  // namespace
}  // namespace topickeeper::spec

namespace topickeeper {

Result<std::optional<SourceFile>> read_tree_file(const GitTree& tree, const std::string& path) {
  if (!tree.find(path)) return std::nullopt;
  const auto file = spec::readable_file(tree, path);
  if (!file) return fail(file.error());
  auto texts = tree.contents({&*file, 1});
  if (!texts) return fail(texts.error());
  return SourceFile{path, std::move(texts->front())};
}

Result<Loaded> load_manifests(const GitTree& tree, const LoadRequest& request) {
  const SettingsFile& file = request.settings;
  const Settings* chosen = request.cluster ? find_in(file.clusters, *request.cluster) : nullptr;
  const Settings& settings = chosen ? *chosen : file.common;

  spec::Findings findings;
  spec::TreeSearch search(tree, findings);
  search.exclude(file.path);
  for (const std::string& path : request.paths.empty() ? settings.manifests : request.paths)
    search.add_given(path);
  if (findings.has_errors()) return Loaded{{}, std::move(findings).sorted()};
  auto files = search.read_files();
  if (!files) return fail(files.error());
  return load_manifests(std::move(*files), request);
}

}  // namespace topickeeper
