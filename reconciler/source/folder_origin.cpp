#include <filesystem>
#include <thread>

#include <sys/stat.h>

#include "base/files.h"
#include "base/git.h"
#include "base/lookup.h"
#include "reconciler/source/folder_watch.h"
#include "reconciler/source/revision.h"
#include "spec/find_files.h"
#include "spec/limits.h"

namespace topickeeper::source {
namespace {

constexpr int most_reads = 4;
// File times are this coarse, so a file that is younger can change again and keep its time.
constexpr Duration file_time_step = std::chrono::milliseconds(20);

// FNV-1a. It names a state of the folder, and guards against nobody.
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

// Kubernetes swaps a ConfigMap's `..data` link in one step, and mends the links beside it later.
std::string behind_data_link(const std::string& folder) {
  std::error_code failure;
  const auto target = std::filesystem::read_symlink(folder + "/..data", failure);
  return failure ? folder : (folder / target).string();
}

// The path as the user knows it, without a ConfigMap's "..2025_01_02_03_04_05.678".
std::string without_data_folder(const std::string& path) {
  std::filesystem::path shown;
  for (const auto& part : std::filesystem::path(path)) {
    if (part == ".." || !part.native().starts_with("..")) shown /= part;
  }
  return shown;
}

// What there is to read, found without reading the manifests.
struct Listing {
  LoadRequest request{};
  std::vector<std::string> files{};
  Digest settings{};
  std::string stamp{};  // changes with the settings, and with any file's name, size or time
  bool just_written = false;
};

void stamp_files(Listing& listing) {
  Digest stamp = listing.settings;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  for (const std::string& path : listing.files) {
    struct stat info {};
    ::stat(path.c_str(), &info);
    const auto changed =
        std::chrono::seconds(info.st_ctim.tv_sec) + std::chrono::nanoseconds(info.st_ctim.tv_nsec);
    stamp.add(fmt::format("{} {} {} {}", path, info.st_ino, info.st_size, changed.count()));
    if (std::chrono::abs(now - changed) < file_time_step) listing.just_written = true;
  }
  listing.stamp = stamp.text();
}

Result<std::vector<SourceFile>> read_listed(const Listing& listing) {
  std::vector<SourceFile> files;
  for (const std::string& path : listing.files) {
    std::error_code ignored;
    // A pipe could block for ever, and cannot be read twice.
    if (!std::filesystem::is_regular_file(path, ignored))
      return fail("cannot read {}: it is not a regular file", path);
    auto bytes = read_file(path, spec::max_file_bytes);
    if (!bytes) return fail(bytes.error());
    files.push_back({without_data_folder(path), std::move(*bytes)});
  }
  return files;
}

class FolderOrigin final : public Origin {
 public:
  explicit FolderOrigin(SourceOptions options) : options_(std::move(options)) {}

  int descriptor() const override { return watch_.descriptor(); }
  bool take_news() override { return watch_.take_news(); }

  Reading look(const std::stop_token& stop) override {
    for (int reads = 1;; ++reads) {
      watch_.cover(options_.paths);
      const auto read = refresh();
      if (read) return known_;
      if (reads == most_reads || stop.stop_requested()) return fail(read.error());
      std::this_thread::sleep_for(2 * file_time_step);
    }
  }

 private:
  // Brings `known_` up to date, unless the files cannot be read as one state.
  Result<void> refresh() {
    const auto before = list();
    if (!before) return fail(before.error());
    if (before->stamp == known_stamp_) return {};
    auto files = read_listed(*before);
    if (!files) return fail(files.error());
    const auto after = list();
    if (!after) return fail(after.error());
    if (before->just_written || after->stamp != before->stamp)
      return fail("the manifests keep changing while they are read");

    Digest content = before->settings;
    for (const SourceFile& file : *files) {
      content.add(file.path);
      content.add(file.text);
    }
    known_stamp_ = before->stamp;
    if (known_ && *known_ && (*known_)->id == content.text()) return {};
    known_ = make_revision(content.text(), "", load_manifests(std::move(*files), before->request),
                           before->request);
    return {};
  }

  Result<Listing> list() const {
    std::vector<std::string> roots;
    std::ranges::transform(options_.paths, std::back_inserter(roots), behind_data_link);
    Listing listing;
    auto saved = read_settings(roots);
    if (!saved) return fail(saved.error());
    if (*saved) listing.settings.add((*saved)->text);
    auto request = request_with(std::move(*saved), options_);
    if (!request) return fail(request.error());
    listing.request = std::move(*request);

    std::vector<std::string> paths;
    const auto folder = std::filesystem::path(listing.request.settings.path).parent_path();
    for (const std::filesystem::path path : listing.request.paths) {
      const auto relative = path.lexically_relative(folder);
      const auto inside = path_within_tree(relative.native());
      if (relative.empty() || !inside)
        return fail("cannot read {}: it is outside {}", path.native(), folder.native());
      paths.push_back(std::filesystem::path(roots.front()) / *inside);
    }
    spec::Findings findings;
    listing.files =
        spec::find_manifest_files(paths.empty() ? roots : paths, options_.settings.path, findings);
    if (findings.has_errors()) return fail(summary_of(std::move(findings).sorted()));
    stamp_files(listing);
    return listing;
  }

  // Only a single folder has settings of its own.
  static Result<std::optional<SourceFile>> read_settings(const std::vector<std::string>& roots) {
    const std::string path = std::filesystem::path(roots.front()) / settings_name;
    std::error_code ignored;
    if (roots.size() > 1 || !exists(std::filesystem::symlink_status(path, ignored)))
      return std::nullopt;
    auto files = read_listed({.files = {path}});
    if (!files) return fail(files.error());
    return std::move(files->front());
  }

  SourceOptions options_;
  FolderWatch watch_;
  std::string known_stamp_;
  Reading known_;
};

}  // namespace

Result<std::unique_ptr<Origin>> folder_origin(SourceOptions options) {
  if (!options.branch.empty() || !options.path.empty())
    return fail("--branch and --path need --git");
  if (options.paths.empty())
    options.paths = chosen_settings(options.settings, options.cluster).manifests;
  if (options.paths.empty()) {
    return fail(
        Error{"no manifests were given",
              "give --git, name a file or a folder, or set 'manifests' in topickeeper.yaml"});
  }
  if (contains(options.paths, "-")) return fail("the daemon cannot follow standard input");
  return std::make_unique<FolderOrigin>(std::move(options));
}

}  // namespace topickeeper::source
