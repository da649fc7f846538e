#pragma once

#include <memory>
#include <stop_token>

#include "reconciler/source/source.h"

namespace topickeeper::source {

using RevisionResult = Result<std::shared_ptr<const Revision>>;

// Reads revisions from git or from a folder. Not thread-safe.
class RevisionReader : public Port {
 public:
  // The newest revision, or why it cannot be used. Cheap when nothing has changed.
  virtual RevisionResult read_latest(const std::stop_token& stop) = 0;

  // The commit that `read_latest` has just found a fault in. Empty if there is none.
  virtual std::string rejected_commit() const { return ""; }

  // Becomes readable when something may have changed. It is -1 if the reader can only be polled.
  virtual int descriptor() const { return -1; }

  // Reads the descriptor's events. Returns whether any of them may mean a new revision.
  virtual bool drain_events() { return false; }
};

Result<std::unique_ptr<RevisionReader>> git_reader(SourceOptions options);
Result<std::unique_ptr<RevisionReader>> folder_reader(SourceOptions options);

}  // namespace topickeeper::source
