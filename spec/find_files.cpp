#include "spec/find_files.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>

#include <sys/stat.h>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::spec {
namespace {

std::string_view file_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

class FileSearch {
 public:
  explicit FileSearch(Findings& findings) : findings_(findings) {}

  void exclude(const std::string& path) {
    struct stat info {};
    if (::stat(path.c_str(), &info) == 0) first_visit(info);
  }

  // A path that the user gave may have any name, and may be a pipe.
  void add_given(const std::string& path) {
    struct stat info {};
    if (path == "-") {
      if (!contains(files_, path)) files_.push_back(path);
    } else if (::stat(path.c_str(), &info) != 0) {
      cannot_read(path, std::generic_category().message(errno));
    } else if (S_ISDIR(info.st_mode)) {
      add_folder(path, info);
    } else {
      add_file(path, info);
    }
  }

  std::vector<std::string> sorted_files() && {
    std::ranges::sort(files_);
    return std::move(files_);
  }

 private:
  bool first_visit(const struct stat& info) {
    return visited_.emplace(info.st_dev, info.st_ino).second;
  }

  void cannot_read(const std::string& path, std::string_view cause) {
    findings_.error({}, {fmt::format("cannot read {}: {}", path, cause)});
  }

  void add_file(const std::string& path, const struct stat& info) {
    if (!has_settings_name(path) && first_visit(info)) files_.push_back(path);
  }

  void add_folder(const std::string& path, const struct stat& info) {
    if (!first_visit(info)) return;
    std::vector<std::string> entries;
    std::error_code failure;
    for (std::filesystem::directory_iterator next(path, failure), end; !failure && next != end;
         next.increment(failure)) {
      if (!is_hidden(next->path().native())) entries.push_back(next->path());
    }
    if (failure) cannot_read(path, failure.message());
    std::ranges::sort(entries);
    for (const std::string& entry : entries) add_found(entry);
  }

  void add_found(const std::string& path) {
    struct stat info {};
    if (::stat(path.c_str(), &info) != 0) {
      // A broken link with no extension may have led to a folder of manifests.
      const int cause = errno;
      const bool may_be_folder =
          cause == EACCES || (cause != ELOOP && !contains(file_name_of(path), '.'));
      if (may_be_folder || has_manifest_extension(path))
        cannot_read(path, std::generic_category().message(cause));
    } else if (S_ISDIR(info.st_mode)) {
      add_folder(path, info);
    } else if (has_manifest_extension(path) && S_ISREG(info.st_mode)) {
      add_file(path, info);
    } else if (has_manifest_extension(path)) {
      cannot_read(path, "it is not a regular file");
    }
  }

  Findings& findings_;
  std::set<std::pair<dev_t, ino_t>> visited_;
  std::vector<std::string> files_;
};

}  // namespace

bool is_hidden(std::string_view path) { return file_name_of(path).starts_with('.'); }

bool has_manifest_extension(std::string_view path) {
  const std::string name = lower_case(file_name_of(path));
  return name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json");
}

bool has_settings_name(std::string_view path) {
  return file_name_of(path) == "topickeeper.yaml" || file_name_of(path) == "topickeeper.yml";
}

std::vector<std::string> find_manifest_files(std::span<const std::string> paths,
                                             const std::string& settings_path, Findings& findings) {
  FileSearch search(findings);
  search.exclude(settings_path);
  for (const std::string& path : paths) search.add_given(path);
  return std::move(search).sorted_files();
}

}  // namespace topickeeper::spec
