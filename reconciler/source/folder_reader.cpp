#include <filesystem>
#include <thread>

#include <sys/stat.h>

#include "base/lookup.h"
#include "base/os/files.h"
#include "base/os/folder_watch.h"
#include "reconciler/source/revision_files.h"
#include "spec/settings/resolve.h"
#include "spec/source/disk_tree.h"
#include "spec/source/file_names.h"
#include "spec/source/globs.h"
#include "spec/source/search.h"

namespace topickeeper::source {
namespace {

constexpr int max_reads = 4;
// A file that changed more recently than this could change again without getting a new time.
constexpr Duration file_time_resolution = std::chrono::milliseconds(20);

// FNV-1a, which is not cryptographic. It only has to tell states of the folder apart.
class Digest {
 public:
  void add(std::string_view bytes) {
    for (const char byte : bytes) mix(static_cast<uint8_t>(byte));
    mix(bytes.size());
  }

  std::string text() const { return fmt::format("{:016x}", value_); }

 private:
  void mix(uint64_t part) { value_ = (value_ ^ part) * 0x100000001b3; }

  uint64_t value_ = 0xcbf29ce484222325;
};

Error no_manifests_given() {
  return {"run needs --git URL, or the paths of the manifests",
          "name a file or a folder, or set 'manifests' in topickeeper.yaml"};
}

// A pipe could block forever, and cannot be read twice.
Result<void> check_regular_file(const FileTree& tree, const std::string& path) {
  if (tree.look_up(path).kind != FileTree::Kind::special) return {};
  return fail("cannot read {}: it is not a regular file", path);
}

std::string folder_of(const std::string& path) { return std::filesystem::path(path).parent_path(); }

// Whether the folder of the daemon's settings file contains all the manifests, as in a repository.
bool is_beside_manifests(const std::string& path, const std::vector<std::string>& manifests) {
  const auto inside = [&](const std::string& each) { return is_within(each, folder_of(path)); };
  return spec::has_settings_name(path) && std::ranges::all_of(manifests, inside);
}

struct FolderState {
  RevisionFiles listing{};
  std::string fingerprint{};  // changes with any file's name, size or time
  bool just_written = false;
};

Digest digest_without_manifests(const RevisionFiles& listing) {
  Digest digest;
  digest.add(listing.settings_text);
  digest.add(listing.incomplete.value_or(""));
  for (const Diagnostic& found : listing.diagnostics) digest.add(one_line(found));
  for (const auto& [name, files] : listing.owners) {
    digest.add(files.found.incomplete.value_or(""));
    for (const Diagnostic& found : spec::DiagnosticCollector(files.found.collector).sorted())
      digest.add(one_line(found));
  }
  return digest;
}

FolderState with_fingerprint(const DiskTree& tree, RevisionFiles listing) {
  FolderState state{std::move(listing)};
  Digest fingerprint = digest_without_manifests(state.listing);
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const auto add = [&](const std::string& path) {
    struct stat info {};
    ::stat(tree.locate(path).c_str(), &info);
    const auto changed =
        std::chrono::seconds(info.st_ctim.tv_sec) + std::chrono::nanoseconds(info.st_ctim.tv_nsec);
    fingerprint.add(fmt::format("{} {} {} {}", path, info.st_ino, info.st_size, changed.count()));
    if (std::chrono::abs(now - changed) < file_time_resolution) state.just_written = true;
  };
  std::ranges::for_each(state.listing.files, add);
  const LoadRequest& request = state.listing.request;
  for (const std::string& path : {request.settings.path, request.own_settings_path}) {
    if (!path.empty()) add(path);
  }
  state.fingerprint = fingerprint.text();
  return state;
}

class FolderReader final : public RevisionReader {
 public:
  explicit FolderReader(SourceOptions options)
      : options_(std::move(options)),
        follows_own_settings_(DiskTree().look_up(options_.settings.path).kind ==
                              FileTree::Kind::file) {}

  int descriptor() const override { return watch_.descriptor(); }
  bool drain_events() override { return watch_.take_changes(); }

  RevisionResult read_latest(const std::stop_token& stop) override {
    for (int reads = 1;; ++reads) {
      const auto read = refresh();
      if (read) return cached_;
      if (reads == max_reads || stop.stop_requested()) return fail(read.error());
      std::this_thread::sleep_for(2 * file_time_resolution);
    }
  }

 private:
  // Updates `cached_`. Fails if the files cannot be read, or change while they are read.
  Result<void> refresh() {
    watch();
    const DiskTree tree;
    const auto before = list(tree);
    if (!before) return fail(before.error());
    if (before->fingerprint == cached_fingerprint_) return {};
    auto files = tree.read(before->listing.files);
    if (!files) return fail(files.error());
    const auto after = list(DiskTree());
    if (!after) return fail(after.error());
    if (before->just_written || after->fingerprint != before->fingerprint)
      return fail("the manifests keep changing while they are read");

    Digest content = digest_without_manifests(before->listing);
    for (const SourceFile& file : *files) {
      content.add(file.path);
      content.add(file.text);
    }
    cached_fingerprint_ = before->fingerprint;
    if (cached_ && *cached_ && (*cached_)->id == content.text()) return {};
    cached_ = maker_.make({content.text()}, "", std::move(*files), before->listing);
    return {};
  }

