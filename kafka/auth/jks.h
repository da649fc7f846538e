#pragma once

#include <string>
#include <string_view>

#include "kafka/auth/tls.h"

// Java's own format for key and trust stores.
namespace topickeeper::kafka::auth {

bool is_jks(std::string_view bytes);

struct JksRequest {
  std::string_view password_property{};  // for errors
  std::string password{};  // as in Java, without one the store's digest is not checked
  std::string key_password{};
  bool wants_key = false;  // if so, the result is the first key with its chain, and nothing else
};

// An error completes a sentence that starts with the file's name.
Result<StoreContents> read_jks(std::string_view bytes, const JksRequest& request);

}  // namespace topickeeper::kafka::auth
