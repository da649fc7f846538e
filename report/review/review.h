#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/diagnostic.h"
#include "base/result.h"
#include "planner/plan.h"

// A plan as a reviewer sees it in a pull request. Names and values stay text in all of it.
namespace topickeeper {

struct Review {
  std::string cluster{};                // its name in the settings; may be empty
  const Plan* plan = nullptr;           // null if errors kept it from being made
  std::span<const Outcome> outcomes{};  // after an apply, one per action
  Diagnostics diagnostics{};
  bool validation_only =
      false;  // no cluster was read: `plan`, if any, has only refusals and warnings
};

inline constexpr size_t github_comment_limit = 65536;

// Within `limit` bytes; says so if it had to leave something out.
std::string review_markdown(const Review& review, size_t limit = github_comment_limit);

// GitHub workflow commands that annotate the manifest lines, then the whole as plain text.
// Paths are given relative to `workspace`, the checkout's root, where they lie within it.
std::string review_annotations(const Review& review, const std::string& workspace);

// Gives a variable's value, or "" if it is not set.
using Environment = std::function<std::string(const std::string&)>;

// Creates or updates this cluster's comment on the pull or merge request that the CI variables
// name. Returns a line that says where the review went.
Result<std::string> post_review(const Review& review, const Environment& environment);

}  // namespace topickeeper
