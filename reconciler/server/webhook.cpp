#include "reconciler/server/webhook.h"

#include <array>
#include <memory>

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "base/text.h"
#include "reconciler/server/digest.h"
#include "reconciler/server/http_server.h"

namespace topickeeper {
namespace {

// Compares digests, so that not even the secret's length shows in the time taken.
bool same_secret(std::string_view a, std::string_view b) {
  const Sha256 first = sha256_of(a);
  return CRYPTO_memcmp(first.data(), sha256_of(b).data(), first.size()) == 0;
}

// "sha256=<hex>", or nothing if the body did not arrive.
std::optional<std::string> body_signature(const std::string& secret,
                                          const httplib::ContentReader& read_body) {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      EVP_PKEY_new_raw_private_key(EVP_PKEY_HMAC, nullptr,
                                   reinterpret_cast<const unsigned char*>(secret.data()),
                                   secret.size()),
      EVP_PKEY_free);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hmac(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
  const auto add = [&](const char* data, size_t size) {
    return EVP_DigestSignUpdate(hmac.get(), data, size) == 1;
  };
  Sha256 digest{};
  size_t size = digest.size();
  const bool signed_whole =
      key && hmac &&
      EVP_DigestSignInit(hmac.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
      read_body(add) && EVP_DigestSignFinal(hmac.get(), digest.data(), &size) == 1;
  if (!signed_whole) return std::nullopt;
  std::string signature = "sha256=";
  for (const unsigned char byte : digest) signature += fmt::format("{:02x}", byte);
  return signature;
}

}  // namespace

int check_webhook(const std::string& secret, const httplib::Request& request,
                  const httplib::ContentReader& read_body) {
  const int64_t length = parse_integer(request.get_header_value("Content-Length")).value_or(-1);
  if (length > static_cast<int64_t>(HttpServer::largest_body)) return 413;
  if (request.has_header("X-Gitlab-Token")) {
    // cpp-httplib percent-decodes header values, and does so to a token with a '%' too.
    const std::string expected = httplib::detail::decode_url(secret, false);
    return same_secret(request.get_header_value("X-Gitlab-Token"), expected) ? 202 : 401;
  }
  if (!request.has_header("X-Hub-Signature-256")) return 401;
  if (length < 0 || request.has_header("Transfer-Encoding")) return 411;
  const auto signature = body_signature(secret, read_body);
  if (!signature) return 400;
  return same_secret(request.get_header_value("X-Hub-Signature-256"), *signature) ? 202 : 401;
}

}  // namespace topickeeper