  void watch() {
    std::vector<std::string> paths = options_.paths;
    paths.insert(paths.end(), own_manifests_.begin(), own_manifests_.end());
    if (follows_own_settings_) {
      paths.push_back(options_.settings.path);
      if (spec::has_settings_name(paths.back()))
        paths.push_back(spec::alternate_settings_path(paths.back()));
    }
    watch_.watch(transformed(paths, spec::glob_root));
  }

  Result<FolderState> list(const DiskTree& tree) {
    auto listing = list_own_settings(tree);
    if (!listing) return fail(listing.error());
    const std::vector<std::string> manifests = listing->settings().manifest_paths();
    listing->settings().manifests.clear();
    if (std::exchange(own_manifests_, manifests) != manifests) watch();
    if (auto chosen = choose_paths(tree, *listing); !chosen) return fail(chosen.error());
    if (!has_errors(listing->diagnostics)) list_manifests(tree, options_, *listing);
    if (has_errors(listing->diagnostics)) return fail(first_error(listing->diagnostics));
    if (!listing->incomplete && listing->owners.empty())
      listing->incomplete = why_paths_are_partial(tree, options_.paths, manifests);
    for (const std::string& path : listing->files) {
      if (auto regular = check_regular_file(tree, path); !regular) return fail(regular.error());
    }
    return with_fingerprint(tree, std::move(*listing));
  }

  // The daemon's settings file is read again for each revision, so that it agrees with `apply`.
  Result<RevisionFiles> list_own_settings(const FileTree& tree) const {
    if (!follows_own_settings_) return start_listing(options_.settings, options_);
    std::string path = options_.settings.path;
    if (spec::has_settings_name(path) && tree.look_up(path).kind == FileTree::Kind::missing &&
        tree.look_up(spec::alternate_settings_path(path)).kind != FileTree::Kind::missing) {
      path = spec::alternate_settings_path(path);
    }
    Diagnostics diagnostics;
    const auto saved = check_regular_file(tree, path).and_then([&] {
      return read_settings_file(tree, path, diagnostics);
    });
    if (!saved) return fail(saved.error());
    RevisionFiles listing = start_listing(
        reload_own_settings(options_.settings, *saved, options_.cluster, diagnostics), options_);
    if (has_errors(diagnostics)) return fail(first_error(diagnostics));
    listing.diagnostics = std::move(diagnostics);
    listing.settings_text = saved->text;
    listing.request.own_settings_path = path;
    return listing;
  }

  // Adds the followed folder's settings, and sets `manifests` to what is to be read.
  Result<void> choose_paths(const FileTree& tree, RevisionFiles& listing) const {
    const std::vector<std::string>& roots =
        options_.paths.empty() ? own_manifests_ : options_.paths;
    if (roots.empty()) return fail(no_manifests_given());
    // The followed folder may be a team's, and a file there must not replace the team's boundary.
    if (!listing.settings().owners.empty()) {
      listing.request.paths = options_.paths;
      return {};
    }
    const std::string own = listing.request.own_settings_path;
    const bool own_is_enough = options_.paths.empty() && is_beside_manifests(own, roots);
    const std::string path =
        roots.size() > 1 || own_is_enough ? "" : find_settings_file(tree, roots);
    if (!path.empty() && tree.look_up(path).identity == tree.look_up(own).identity) {
      listing.settings().manifests = own_manifests_;
    } else if (!path.empty()) {
      auto added = check_regular_file(tree, path).and_then([&] {
        return add_repository_settings(tree, path, listing);
      });
      if (!added) return added;
      for (const std::string& each : listing.settings().manifest_paths()) {
        if (!is_within(each, roots.front()))
          return fail("cannot read {}: it is outside {}", each, roots.front());
      }
    }
    if (listing.settings().manifests.empty()) listing.settings().manifests = roots;
    return {};
  }

  SourceOptions options_;
  bool follows_own_settings_;  // false if there is no such file, or it was a pipe
  std::vector<std::string> own_manifests_;
  FolderWatch watch_{spec::has_manifest_extension};
  std::string cached_fingerprint_;
  RevisionResult cached_;
  RevisionMaker maker_;
};

}  // namespace

Result<std::unique_ptr<RevisionReader>> folder_reader(SourceOptions options) {
  if (!options.branch.empty() || !options.path.empty())
    return fail("--branch and --path need --git");
  const std::vector<std::string> paths =
      options.paths.empty() ? settings_for(options.settings, options.cluster).manifest_paths()
                            : options.paths;
  if (paths.empty()) return fail(no_manifests_given());
  if (contains(paths, "-")) return fail("the daemon cannot follow standard input");
  return std::make_unique<FolderReader>(std::move(options));
}

}  // namespace topickeeper::source
