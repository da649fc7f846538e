#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

// What AWS's credential endpoints may be, and what they answer. None of this does any I/O.
namespace topickeeper::kafka::auth::aws {

// As in AWS's SDKs, plain HTTP may lead only to loopback or to the agent of ECS or EKS.
Result<void> check_container_url(const std::string& url);

// Milliseconds since 1970. The fraction of a second may have any number of digits, and is dropped.
Result<int64_t> parse_expiry(std::string text);

// The text of the first element with that name. Empty if there is none.
std::string xml_element(std::string_view xml, std::string_view name);

// "CODE: MESSAGE" from STS's error reply, without `sent_token`. Empty for any other reply.
std::string sts_error(std::string_view xml, const std::string& sent_token);

}  // namespace topickeeper::kafka::auth::aws
