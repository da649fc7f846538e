#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/diagnostic.h"
#include "planner/plan.h"

// A plan as a reviewer sees it in a pull request. Every name and value in it is escaped.
namespace topickeeper {

struct Review {
  std::string cluster{};                // its name in the settings; may be empty
  const Plan* plan = nullptr;           // null if errors prevented a plan
  std::span<const Outcome> outcomes{};  // one per action
  Diagnostics diagnostics{};
  // No cluster was read, so the plan has only refusals and warnings.
  bool validation_only = false;
  std::string owners{};  // that the run acts for, with commas between; empty if it names none
  bool has_all_owners = false;  // the settings have `owners`, and the run acts for them all
};

inline constexpr size_t github_comment_limit = 65536;

// At most `limit` bytes. The text says so if something had to be left out.
std::string review_markdown(const Review& review, size_t limit = github_comment_limit);

// Turns the path of a manifest into the path by which GitHub knows it.
using PathMapper = std::function<std::string(std::string_view path)>;

// GitHub workflow commands that annotate the manifest lines, then the whole review as plain text.
// Without `map_path`, paths are printed as they were given.
std::string review_annotations(const Review& review, const PathMapper& map_path = {});

}  // namespace topickeeper
