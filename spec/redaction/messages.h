#pragma once

#include "base/diagnostic.h"

namespace topickeeper::spec {

// Replaces text in single quotes with '...' if the diagnostic is on a redacted line. Messages must
// therefore put any text from a file in single quotes, unless it is the value of a known key.
void redact_message(Diagnostic& diagnostic);

}  // namespace topickeeper::spec
