#include "kafka/auth/aws/credentials.h"

#include <nlohmann/json.hpp>

#include "base/lookup.h"
#include "base/net/http_client.h"
#include "base/os/files.h"
#include "base/text.h"
#include "kafka/auth/aws/endpoints.h"
#include "kafka/auth/aws/profiles.h"

namespace topickeeper::kafka::auth::aws {
namespace {

using Fetched = Result<Expiring<Credentials>>;
using Source = std::optional<Fetched>;  // nothing if it is not set up

// Keys that do not expire are read again this often, in case they have been rotated.
constexpr Duration static_lifetime = std::chrono::minutes(1);
constexpr int max_source_profiles = 5;

std::string or_else(std::string value, std::string otherwise) {
  return value.empty() ? std::move(otherwise) : std::move(value);
}

// An error's body is shown only as far as `explain` does, because it may repeat a token.
Result<std::string> call_endpoint(
    std::string_view name, HttpRequest request, Instant deadline,
    const std::function<std::string(std::string_view body)>& explain = {}) {
  request.timeout = std::min(request.timeout, std::chrono::ceil<Duration>(deadline - Clock::now()));
  request.response_limit = size_t{1} << 20;
  auto response = send_http(request);
  if (!response)
    return fail(response.error().code, "cannot reach {}: {}", name, response.error().message);
  if (response->status == 200) return std::move(response->body);
  const std::string cause = explain ? explain(response->body) : "";
  return fail(response->status >= 500 || response->status == 429 ? ErrorCode::unavailable
                                                                 : ErrorCode::unauthenticated,
              "{} answered HTTP {}{}", name, response->status,
              cause.empty() ? "" : " (" + cause + ")");
}

// `field` gives the text of a field of the reply. The session token's has two names.
Fetched temporary_credentials(std::string_view name, const auto& field) {
  Credentials credentials{field("AccessKeyId"), field("SecretAccessKey"),
                          or_else(field("SessionToken"), field("Token"))};
  if (credentials.access_key_id.empty() || credentials.secret_access_key.empty())
    return fail(ErrorCode::invalid_response, "{} gave no credentials", name);
  const auto expires_at = parse_expiry(field("Expiration"));
  return Expiring<Credentials>{
      std::move(credentials),
      expires_at ? Duration(*expires_at - epoch_ms(std::chrono::system_clock::now()))
                 : static_lifetime};
}

Fetched json_credentials(std::string_view name, const HttpRequest& request, Instant deadline) {
  return call_endpoint(name, request, deadline).and_then([&](const std::string& body) {
    const auto reply = nlohmann::json::parse(body, nullptr, /*allow_exceptions=*/false);
    return temporary_credentials(name, [&](const char* key) {
      return reply.contains(key) && reply[key].is_string() ? reply[key].get<std::string>() : "";
    });
  });
}

// With `signer` it assumes the role, and otherwise `query` must have a web identity token.
Fetched call_sts(Query query, const Role& role, const Credentials* signer,
                 const CredentialRequest& request) {
  const Environment& environment = request.environment;
  std::string url =
      or_else(or_else(environment("AWS_ENDPOINT_URL_STS"), environment("AWS_ENDPOINT_URL")),
              fmt::format("https://sts.{}.{}", request.sts_region, domain_of(request.sts_region)));
  url.resize(url.find_last_not_of('/') + 1);
  query.insert({{"Version", "2011-06-15"},
                {"RoleArn", role.arn},
                {"RoleSessionName", or_else(role.session_name, "topickeeper")}});
  if (!role.external_id.empty()) query["ExternalId"] = role.external_id;
  HttpRequest http{.method = "POST",
                   .url = url + "/",
                   .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
                   .body = to_string(query)};
  if (signer)
    http = {.url =
                url + "/?" +
                to_string(presign(
                    {url.substr(url.rfind('/') + 1), request.sts_region, "sts", query}, *signer))};
  const auto explain = [&](std::string_view xml) {
    return sts_error(xml, signer ? signer->session_token : query.at("WebIdentityToken"));
  };
  return call_endpoint("AWS STS", http, request.deadline, explain)
      .and_then([](const std::string& xml) {
        return temporary_credentials("AWS STS",
                                     [&](const char* name) { return xml_element(xml, name); });
      });
}

Fetched assume_role(const Fetched& source, const Role& role, const CredentialRequest& request) {
  if (!source || role.arn.empty()) return source;
  return call_sts({{"Action", "AssumeRole"}}, role, &source->value, request);
}

Source from_keys(Credentials credentials) {
  if (credentials.access_key_id.empty() || credentials.secret_access_key.empty())
    return std::nullopt;
  return Expiring<Credentials>{std::move(credentials), static_lifetime};
}

Source from_token_file(const std::string& path, const Role& role,
                       const CredentialRequest& request) {
  if (path.empty() || role.arn.empty()) return std::nullopt;
  return read_secret_file(path).and_then([&](const std::string& token) {
    return call_sts({{"Action", "AssumeRoleWithWebIdentity"}, {"WebIdentityToken", token}}, role,
                    nullptr, request);
  });
}

Source from_environment(const CredentialRequest& request) {
  const Environment& variable = request.environment;
  return from_keys({variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
                    variable("AWS_SESSION_TOKEN")});
}

Source from_web_identity(const CredentialRequest& request) {
  const Environment& variable = request.environment;
  return from_token_file(variable("AWS_WEB_IDENTITY_TOKEN_FILE"),
                         {variable("AWS_ROLE_ARN"), variable("AWS_ROLE_SESSION_NAME")}, request);
}

Source from_named_profile(const std::string& name, const CredentialRequest& request,
                          int depth = 0) {
  const ConfigMap profile = read_profile(name, request.environment);
  const auto setting = [&](const char* key) { return value_in(profile, key).value_or(""); };
  const Role role{setting("role_arn"), setting("role_session_name"), setting("external_id")};
  Source source = from_token_file(setting("web_identity_token_file"), role, request);
  if (source) return source;
  const std::string parent = setting("source_profile");
  source = parent.empty() || parent == name || depth == max_source_profiles
               ? from_keys({setting("aws_access_key_id"), setting("aws_secret_access_key"),
                            setting("aws_session_token")})
               : from_named_profile(parent, request, depth + 1);
  if (source) return assume_role(*source, role, request);
  for (const char* key :
       {"sso_session", "sso_start_url", "credential_process", "credential_source", "role_arn"}) {
    if (!profile.contains(key)) continue;
    return fail(
        Error{fmt::format("the AWS profile {} has {}, but no credentials that topickeeper can read",
                          printable(name), key),
              "export them first: aws configure export-credentials --format env",
              ErrorCode::invalid_input});
  }
  return std::nullopt;
}

Source from_profile(const CredentialRequest& request) {
  const std::string name = or_else(request.profile, request.environment("AWS_PROFILE"));
  Source source = from_named_profile(or_else(name, "default"), request);
  if (source || name.empty()) return source;
  // AWS_PROFILE may name a profile only for its region.
  if (request.profile.empty() && !read_profile(name, request.environment).empty()) return source;
  return fail(ErrorCode::invalid_input, "the AWS profile {} has no credentials", printable(name));
}

Source from_container(const CredentialRequest& request) {
  const Environment& variable = request.environment;
  const std::string relative = variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  HttpRequest http{.url = relative.empty() ? variable("AWS_CONTAINER_CREDENTIALS_FULL_URI")
                                           : "http://169.254.170.2" + relative,
                   .uses_proxy = false};
  if (http.url.empty()) return std::nullopt;
  if (auto allowed = check_container_url(http.url); !allowed) return fail(allowed.error());
  const std::string file = variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
  const Result<std::string> token =
      file.empty() ? variable("AWS_CONTAINER_AUTHORIZATION_TOKEN") : read_secret_file(file);
  if (!token) return fail(token.error());
  if (!token->empty()) http.headers["Authorization"] = *token;
  return json_credentials("the container's credentials endpoint", http, request.deadline);
}

Source from_instance_metadata(const CredentialRequest& request) {
  if (lower_case(request.environment("AWS_EC2_METADATA_DISABLED")) == "true") return std::nullopt;
  constexpr std::string_view name = "the instance metadata service";
  std::string url =
      or_else(request.environment("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "http://169.254.169.254");
  url.resize(url.find_last_not_of('/') + 1);
  // Outside EC2 nothing answers, so the wait is short.
  HttpRequest http{.method = "PUT",
                   .url = url + "/latest/api/token",
                   .headers = {{"X-aws-ec2-metadata-token-ttl-seconds", "60"}},
                   .timeout = std::chrono::seconds(2),
                   .uses_proxy = false};
  const auto token = call_endpoint(name, http, request.deadline);
  if (!token) return std::nullopt;
  http.method = "GET";
  http.url = url + "/latest/meta-data/iam/security-credentials/";
  http.headers = {{"X-aws-ec2-metadata-token", std::string(trim(*token))}};
  return call_endpoint(name, http, request.deadline).and_then([&](const std::string& role) {
    http.url += trim(role);
    return json_credentials(name, http, request.deadline);
  });
}

}  // namespace

Result<Expiring<Credentials>> fetch_credentials(const CredentialRequest& request) {
  for (const auto from : {from_environment, from_web_identity, from_profile, from_container,
                          from_instance_metadata}) {
    if (!request.profile.empty() && from != from_profile) continue;
    if (const Source source = from(request)) return assume_role(*source, request.role, request);
  }
  return fail(Error{"no AWS credentials were found",
                    "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or run where "
                    "an IAM role is attached",
                    ErrorCode::unauthenticated});
}

std::string configured_region(const Environment& environment, const std::string& profile) {
  const ConfigMap settings =
      read_profile(or_else(or_else(profile, environment("AWS_PROFILE")), "default"), environment);
  return or_else(or_else(environment("AWS_REGION"), environment("AWS_DEFAULT_REGION")),
                 value_in(settings, "region").value_or(""));
}

std::string domain_of(const std::string& region) {
  return region.starts_with("cn-") ? "amazonaws.com.cn" : "amazonaws.com";
}

}  // namespace topickeeper::kafka::auth::aws
