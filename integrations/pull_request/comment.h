#pragma once

#include <string>

#include "base/net/http_client.h"
#include "base/result.h"

namespace topickeeper::review {

// The comments of one pull request on GitHub, or of one merge request on GitLab.
struct Thread {
  std::string name{};  // "pull request 7"
  std::string api_url{};
  std::string comments_url{};
  std::string edit_method{};
  std::string edit_url{};  // less the comment's id
  std::string author_field{};
  std::string token{};
  HttpHeaders headers{};
};

enum class Posted { created, updated, unchanged, forbidden };

// Makes `body` the text of the token's own comment that starts with `marker`, or of a new one.
Result<Posted> keep_comment(const Thread& thread, const std::string& marker,
                            const std::string& body);

}  // namespace topickeeper::review
