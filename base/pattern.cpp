#include "base/pattern.h"

#include <re2/re2.h>

namespace topickeeper {

Result<Pattern> Pattern::compile(std::string_view text) {
  Pattern pattern;
  pattern.compiled_ = std::make_shared<const RE2>(std::string(text), RE2::Quiet);
  if (pattern.compiled_->ok()) return pattern;
  return fail("'{}' is not a regular expression: {}", text, pattern.compiled_->error());
}

bool Pattern::matches_whole(std::string_view text) const {
  return RE2::FullMatch({text.data(), text.size()}, *compiled_);
}

const std::string& Pattern::text() const { return compiled_->pattern(); }

}  // namespace topickeeper
