#pragma once

#include <memory>
#include <stop_token>

#include "reconciler/source/source.h"

namespace topickeeper::source {

using RevisionResult = Result<std::shared_ptr<const Revision>>;

// Where revisions come from. One thread uses it.
class RevisionReader : public Port {
 public:
  // The newest revision, or why it cannot be used. Cheap when nothing has changed.
  virtual RevisionResult look(const std::stop_token& stop) = 0;

  // Becomes readable when something may have changed; -1 if it can only be polled.
  virtual int descriptor() const { return -1; }

  // Empties the descriptor, and tells whether what it held is worth a look.
  virtual bool take_news() { return false; }
};

Result<std::unique_ptr<RevisionReader>> git_reader(SourceOptions options);
Result<std::unique_ptr<RevisionReader>> folder_reader(SourceOptions options);

}  // namespace topickeeper::source
