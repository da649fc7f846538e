#pragma once

#include <string>

#include "base/os/git.h"

namespace topickeeper {

// The commit where the checked-out branch left `ref`, or `ref` itself if they share no history.
// Fails if a shallow clone has too little history to tell.
Result<std::string> find_merge_base(const Git& git, const std::string& ref);

}  // namespace topickeeper
