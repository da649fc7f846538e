#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>

#include "base/os/file_descriptor.h"

struct inotify_event;

namespace topickeeper::source {

// Notices changes to manifests through inotify. What it cannot watch is left to the interval.
class FolderWatch {
 public:
  FolderWatch();

  int descriptor() const { return inotify_.get(); }

  // Watches these files and folders, with the folders now in them, and no others.
  void cover(std::span<const std::string> paths);

  // Whether any event since the last call may concern a manifest.
  bool take_news();

 private:
  struct Interest {
    bool everything = false;
    std::set<std::string, std::less<>> names{};
  };

  Interest* add(const std::filesystem::path& folder);
  void add_tree(const std::filesystem::path& folder);
  bool matters(const inotify_event& event, std::string_view name) const;

  FileDescriptor inotify_;
  std::map<int, Interest> watches_;
};

}  // namespace topickeeper::source
