#include "kafka/auth/jks.h"

#include <utf8.h>

#include "base/hash.h"
#include "kafka/wire/codec.h"

namespace topickeeper::kafka::auth {
namespace {

constexpr size_t sha1_bytes = 20;

struct JksEntry {
  static constexpr int32_t private_key = 1;
  static constexpr int32_t trusted_certificate = 2;

  int32_t tag = 0;
  wire::Bytes encrypted_key{};
  std::vector<std::string> certificates{};  // DER
};

// Java writes numbers and lengths as Kafka's protocol does.
Result<std::vector<JksEntry>> read_jks_entries(std::string_view bytes) {
  auto in = wire::Codec::reader(bytes);
  int32_t version = 0;
  int32_t count = 0;
  in(wire::unused<int32_t>, version, count);
  std::vector<JksEntry> entries;
  for (; count > 0 && in.ok(); --count) {
    JksEntry& entry = entries.emplace_back();
    in(entry.tag, wire::unused<std::string, int64_t>);  // the alias and the date
    int32_t certificates = 1;
    if (entry.tag == JksEntry::private_key) {
      in(entry.encrypted_key, certificates);
    } else if (entry.tag != JksEntry::trusted_certificate) {
      break;
    }
    for (; certificates > 0 && in.ok(); --certificates) {
      wire::Bytes certificate;
      if (version > 1) in(wire::unused<std::string>);  // "X.509"
      in(certificate);
      entry.certificates.push_back(std::move(certificate.data));
    }
  }
  if (count != 0 || !in.ok() || in.rest().size() != sha1_bytes)
    return fail("is a damaged JKS store");
  return entries;
}

std::string as_utf16_big_endian(const std::string& password) {
  std::string bytes;
  for (const char16_t unit : utf8::utf8to16(utf8::replace_invalid(password)))
    bytes += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
  return bytes;
}

template <typename T>
T* parse_der(T* (*parse)(T**, const unsigned char**, long), std::string_view der) {
  const auto* start = reinterpret_cast<const unsigned char*>(der.data());
  return parse(nullptr, &start, static_cast<long>(der.size()));
}

// The data is a salt, the key masked by a chain of SHA-1 hashes, and a hash of the key.
Result<OpensslPtr<EVP_PKEY, EVP_PKEY_free>> decrypt_jks_key(std::string_view encrypted,
                                                            const std::string& password) {
  const OpensslPtr<X509_SIG, X509_SIG_free> info(parse_der(d2i_X509_SIG, encrypted));
  const ASN1_OCTET_STRING* octets = nullptr;
  if (info) X509_SIG_get0(info.get(), nullptr, &octets);
  const unsigned char* start = octets ? ASN1_STRING_get0_data(octets) : nullptr;
  const std::string data(start, start + (octets ? ASN1_STRING_length(octets) : 0));
  if (data.size() <= 2 * sha1_bytes) return fail("holds a damaged private key");

  std::string mask = data.substr(0, sha1_bytes);
  std::string plain = data.substr(sha1_bytes, data.size() - 2 * sha1_bytes);
  for (size_t i = 0; i < plain.size(); ++i) {
    if (i % sha1_bytes == 0) mask = hash_of("SHA1", std::string(password).append(mask));
    plain[i] = static_cast<char>(plain[i] ^ mask[i % sha1_bytes]);
  }
  if (!data.ends_with(hash_of("SHA1", password + plain)))
    return fail("holds an encrypted key, and ssl.key.password is wrong or not set");
  OpensslPtr<EVP_PKEY, EVP_PKEY_free> key(parse_der(d2i_AutoPrivateKey, plain));
  if (!key) return fail("holds a damaged private key");
  return key;
}

}  // namespace

bool is_jks(std::string_view bytes) { return bytes.starts_with("\xFE\xED\xFE\xED"); }

Result<StoreContents> read_jks(std::string_view bytes, const JksRequest& request) {
  const auto entries = read_jks_entries(bytes);
  if (!entries) return fail(entries.error());
  // The format puts these two words between the password and the content.
  const std::string hashed = as_utf16_big_endian(request.password) + "Mighty Aphrodite" +
                             std::string(bytes.substr(0, bytes.size() - sha1_bytes));
  if (!request.password.empty() && !bytes.ends_with(hash_of("SHA1", hashed)))
    return fail("cannot be opened: {} is wrong", request.password_property);

  StoreContents contents;
  for (const JksEntry& entry : *entries) {
    if (request.wants_key && (contents.key || entry.tag != JksEntry::private_key)) continue;
    for (const std::string& der : entry.certificates) {
      if (!contents.certificates.emplace_back(parse_der(d2i_X509, der)))
        return fail("holds a damaged certificate");
      if (!request.wants_key) break;  // Java trusts a key's own certificate, but not its chain.
    }
    if (!request.wants_key) continue;
    auto key =
        decrypt_jks_key(entry.encrypted_key.data,
                        as_utf16_big_endian(request.key_password.empty() ? request.password
                                                                         : request.key_password));
    if (!key) return fail(key.error());
    contents.key = std::move(*key);
  }
  if (request.wants_key && !contents.key) return fail("holds no private key");
  return contents;
}

}  // namespace topickeeper::kafka::auth
