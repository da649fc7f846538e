#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

#include <openssl/sha.h>

namespace topickeeper {

using Sha256 = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

inline Sha256 sha256_of(std::string_view text) {
  Sha256 digest{};
  // Ignoring a failure would make every secret equal to every other.
  if (!SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data())) {
    throw std::runtime_error("OpenSSL cannot compute SHA-256");
  }
  return digest;
}

}  // namespace topickeeper
