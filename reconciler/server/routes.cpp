#include "reconciler/server/routes.h"

#include <chrono>
#include <utility>

#include "reconciler/server/digest.h"
#include "reconciler/server/webhook.h"
#include "report/status/json.h"
#include "report/status/page.h"
#include "report/status/style_sheet.h"

namespace topickeeper {
namespace {

HttpReply content_reply(std::string body, const char* type) {
  return {200, std::move(body), {{"Content-Type", type}}};
}

HttpReply method_not_allowed(const std::string& allowed) {
  HttpReply reply = text_reply(405, "use " + allowed);
  reply.headers["Allow"] = allowed;
  return reply;
}

}  // namespace

std::map<std::string, std::string> security_headers() {
  const std::string policy = fmt::format(
      "default-src 'none'; style-src 'sha256-{}'; base-uri 'none'; form-action 'none'; "
      "frame-ancestors 'none'",
      base64_of(sha256_of(status_style)));
  return {{"Content-Security-Policy", policy},
          {"X-Content-Type-Options", "nosniff"},
          {"Cache-Control", "no-store"}};
}

RouteResult Routes::route(const IncomingRequest& request) {
  if (request.path == "/webhook") return webhook(request);
  if (request.method != "GET" && request.method != "HEAD") return method_not_allowed("GET, HEAD");
  return get(request.path);
}

HttpReply Routes::get(std::string_view path) {
  if (path == "/healthz") return text_reply(200, "ok");
  if (path == "/readyz")
    return store_.status()->ready ? text_reply(200, "ok")
                                  : text_reply(503, "not ready: see /status");
  if (path == "/metrics")
    return content_reply(metrics_.render(*store_.status()), "text/plain; version=0.0.4");
  if (path == "/status") {
    const std::unique_lock turn(rendering_, std::chrono::seconds(1));
    if (!turn) return text_reply(503, "too many requests for /status");
    return content_reply(status_json(*store_.status(), store_.changes()), "application/json");
  }
  if (path == "/")
    return content_reply(status_page(*store_.status(), store_.changes()),
                         "text/html; charset=utf-8");
  return text_reply(404, "not found");
}

RouteResult Routes::webhook(const IncomingRequest& request) {
  if (options_.webhook_secret.empty())
    return text_reply(404, "the webhook is off: it has no secret");
  if (request.method != "POST") return method_not_allowed("POST");
  return check_webhook(options_.webhook_secret, request, [this](bool accepted) {
    metrics_.count_webhook(accepted);
    if (accepted && options_.on_push) options_.on_push();
  });
}

}  // namespace topickeeper
