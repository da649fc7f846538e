#pragma once

#include <string>
#include <string_view>

#include "base/environment.h"
#include "base/result.h"
#include "report/review/review.h"

// GitHub Actions and GitLab CI jobs, which describe themselves in environment variables.
namespace topickeeper {

// Creates or updates this cluster's comment on the job's pull or merge request. Returns a sentence
// that says where the review went.
Result<std::string> post_review(const Review& review, const Environment& environment);

// `path` relative to GITHUB_WORKSPACE if it is inside that folder, and otherwise unchanged.
std::string path_in_github_checkout(std::string_view path, const Environment& environment);

}  // namespace topickeeper
