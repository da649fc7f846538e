#pragma once

#include <string>
#include <vector>

#include "planner/plan.h"

namespace topickeeper::review {

// Who gains or loses which access, in plain words: "billing may now read orders". Each sentence is
// escaped Markdown.
std::vector<std::string> access_sentences(const Plan& plan);

}  // namespace topickeeper::review
