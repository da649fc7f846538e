#include "kafka/auth/aws/signature.h"

#include <fmt/chrono.h>

#include "base/encoding.h"
#include "base/hash.h"
#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::kafka::auth::aws {
namespace {

constexpr const char* sha256 = "SHA-256";

}  // namespace

Query presign(const SignedRequest& request, const Credentials& credentials) {
  const std::string algorithm = "AWS4-HMAC-SHA256";
  const std::string time = fmt::format(
      "{:%Y%m%dT%H%M%SZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(request.time)));
  const std::vector<std::string> scope = {time.substr(0, time.find('T')), request.region,
                                          request.service, "aws4_request"};

  Query query = request.query;
  query["X-Amz-Algorithm"] = algorithm;
  query["X-Amz-Credential"] = credentials.access_key_id + "/" + join(scope, "/");
  query["X-Amz-Date"] = time;
  query["X-Amz-Expires"] = "900";
  query["X-Amz-SignedHeaders"] = "host";
  if (!credentials.session_token.empty()) query["X-Amz-Security-Token"] = credentials.session_token;

  const std::string canonical = fmt::format("GET\n/\n{}\nhost:{}\n\nhost\n{}", to_string(query),
                                            request.host, to_hex(hash_of(sha256, "")));
  std::string key = "AWS4" + credentials.secret_access_key;
  for (const std::string& part : scope) key = hmac_of(sha256, key, part);
  query["X-Amz-Signature"] =
      to_hex(hmac_of(sha256, key,
                     fmt::format("{}\n{}\n{}\n{}", algorithm, time, join(scope, "/"),
                                 to_hex(hash_of(sha256, canonical)))));
  return query;
}

std::string to_string(const Query& query) {
  return join(
      transformed(query,
                  [](const auto& item) { return item.first + "=" + url_encoded(item.second); }),
      "&");
}

}  // namespace topickeeper::kafka::auth::aws
