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
  std::string ca_file{};
};

enum class PostResult { created, updated, unchanged, forbidden };

// The hidden lines at the start of a comment, by which a later run finds it.
struct CommentMarker {
  enum class Match {
    none,
    unclaimed,  // it names no owner, as those of the first release never do
    own,
  };

  std::string cluster{};
  std::string owners{};  // "*" for all of `owners`; empty for a run without an owner

  std::string text() const;
  Match match(std::string body) const;
};

// Sets the text of the comment that has `marker` and was written with this token's identity. If
// there is none, it takes over an unclaimed one, or else creates one.
Result<PostResult> upsert_comment(const CommentThread& thread, const CommentMarker& marker,
                                  const std::string& body);

}  // namespace topickeeper::review
