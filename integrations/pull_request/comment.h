#pragma once

#include <string>

#include "base/net/http_client.h"
#include "base/result.h"

namespace topickeeper::review {

// The comments of one pull request on GitHub, or of one merge request on GitLab.
struct CommentThread {
  std::string name{};  // "pull request 7"
  std::string api_url{};
  std::string comments_url{};
  std::string edit_method{};
  std::string edit_url{};  // without the comment's id
  std::string author_field{};
  std::string token{};
  HttpHeaders headers{};
};

enum class PostResult { created, updated, unchanged, forbidden };

// Sets the text of the comment that starts with `marker` and was written with this token's
// identity. Creates a comment if there is none.
Result<PostResult> upsert_comment(const CommentThread& thread, const std::string& marker,
                                  const std::string& body);

}  // namespace topickeeper::review
