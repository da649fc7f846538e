#pragma once

#include <string>

#include <httplib.h>

namespace topickeeper {

// The HTTP status for a webhook call: 202 if GitHub's signature or GitLab's token proves the
// secret. The body is hashed as it arrives, and neither kept nor parsed.
int check_webhook(const std::string& secret, const httplib::Request& request,
                  const httplib::ContentReader& read_body);

}  // namespace topickeeper
