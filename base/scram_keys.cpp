#include "base/scram_keys.h"

#include <vector>

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "base/hash.h"
#include "base/lookup.h"

namespace topickeeper {

Result<ScramKeys> derive_scram_keys(const std::string& digest, std::string_view password,
                                    int iterations) {
  using Key = std::vector<unsigned char>;
  const EVP_MD* hash = EVP_get_digestbyname(digest.c_str());
  if (!hash) return fail(ErrorCode::unsupported, "OpenSSL has no {}", digest);
  Key salt(32);
  Key salted(EVP_MD_get_size(hash));
  if (RAND_bytes(salt.data(), count_of(salt)) != 1 ||
      PKCS5_PBKDF2_HMAC(password.data(), count_of(password), salt.data(), count_of(salt),
                        iterations, hash, count_of(salted), salted.data()) != 1)
    return fail(ErrorCode::unsupported, "OpenSSL cannot hash the password");
  ScramKeys keys{{salt.begin(), salt.end()}, {salted.begin(), salted.end()}};
  keys.stored_key =
      hash_of(digest.c_str(), hmac_of(digest.c_str(), keys.salted_password, "Client Key"));
  keys.server_key = hmac_of(digest.c_str(), keys.salted_password, "Server Key");
  return keys;
}

}  // namespace topickeeper
