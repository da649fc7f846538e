#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper {

// What a SCRAM server keeps in place of a password (RFC 5802). All are raw bytes, and secret.
struct ScramKeys {
  std::string salt{};
  std::string salted_password{};
  std::string stored_key{};
  std::string server_key{};
};

// Uses a new random salt. `digest` is OpenSSL's name for the hash, such as "SHA-512".
Result<ScramKeys> derive_scram_keys(const std::string& digest, std::string_view password,
                                    int iterations);

}  // namespace topickeeper
