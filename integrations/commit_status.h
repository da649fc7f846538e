#pragma once

#include <string>

#include "base/environment.h"
#include "base/net/http_client.h"
#include "report/status/feedback.h"

namespace topickeeper {

// The API of one repository on GitHub or GitLab.
class CommitStatusApi {
 public:
  // Takes the server and the repository from `git_url`, unless the variables of GitHub Actions or
  // GitLab CI name them. `context` is the name under which a commit shows the status.
  static Result<CommitStatusApi> find(const std::string& git_url, const Environment& environment,
                                      std::string context);

  // Reads the token each time, since it may be rotated. The result holds it.
  Result<HttpRequest> request_for(const CommitStatus& status) const;

 private:
  bool is_gitlab_ = false;
  std::string statuses_url_;
  std::string context_;
  std::string token_;
  std::string token_file_;
  std::string ca_file_;
};

}  // namespace topickeeper
