#include <algorithm>

#include "base/text.h"
#include "reconciler/source/mirror.h"
#include "reconciler/source/revision_files.h"
#include "spec/source/commit_tree.h"
#include "spec/source/search.h"

namespace topickeeper::source {
namespace {

constexpr size_t max_title_bytes = 200;

bool is_ref_name(std::string_view name) {
  return !name.starts_with('-') && name.find_first_of("~^:?*[\\") == std::string_view::npos &&
         name.find("..") == std::string_view::npos && name.find("@{") == std::string_view::npos &&
         std::ranges::none_of(name, [](unsigned char c) { return c <= ' '; });
}

std::string title_of(const GitTree& tree) {
  const std::string& subject = tree.subject();
  size_t end = std::min(subject.size(), max_title_bytes);
  while (end > 0 && (subject[end] & 0xc0) == 0x80) --end;  // not within a character
  return printable(subject.substr(0, end));
}

// The `manifests` in the root's settings cover the whole repository, while --path selects one
// folder. If that folder contains all of them, the revision is still complete.
void narrow_to_folder(const FileTree& tree, const std::string& folder, RevisionFiles& listing) {
  std::vector<std::string>& manifests = listing.settings().manifests;
  listing.request.paths = {folder};
  const auto inside = [&](const std::string& path) { return is_within(path, folder); };
  if (!std::ranges::all_of(manifests, inside)) return;
  if (why_paths_are_partial(tree, listing.request.paths, manifests))
    listing.warn("all of --path is read, which is more than the repository's 'manifests'");
  manifests.clear();
}

class GitReader final : public RevisionReader {
 public:
  GitReader(Remote remote, SourceOptions options)
      : options_(std::move(options)),
        mirror_(std::move(remote), options_.branch, options_.timeout) {}

  RevisionResult read_latest(const std::stop_token& stop) override {
    const auto tip = mirror_.find_tip(stop);
    if (!tip) return fail(tip.error());
    if (cached_ && mirror_.has_fetched(tip->object)) return *cached_;
    cached_.reset();
    const auto tree = mirror_.fetch(*tip, stop);
    if (!tree) return fail(tree.error());
    auto result = read(*tree);
    if (!result) return fail_in_revision(tree->commit(), result.error());
    return *(cached_ = std::move(*result));
  }

 private:
  // The outer error may be temporary. The inner one is a fault in the commit, so it can be cached.
  Result<RevisionResult> read(const GitTree& commit) const {
    const CommitTree tree(commit);
    const std::string folder = options_.path.empty() ? "." : options_.path;
    RevisionFiles listing = start_listing(options_.settings, options_);
    const bool has_own_manifests = !std::exchange(listing.settings().manifests, {}).empty();
    const std::string path_settings = find_settings_file(tree, {options_.path});
    const std::string path = path_settings.empty() ? find_settings_file(tree, {""}) : path_settings;
    if (path.empty()) {
      listing.request.settings.path.clear();  // it names a file on this machine
    } else {
      const auto added = add_repository_settings(tree, path, listing);
      if (!added) return fail(added.error());
    }

    std::vector<std::string>& manifests = listing.settings().manifests;
    if (manifests.empty() && has_own_manifests)
      listing.warn("the daemon's own 'manifests' is not used with --git; --path picks a folder");
    if (path_settings.empty()) narrow_to_folder(tree, folder, listing);
    if (manifests.empty()) manifests = {folder};
    if (!has_errors(listing.diagnostics)) list_manifests(tree, listing);
    return tree.read(listing.files).map([&](std::vector<SourceFile> files) {
      return make_revision(commit.commit(), title_of(commit), std::move(files), listing);
    });
  }

  SourceOptions options_;
  Mirror mirror_;
  std::optional<RevisionResult> cached_;  // for the mirror's commit
};

}  // namespace

Result<std::unique_ptr<RevisionReader>> git_reader(SourceOptions options) {
  if (!options.paths.empty()) return fail("give --git or paths, not both");
  if (options.timeout <= Duration::zero()) return fail("the timeout must be more than 0");
  auto remote = Remote::parse(options.git_url);
  if (!remote) return fail(remote.error());
  if (!is_ref_name(options.branch))
    return fail("'{}' is not the name of a branch or a tag", printable(options.branch));
  const auto path = path_within_tree(options.path);
  if (!path) return fail("--path {} is outside the repository", printable(options.path));
  options.path = *path;
  return std::make_unique<GitReader>(std::move(*remote), std::move(options));
}

}  // namespace topickeeper::source
