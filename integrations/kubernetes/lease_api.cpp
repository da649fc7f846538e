#include "integrations/kubernetes/lease_api.h"

#include <ctime>

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include "base/encoding.h"
#include "base/environment.h"
#include "base/json_limits.h"
#include "base/lookup.h"
#include "base/net/http_client.h"
#include "base/os/files.h"
#include "base/text.h"

namespace topickeeper::lease {
namespace {

using Document = nlohmann::json;

constexpr const char* mounted_account = "/var/run/secrets/kubernetes.io/serviceaccount";
constexpr const char* webhook_annotation = "topickeeper/last-webhook";
constexpr size_t account_file_limit = size_t{1} << 20;

// If a request hangs, there must be time for another before the renew deadline.
constexpr std::chrono::seconds request_timeout{3};

constexpr int unauthorized = 401;
constexpr int forbidden = 403;
constexpr int not_found = 404;
constexpr int conflict = 409;

bool succeeded(const HttpResponse& response) { return response.status / 100 == 2; }

bool is_object_name(std::string_view name) {
  return !name.empty() && name.front() != '.' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string::npos;
}

Result<std::string> account_file(const std::string& folder, std::string_view name) {
  return read_file(fmt::format("{}/{}", folder, name), account_file_limit)
      .map([](const std::string& content) { return std::string(trim(content)); });
}

Result<std::string> server_url() {
  const std::string host = process_variable("KUBERNETES_SERVICE_HOST");
  const std::string port = process_variable("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) {
    return fail(Error{"a Lease needs KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT",
                      "Kubernetes sets them in every pod; elsewhere, leave out --lease"});
  }
  return fmt::format("https://{}:{}", contains(host, ':') ? "[" + host + "]" : host, port);
}

// The token rotates, so it is read for every request.
Result<HttpResponse> send_with_token(const std::string& account_folder, HttpRequest request) {
  const auto token = account_file(account_folder, "token");
  if (!token) return fail(token.error());
  request.headers = {{"Authorization", "Bearer " + *token},
                     {"Accept", "application/json"},
                     {"Content-Type", "application/json"}};
  request.ca_file = account_folder + "/ca.crt";
  request.timeout = request_timeout;
  auto response = send_http(request);
  if (!response)
    return fail(ErrorCode::unavailable, "cannot reach Kubernetes: {}", response.error().message);
  return response;
}

Result<std::optional<Lease>> parse_lease(const std::string& text) {
  if (const auto within = check_json_limits(text); !within)
    return fail("Kubernetes' answer cannot be used: {}", within.error().message);
  try {
    const Document document = Document::parse(text);
    const Document spec = document.value("spec", Document::object());
    const Document annotations = document.at("metadata").value("annotations", Document::object());
    return Lease{.holder = spec.value("holderIdentity", ""),
                 .duration = std::chrono::seconds(spec.value("leaseDurationSeconds", 0)),
                 .acquired = spec.value("acquireTime", ""),
                 .renewed = spec.value("renewTime", ""),
                 .transitions = spec.value("leaseTransitions", 0),
                 .last_webhook = annotations.value(webhook_annotation, ""),
                 .metadata = document.at("metadata").dump()};
  } catch (const Document::exception&) {
    return fail("Kubernetes answered with something that is not a Lease");
  }
}

std::string lease_json(const Lease& lease, const std::string& name) {
  Document document = {{"apiVersion", "coordination.k8s.io/v1"},
                       {"kind", "Lease"},
                       {"metadata", lease.metadata.empty() ? Document{{"name", name}}
                                                           : Document::parse(lease.metadata)},
                       {"spec",
                        {{"holderIdentity", lease.holder},
                         {"leaseDurationSeconds", lease.duration.count()},
                         {"acquireTime", lease.acquired.empty() ? lease.renewed : lease.acquired},
                         {"renewTime", lease.renewed},
                         {"leaseTransitions", lease.transitions}}}};
  if (!lease.last_webhook.empty())
    document["metadata"]["annotations"][webhook_annotation] = lease.last_webhook;
  return document.dump(-1, ' ', false, Document::error_handler_t::replace);
}

std::string status_message(const std::string& body) {
  const Document status = Document::parse(body, nullptr, false);
  const auto message = status.find("message");
  if (message == status.end() || !message->is_string()) return "no reason given";
  return printable(message->get<std::string>());
}

}  // namespace

// The API server accepts exactly six fractional digits.
std::string timestamp() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(now.tv_sec), now.tv_nsec / 1000);
}

Result<Api> Api::locate(const std::string& name, const std::string& account_folder) {
  const auto parts = split(name, '/');
  if (parts.size() > 2 || !is_object_name(parts.front()) || !is_object_name(parts.back())) {
    return fail(Error{fmt::format("'{}' does not name a Lease", printable(name)),
                      "write NAME or NAMESPACE/NAME, in lower-case letters, digits, '-' and '.'"});
  }
  const auto server = server_url();
  if (!server) return fail(server.error());

  Api api;
  api.account_folder_ = account_folder.empty() ? mounted_account : account_folder;
  for (const char* needed : {"token", "ca.crt"}) {
    if (const auto content = account_file(api.account_folder_, needed); !content) {
      return fail(
          Error{content.error().message,
                "a Lease needs the pod's service account: see automountServiceAccountToken"});
    }
  }
  const Result<std::string> namespace_name = parts.size() == 2
                                                 ? std::string(parts.front())
                                                 : account_file(api.account_folder_, "namespace");
  if (!namespace_name) return fail(namespace_name.error());
  api.namespace_ = *namespace_name;
  api.name_ = parts.back();
  api.leases_url_ = fmt::format("{}/apis/coordination.k8s.io/v1/namespaces/{}/leases", *server,
                                url_encoded(*namespace_name));
  return api;
}

Result<std::optional<Lease>> Api::read() const {
  const auto response = send_with_token(account_folder_, {.url = leases_url_ + "/" + name_});
  if (!response) return fail(response.error());
  if (response->status == not_found) return std::nullopt;
  if (!succeeded(*response)) return fail(error_for(response->status, response->body));
  return parse_lease(response->body);
}

Result<bool> Api::write(const Lease& lease) const {
  const bool is_new = lease.metadata.empty();
  const auto response =
      send_with_token(account_folder_, {.method = is_new ? "POST" : "PUT",
                                        .url = is_new ? leases_url_ : leases_url_ + "/" + name_,
                                        .body = lease_json(lease, name_)});
  if (!response) return fail(response.error());
  if (response->status == conflict) return false;
  if (!succeeded(*response)) return fail(error_for(response->status, response->body));
  return true;
}

Error Api::error_for(int status, const std::string& body) const {
  std::string message = fmt::format("cannot use the Lease {}/{}: ", namespace_, name_);
  if (status == unauthorized) {
    message += fmt::format("Kubernetes does not accept {}/token", account_folder_);
  } else if (status == forbidden) {
    message += fmt::format(
        "the service account needs a Role with get, create and update on "
        "leases.coordination.k8s.io ({})",
        status_message(body));
  } else {
    message += fmt::format("Kubernetes answered {} ({})", status, status_message(body));
  }
  return Error{message};
}

}  // namespace topickeeper::lease
