#pragma once

#include <string>

#include "base/os/git.h"
#include "reconciler/source/remote.h"

namespace topickeeper::source {

// A temporary bare repository with the newest commit of one branch or tag. The destructor deletes
// it.
class Mirror {
 public:
  struct Tip {
    std::string ref{};
    std::string object{};
  };

  // An empty `branch` is the remote's default.
  Mirror(Remote remote, std::string branch, Duration timeout)
      : remote_(std::move(remote)), branch_(std::move(branch)), timeout_(timeout) {}
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror() { discard(); }

  // Asks the remote, and fetches nothing.
  Result<Tip> find_tip(const std::stop_token& stop);

  // The tree can be read until the next fetch. The ref may have moved on since `tip` was found.
  Result<GitTree> fetch(const Tip& tip, const std::stop_token& stop);

  // Whether `object` is what the last fetch brought.
  bool has_fetched(const std::string& object) const { return object == fetched_; }

 private:
  Result<Git> prepare(const std::stop_token& stop);
  Result<void> download(Git git, const Tip& tip);
  tl::unexpected<Error> cannot_fetch(const Error& cause) const;
  void discard();

  Remote remote_;
  std::string branch_;
  Duration timeout_;
  std::string folder_;
  std::string fetched_;
  int fetches_ = 0;  // into this folder
};

}  // namespace topickeeper::source
