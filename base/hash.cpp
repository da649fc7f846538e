#include "base/hash.h"

#include <array>
#include <stdexcept>

#include <openssl/evp.h>

namespace topickeeper {

std::string hash_of(const char* algorithm, std::string_view data) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> hash{};
  size_t size = 0;
  if (!EVP_Q_digest(nullptr, algorithm, nullptr, data.data(), data.size(), hash.data(), &size))
    throw std::runtime_error(std::string("OpenSSL cannot compute ") + algorithm);
  return {hash.data(), hash.data() + size};
}

std::string hmac_of(const char* algorithm, std::string_view key, std::string_view data) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> hash{};
  size_t size = 0;
  if (!EVP_Q_mac(nullptr, "HMAC", nullptr, algorithm, nullptr, key.data(), key.size(),
                 reinterpret_cast<const unsigned char*>(data.data()), data.size(), hash.data(),
                 hash.size(), &size))
    throw std::runtime_error(std::string("OpenSSL cannot compute an HMAC with ") + algorithm);
  return {hash.data(), hash.data() + size};
}

}  // namespace topickeeper
