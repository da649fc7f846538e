#include "reconciler/source/folder_watch.h"

#include <array>
#include <cstring>

#include <sys/inotify.h>

#include "base/lookup.h"
#include "spec/source/file_names.h"

namespace topickeeper::source {
namespace {

constexpr uint32_t entry_events = IN_CREATE | IN_DELETE | IN_MOVE;
constexpr uint32_t content_events = IN_MODIFY | IN_ATTRIB;

}  // namespace

FolderWatch::FolderWatch() : inotify_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

void FolderWatch::cover(std::span<const std::string> paths) {
  const auto before = std::exchange(watches_, {});
  for (const std::string& given : paths) {
    std::error_code ignored;
    auto path = std::filesystem::absolute(given, ignored).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    add_tree(path);
    // It may itself be replaced, or be a link that is.
    if (Interest* parent = add(path.parent_path())) parent->names.insert(path.filename());
  }
  for (const auto& watch : before) {
    if (!watches_.contains(watch.first)) ::inotify_rm_watch(inotify_.get(), watch.first);
  }
}

FolderWatch::Interest* FolderWatch::add(const std::filesystem::path& folder) {
  const int watch = ::inotify_add_watch(inotify_.get(), folder.c_str(),
                                        entry_events | content_events | IN_ONLYDIR);
  return watch < 0 ? nullptr : &watches_[watch];
}

void FolderWatch::add_tree(const std::filesystem::path& folder) {
  Interest* interest = add(folder);
  if (!interest || std::exchange(interest->everything, true)) return;
  std::error_code failure;
  for (std::filesystem::directory_iterator next(folder, failure), end; !failure && next != end;
       next.increment(failure)) {
    std::error_code ignored;
    if (!spec::is_hidden(next->path().native()) && next->is_directory(ignored))
      add_tree(next->path());
  }
}

bool FolderWatch::matters(const inotify_event& event, std::string_view name) const {
  if (event.mask & IN_Q_OVERFLOW) return true;
  const Interest* interest = find_in(watches_, event.wd);
  if (!interest) return false;
  if (name == "..data" || interest->names.contains(name)) return true;
  if (!interest->everything || spec::is_hidden(name)) return false;
  // An entry of any name may be a folder, or a link to one.
  return (event.mask & entry_events) || spec::has_manifest_extension(name);
}

bool FolderWatch::take_news() {
  std::array<char, 65536> buffer;
  const ssize_t got = ::read(inotify_.get(), buffer.data(), buffer.size());
  for (ssize_t at = 0; at < got;) {
    inotify_event event;
    std::memcpy(&event, buffer.data() + at, sizeof event);
    const char* name = buffer.data() + at + sizeof event;
    if (matters(event, event.len > 0 ? name : "")) return true;
    at += static_cast<ssize_t>(sizeof event + event.len);
  }
  return false;
}

}  // namespace topickeeper::source
