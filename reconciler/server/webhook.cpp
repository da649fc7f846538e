#include "reconciler/server/webhook.h"

#include <stdexcept>

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "base/encoding.h"
#include "base/hash.h"

namespace topickeeper {
namespace {

// Compares digests, so that the time taken does not reveal even the secret's length.
bool same_secret(std::string_view a, std::string_view b) {
  const std::string first = hash_of("SHA-256", a);
  return CRYPTO_memcmp(first.data(), hash_of("SHA-256", b).data(), first.size()) == 0;
}

HttpReply reject_call(const WebhookCallback& on_checked, int status, std::string_view why) {
  on_checked(/*accepted=*/false);
  return text_reply(status, why);
}

HttpReply reject_credentials(const WebhookCallback& on_checked) {
  return reject_call(on_checked, 401, "the signature or token is missing or wrong");
}

HttpReply accept_if_same(std::string_view given, std::string_view expected,
                         const WebhookCallback& on_checked) {
  if (!same_secret(given, expected)) return reject_credentials(on_checked);
  on_checked(/*accepted=*/true);
  return text_reply(202, "accepted");
}

// Checks GitHub's signature, which is "sha256=" and the HMAC of the body in hexadecimal.
class SignatureCheck final : public BodyReader {
 public:
  SignatureCheck(const std::string& secret, std::string_view signature, WebhookCallback on_checked)
      : signature_(signature), on_checked_(std::move(on_checked)) {
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
        EVP_PKEY_new_raw_private_key(EVP_PKEY_HMAC, nullptr,
                                     reinterpret_cast<const unsigned char*>(secret.data()),
                                     secret.size()),
        EVP_PKEY_free);
    require(key && hmac_ &&
            EVP_DigestSignInit(hmac_.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1);
  }

  void read(std::string_view piece) override {
    require(EVP_DigestSignUpdate(hmac_.get(), piece.data(), piece.size()) == 1);
  }

  HttpReply finish() override {
    std::string digest(SHA256_DIGEST_LENGTH, '\0');
    size_t size = digest.size();
    require(EVP_DigestSignFinal(hmac_.get(), reinterpret_cast<unsigned char*>(digest.data()),
                                &size) == 1);
    return accept_if_same(signature_, "sha256=" + to_hex(digest), on_checked_);
  }

  void abort() override { on_checked_(/*accepted=*/false); }

 private:
  static void require(bool succeeded) {
    if (!succeeded) throw std::runtime_error("OpenSSL cannot compute an HMAC");
  }

  std::string signature_;
  WebhookCallback on_checked_;
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hmac_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

RouteResult check_webhook(const std::string& secret, const IncomingRequest& request,
                          WebhookCallback on_checked) {
  if (request.body_is_too_large()) return reject_call(on_checked, 413, "the body is too large");
  if (const auto token = request.header("X-Gitlab-Token"))
    return accept_if_same(*token, secret, on_checked);
  const auto signature = request.header("X-Hub-Signature-256");
  if (!signature) return reject_credentials(on_checked);
  if (!request.content_length() || request.header("Transfer-Encoding"))
    return reject_call(on_checked, 411, "a Content-Length is required");
  return std::make_unique<SignatureCheck>(secret, *signature, std::move(on_checked));
}

}  // namespace topickeeper
