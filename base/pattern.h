#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"

namespace re2 {
class RE2;
}

namespace topickeeper {

// A user's regular expression. Matching takes linear time for every expression.
class Pattern {
 public:
  static Result<Pattern> compile(std::string_view text);

  bool matches_whole(std::string_view text) const;
  const std::string& text() const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace topickeeper
