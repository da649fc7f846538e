#pragma once

#include "base/diagnostic.h"

namespace topickeeper::spec {

// Replaces by '...' whatever the message quotes from a line that is not known to be ours. So a
// message must put a file's text in single quotes, unless it stands under a known key.
void hide_unknown_text(Diagnostic& diagnostic);

}  // namespace topickeeper::spec
