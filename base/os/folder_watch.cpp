#include "base/os/folder_watch.h"

#include <array>
#include <cstring>
#include <utility>

#include <sys/inotify.h>

#include "base/lookup.h"

namespace topickeeper {
namespace {

constexpr uint32_t entry_events = IN_CREATE | IN_DELETE | IN_MOVE;
constexpr uint32_t content_events = IN_MODIFY | IN_ATTRIB;

}  // namespace

FolderWatch::FolderWatch(NameFilter filter)
    : filter_(std::move(filter)), inotify_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

void FolderWatch::watch(std::span<const std::string> paths) {
  const auto before = std::exchange(watches_, {});
  for (const std::string& given : paths) {
    std::error_code ignored;
    auto path = std::filesystem::absolute(given, ignored).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    add_tree(path);
    // Only the parent folder shows that the path itself, or a link there, was replaced.
    if (WatchedFolder* parent = add(path.parent_path())) parent->names.insert(path.filename());
  }
  for (const auto& [id, folder] : before) {
    if (!watches_.contains(id)) ::inotify_rm_watch(inotify_.get(), id);
  }
}

FolderWatch::WatchedFolder* FolderWatch::add(const std::filesystem::path& folder) {
  const int id = ::inotify_add_watch(inotify_.get(), folder.c_str(),
                                     entry_events | content_events | IN_ONLYDIR);
  return id < 0 ? nullptr : &watches_[id];
}

void FolderWatch::add_tree(const std::filesystem::path& folder) {
  WatchedFolder* watched = add(folder);
  if (!watched || std::exchange(watched->all_entries, true)) return;
  std::error_code failure;
  for (std::filesystem::directory_iterator next(folder, failure), end; !failure && next != end;
       next.increment(failure)) {
    std::error_code ignored;
    if (!next->path().filename().native().starts_with('.') && next->is_directory(ignored))
      add_tree(next->path());
  }
}

bool FolderWatch::is_change(const inotify_event& event, std::string_view name) const {
  if (event.mask & IN_Q_OVERFLOW) return true;
  const WatchedFolder* watched = find_in(watches_, event.wd);
  if (!watched) return false;
  // Kubernetes updates a mounted ConfigMap by replacing the link "..data".
  if (name == "..data" || watched->names.contains(name)) return true;
  if (!watched->all_entries || name.starts_with('.')) return false;
  // An entry of any name may be a folder, or a link to one.
  return (event.mask & entry_events) || filter_(name);
}

bool FolderWatch::take_changes() {
  std::array<char, 65536> buffer;
  const ssize_t got = ::read(inotify_.get(), buffer.data(), buffer.size());
  for (ssize_t at = 0; at < got;) {
    inotify_event event;
    std::memcpy(&event, buffer.data() + at, sizeof event);
    const char* name = buffer.data() + at + sizeof event;
    if (is_change(event, event.len > 0 ? name : "")) return true;
    at += static_cast<ssize_t>(sizeof event + event.len);
  }
  return false;
}

}  // namespace topickeeper
