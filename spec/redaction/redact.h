#pragma once

#include "base/diagnostic.h"

namespace topickeeper::spec {

// Empties each line that might hold a secret, and fills in `quotable`. A line is kept if its
// document is in a supported format, and all of its keys and their parents are known. This scans
// the text instead of the tree, because a file with a syntax error has no tree.
void redact_unknown_lines(SourceFile& file);

// Replaces text in single quotes with '...' if the diagnostic is on a redacted line. Messages must
// therefore put any text from a file in single quotes, unless it is the value of a known key.
void redact_message(Diagnostic& diagnostic);

}  // namespace topickeeper::spec
