#include "reconciler/server/routes.h"

#include "reconciler/server/digest.h"
#include "reconciler/server/webhook.h"
#include "report/status/json.h"
#include "report/status/page.h"
#include "report/status/style_sheet.h"

namespace topickeeper {
namespace {

void reply_with(httplib::Response& response, int status, const std::string& line) {
  response.status = status;
  response.set_content(line + "\n", "text/plain; charset=utf-8");
}

void refuse_method(httplib::Response& response, const std::string& allowed) {
  response.set_header("Allow", allowed);
  reply_with(response, 405, "use " + allowed);
}

std::string webhook_reply(int status) {
  if (status == 202) return "accepted";
  if (status == 401) return "the signature or token is missing or wrong";
  if (status == 411) return "a Content-Length is required";
  return status == 413 ? "the body is too large" : "the body did not arrive";
}

httplib::Headers protective_headers() {
  const std::string policy = fmt::format(
      "default-src 'none'; style-src 'sha256-{}'; base-uri 'none'; form-action 'none'; "
      "frame-ancestors 'none'",
      base64_of(sha256_of(status_style)));
  return {{"Content-Security-Policy", policy},
          {"X-Content-Type-Options", "nosniff"},
          {"Cache-Control", "no-store"}};
}

}  // namespace

void Routes::attach_to(httplib::Server& server) {
  using Routed = httplib::Server::HandlerResponse;
  server.set_default_headers(protective_headers());
  // This runs before any body is read, and only the webhook gets past it.
  server.set_pre_routing_handler(
      [this](const httplib::Request& request, httplib::Response& response) {
        if (request.path == "/webhook") {
          if (options_.webhook_secret.empty()) {
            reply_with(response, 404, "the webhook is off: it has no secret");
          } else if (request.method == "POST") {
            return Routed::Unhandled;
          } else {
            refuse_method(response, "POST");
          }
        } else if (request.method != "GET" && request.method != "HEAD") {
          refuse_method(response, "GET, HEAD");
        } else if (!get(request.path, response)) {
          reply_with(response, 404, "not found");
        }
        return Routed::Handled;
      });
  server.Post("/webhook",
              [this](const httplib::Request& request, httplib::Response& response,
                     const httplib::ContentReader& body) { webhook(request, response, body); });
}

bool Routes::get(const std::string& path, httplib::Response& response) {
  if (path == "/healthz") {
    reply_with(response, 200, "ok");
  } else if (path == "/readyz") {
    const bool ready = store_.status()->ready;
    reply_with(response, ready ? 200 : 503, ready ? "ok" : "not ready: see /status");
  } else if (path == "/metrics") {
    response.set_content(metrics_.render(*store_.status()), "text/plain; version=0.0.4");
  } else if (path == "/status") {
    if (const std::unique_lock turn(rendering_, std::chrono::seconds(1)); turn) {
      response.set_content(status_json(*store_.status(), store_.changes()), "application/json");
    } else {
      reply_with(response, 503, "too many requests for /status");
    }
  } else if (path == "/") {
    response.set_content(status_page(*store_.status(), store_.changes()),
                         "text/html; charset=utf-8");
  } else {
    return false;
  }
  return true;
}

void Routes::webhook(const httplib::Request& request, httplib::Response& response,
                     const httplib::ContentReader& read_body) {
  const int status = check_webhook(options_.webhook_secret, request, read_body);
  metrics_.count_webhook(status == 202);
  if (status == 202 && options_.on_push) options_.on_push();
  reply_with(response, status, webhook_reply(status));
}

}  // namespace topickeeper
