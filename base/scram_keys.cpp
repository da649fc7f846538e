#include "base/scram_keys.h"

#include <vector>

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "base/lookup.h"

namespace topickeeper {

Result<ScramKeys> derive_scram_keys(const std::string& digest, std::string_view password,
                                    int iterations) {
  using Key = std::vector<unsigned char>;
  const EVP_MD* hash = EVP_get_digestbyname(digest.c_str());
  if (!hash) return fail(ErrorCode::unsupported, "OpenSSL has no {}", digest);
  Key salt(32);
  Key salted(EVP_MD_get_size(hash));
  Key client = salted;
  Key stored = salted;
  Key server = salted;
  const auto sign = [&](std::string_view text, Key& signature) {
    const Key bytes(text.begin(), text.end());
    return HMAC(hash, salted.data(), count_of(salted), bytes.data(), bytes.size(), signature.data(),
                nullptr) != nullptr;
  };
  const bool derived =
      RAND_bytes(salt.data(), count_of(salt)) == 1 &&
      PKCS5_PBKDF2_HMAC(password.data(), count_of(password), salt.data(), count_of(salt),
                        iterations, hash, count_of(salted), salted.data()) == 1 &&
      sign("Client Key", client) && sign("Server Key", server) &&
      EVP_Digest(client.data(), client.size(), stored.data(), nullptr, hash, nullptr) == 1;
  if (!derived) return fail(ErrorCode::unsupported, "OpenSSL cannot hash the password");
  const auto text = [](const Key& key) { return std::string(key.begin(), key.end()); };
  return ScramKeys{text(salt), text(salted), text(stored), text(server)};
}

}  // namespace topickeeper
