#pragma once

#include <functional>
#include <map>
#include <string>

#include "kafka/auth/sasl.h"

// SASL OAUTHBEARER (RFC 7628), and the places that its tokens come from. No token is requested
// until the first exchange.
namespace topickeeper::kafka::auth {

using TokenSource = std::function<Result<std::string>(const LoginRequest& request)>;

// `failure_hint` is for a token that the broker refuses.
SaslLogin bearer_login(TokenSource source, std::map<std::string, std::string> extensions,
                       const std::string& failure_hint = "check the client id, secret and scope");

// Another program renews the token in this file, so it is read again for each login.
TokenSource token_file_source(std::string path);

struct OauthClient {
  std::string url{};
  std::string id{};
  std::string secret{};
  std::string scope{};
  std::string audience{};
};

// OAuth's client credentials grant. The JAAS options that start with `tls_prefix` and then "ssl."
// say whom to trust at the endpoint.
Result<TokenSource> token_endpoint_source(OauthClient client, const SaslConfig& config,
                                          std::string_view tls_prefix);

// The JAAS options that start with `prefix`, without it.
std::map<std::string, std::string> options_under(const SaslConfig& config, std::string_view prefix);

}  // namespace topickeeper::kafka::auth
