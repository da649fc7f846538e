#pragma once

#include <chrono>
#include <map>
#include <string>

// AWS Signature Version 4, for a GET of "/" that has everything in its query.
namespace topickeeper::kafka::auth::aws {

struct Credentials {
  std::string access_key_id{};
  std::string secret_access_key{};
  std::string session_token{};  // may be empty
};

using Query = std::map<std::string, std::string>;

struct SignedRequest {
  std::string host{};
  std::string region{};
  std::string service{};
  Query query{};
  std::chrono::system_clock::time_point time = std::chrono::system_clock::now();
};

// The request's query with the X-Amz- parameters added. It is valid for 15 minutes.
Query presign(const SignedRequest& request, const Credentials& credentials);

// "a=1&b=2", percent-encoded.
std::string to_string(const Query& query);

}  // namespace topickeeper::kafka::auth::aws
