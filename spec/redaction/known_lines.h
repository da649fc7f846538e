#pragma once

#include "base/diagnostic.h"

namespace topickeeper::spec {

// Empties each line that might hold a secret, and fills in `quotable`. A line is kept if its
// document is in a supported format, and all of its keys and their parents are known. This scans
// the text instead of the tree, because a file with a syntax error has no tree.
void redact_unknown_lines(SourceFile& file);

}  // namespace topickeeper::spec
