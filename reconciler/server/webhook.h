#pragma once

#include <functional>
#include <string>

#include "reconciler/server/http_server.h"

namespace topickeeper {

using WebhookCallback = std::function<void(bool accepted)>;

// Accepts the call if GitHub's signature or GitLab's token matches the secret. The body is hashed
// as it arrives, and is neither kept nor parsed. `on_checked` is called once, before the reply.
RouteResult check_webhook(const std::string& secret, const IncomingRequest& request,
                          WebhookCallback on_checked);

}  // namespace topickeeper
