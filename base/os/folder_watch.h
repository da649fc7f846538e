#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "base/os/file_descriptor.h"

struct inotify_event;

namespace topickeeper {

// Notices changes to files through inotify, ignoring names that start with a dot. A folder that
// cannot be watched is skipped without an error, so the caller must also look from time to time.
class FolderWatch {
 public:
  using NameFilter = std::function<bool(std::string_view name)>;

  // Writing to a file in a watched folder counts as a change only if `filter` accepts its name.
  explicit FolderWatch(NameFilter filter);

  // Readable when there are events for take_changes().
  int descriptor() const { return inotify_.get(); }

  // Watches these files and folders, and the folders now in them, in place of the earlier ones.
  void watch(std::span<const std::string> paths);

  // Whether anything has changed since the last call.
  bool take_changes();

 private:
  struct WatchedFolder {
    bool all_entries = false;
    std::set<std::string, std::less<>> names{};  // watched even if `all_entries` is false
  };

  WatchedFolder* add(const std::filesystem::path& folder);
  void add_tree(const std::filesystem::path& folder);
  bool is_change(const inotify_event& event, std::string_view name) const;

  NameFilter filter_;
  FileDescriptor inotify_;
  std::map<int, WatchedFolder> watches_;
};

}  // namespace topickeeper
