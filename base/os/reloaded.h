#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "base/result.h"

namespace topickeeper {

// The files that a value was read from.
class SourceFiles {
 public:
  // Call this before reading the file, so that no change is missed. An empty path is ignored.
  void add(const std::string& path);

  // Whether one has been written or replaced. Never true if one is a pipe, which can be read once.
  bool have_changed() const;

 private:
  std::map<std::string, std::optional<std::string>> versions_;  // none for a pipe
};

// A value that is read again when its files change, so that secrets can be rotated. Files that are
// half written, or that do not agree yet, leave the old value in force. Thread-safe.
template <typename T>
class Reloaded {
 public:
  // `previous` is null the first time. An error refuses the new content.
  using Read = std::function<Result<T>(SourceFiles& files, const T* previous)>;

  static Result<std::shared_ptr<Reloaded>> load(Read read) {
    auto reloaded = std::make_shared<Reloaded>();
    reloaded->read_ = std::move(read);
    return reloaded->read_files().map([&] { return reloaded; });
  }

  // Reads the files again if one has changed.
  Result<void> reload() {
    const std::scoped_lock lock(mutex_);
    return files_.have_changed() ? read_files() : Result<void>();
  }

  // Returns the same pointer for as long as the value stays in force.
  std::shared_ptr<const T> current() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

 private:
  Result<void> read_files() {
    SourceFiles files;
    return read_(files, value_.get()).map([&](T&& value) {
      value_ = std::make_shared<const T>(std::move(value));
      files_ = std::move(files);
    });
  }

  Read read_;
  mutable std::mutex mutex_;
  SourceFiles files_;
  std::shared_ptr<const T> value_;
};

}  // namespace topickeeper
