#pragma once

#include "base/diagnostic.h"

namespace topickeeper::spec {

// Empties each line that is not known to be ours, and fills in `quotable`. A line is ours if its
// document is in a format that we read, and each key on it or around it is a known one. This goes
// by the text and not the tree, since a file with a syntax error has no tree.
void keep_known_lines(SourceFile& file);

}  // namespace topickeeper::spec
