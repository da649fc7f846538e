#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/os/process.h"

namespace topickeeper {

struct Git {
  std::string folder{};  // a bare repository, or anywhere in a work tree
  bool bare = false;
  EnvironmentChanges environment{};
  Duration timeout = std::chrono::seconds(30);
  std::stop_token stop{};

  // Returns the command's output. If it fails, the error is git's own message, on one line.
  Result<std::string> run(std::vector<std::string> arguments, std::string input = "") const;

  // Where the HTTP server redirects the command to, as its Location header has it. Nothing if the
  // command meets no redirect.
  std::optional<std::string> redirect_of(std::vector<std::string> arguments) const;
};

// Normalises a path as git does: "./a/b/" becomes "a/b", and the root is "". Returns nothing if
// the path leads outside the tree.
std::optional<std::string> path_within_tree(std::string_view path);

// One commit's files, read from git's objects. With no checkout there are no hooks, filters or
// attributes, and a link cannot reach this machine's files. Paths start at the repository's root.
class GitTree {
 public:
  enum class Kind { file, folder, link, submodule };

  struct Entry {
    Kind kind = Kind::file;
    std::string object{};
    size_t size = 0;
    std::string target{};  // of a link
  };

  static Result<GitTree> read(Git git, const std::string& revision);

  const std::string& commit() const { return commit_; }
  const std::string& subject() const { return subject_; }
  const std::string& author() const { return author_; }  // "Name <address>"

  const Entry* find(const std::string& path) const;

  // The paths directly within a folder, sorted.
  std::vector<std::string> children(const std::string& folder) const;

  // Where a path leads once its links are followed, as they would be in a checkout.
  struct Resolved {
    enum class End { found, missing, outside, loop };
    End end = End::missing;
    std::string path{};            // if found; a path into a submodule ends at the submodule
    const Entry* entry = nullptr;  // if found; never a link
  };
  Resolved resolve(std::string_view path) const;

  Result<std::vector<std::string>> contents(std::span<const Entry* const> files) const;

 private:
  Result<void> list_entries();
  Result<void> read_link_targets();

  Git git_;
  std::string commit_;
  std::string subject_;
  std::string author_;
  std::map<std::string, Entry> entries_;
};

}  // namespace topickeeper
