#include <algorithm>
#include <filesystem>

#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>

#include "base/os/files.h"
#include "base/text.h"
#include "base/text_decoding.h"
#include "kafka/auth/jks.h"
#include "kafka/auth/tls.h"

namespace topickeeper::kafka::auth {
namespace {

constexpr size_t store_size_limit = size_t{16} << 20;
constexpr std::string_view pem_begin = "-----BEGIN ";

enum class StoreKind { trust_store, key_store };

struct StoreProperties {
  StoreKind kind;
  std::string_view location;
  std::string_view password;
  std::string_view inline_certificates;
  std::string_view inline_key;
};

constexpr StoreProperties trust_store_keys{StoreKind::trust_store, "ssl.truststore.location",
                                           "ssl.truststore.password", "ssl.truststore.certificates",
                                           ""};
constexpr StoreProperties key_store_keys{StoreKind::key_store, "ssl.keystore.location",
                                         "ssl.keystore.password", "ssl.keystore.certificate.chain",
                                         "ssl.keystore.key"};

// Older Java releases encrypt stores with RC2, which OpenSSL keeps in its legacy provider.
void allow_legacy_ciphers() {
  [[maybe_unused]] static const OSSL_PROVIDER* const legacy =
      OSSL_PROVIDER_try_load(nullptr, "legacy", /*retain_fallbacks=*/1);
}

OpensslPtr<BIO, BIO_free> memory_bio(std::string_view bytes) {
  return OpensslPtr<BIO, BIO_free>(BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size())));
}

template <typename Write>
std::string write_to_string(const Write& write) {
  const OpensslPtr<BIO, BIO_free> memory(BIO_new(BIO_s_mem()));
  write(memory.get());
  std::string text(BIO_ctrl_pending(memory.get()), '\0');
  BIO_read(memory.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

// Inline PEM arrives with its line breaks lost or turned to spaces, and OpenSSL needs them.
std::string with_line_breaks(std::string_view block) {
  if (block.find("Proc-Type:") != std::string_view::npos) return std::string(block);
  const size_t label_end = block.find("-----", pem_begin.size());
  const size_t body_end = block.find("-----END ");
  if (body_end == std::string_view::npos || label_end + 5 > body_end) return std::string(block);
  const std::string_view label = block.substr(pem_begin.size(), label_end - pem_begin.size());
  std::string body(block.substr(label_end + 5, body_end - label_end - 5));
  std::erase_if(body, [](unsigned char c) { return c <= ' '; });
  std::string lines;
  for (size_t at = 0; at < body.size(); at += 64) lines += body.substr(at, 64) + '\n';
  return fmt::format("-----BEGIN {0}-----\n{1}-----END {0}-----\n", label, lines);
}

Result<StoreContents> parse_pem(std::string_view text, std::string key_password, StoreKind kind) {
  StoreContents contents;
  for (size_t at = text.find(pem_begin); at != std::string_view::npos;) {
    const size_t next = text.find(pem_begin, at + 1);
    const std::string block = with_line_breaks(text.substr(at, next - at));
    const std::string_view heading = std::string_view(block).substr(0, block.find('\n'));
    const auto bio = memory_bio(block);
    at = next;
    // Given a password, even an empty one, OpenSSL does not ask on the terminal.
    if (heading.find("CERTIFICATE-") != std::string_view::npos) {
      Certificate parsed(PEM_read_bio_X509_AUX(bio.get(), nullptr, nullptr, key_password.data()));
      if (!parsed) return fail("holds a damaged certificate");
      contents.certificates.push_back(std::move(parsed));
    } else if (kind == StoreKind::key_store &&
               heading.find("PRIVATE KEY-") != std::string_view::npos) {
      contents.key.reset(PEM_read_bio_PrivateKey(bio.get(), nullptr, nullptr, key_password.data()));
      if (contents.key) continue;
      if (block.find("ENCRYPTED") == std::string::npos) return fail("holds a damaged private key");
      return fail("holds an encrypted key, and ssl.key.password is {}",
                  key_password.empty() ? "not set" : "wrong");
    }
  }
  return contents;
}

void free_pkcs12_safes(STACK_OF(PKCS7) * safes) { sk_PKCS7_pop_free(safes, PKCS7_free); }
void free_pkcs12_bags(STACK_OF(PKCS12_SAFEBAG) * bags) {
  sk_PKCS12_SAFEBAG_pop_free(bags, PKCS12_SAFEBAG_free);
}

// PKCS12_parse cannot read a store without its password, nor a key with a password of its own.
class Pkcs12Reader {
 public:
  Pkcs12Reader(const Properties& properties, const StoreProperties& keys)
      : keys_(keys),
        password_(properties.get(keys.password)),
        key_password_(properties.get("ssl.key.password")) {}

  Result<StoreContents> read(std::string_view bytes) {
    const OpensslPtr<PKCS12, PKCS12_free> store(d2i_PKCS12_bio(memory_bio(bytes).get(), nullptr));
    if (!store) return fail("is neither PEM nor PKCS12 nor JKS");
    if (!password_.empty() && PKCS12_mac_present(store.get()) &&
        !PKCS12_verify_mac(store.get(), password_.c_str(), -1)) {
      return password_error();
    }
    const OpensslPtr<STACK_OF(PKCS7), free_pkcs12_safes> safes(
        PKCS12_unpack_authsafes(store.get()));
    for (int i = 0; i < sk_PKCS7_num(safes.get()); ++i) {
      PKCS7* safe = sk_PKCS7_value(safes.get(), i);
      const OpensslPtr<STACK_OF(PKCS12_SAFEBAG), free_pkcs12_bags> bags(
          PKCS7_type_is_encrypted(safe) ? PKCS12_unpack_p7encdata(safe, password_.c_str(), -1)
                                        : PKCS12_unpack_p7data(safe));
      if (!bags) return password_error();
      for (int j = 0; j < sk_PKCS12_SAFEBAG_num(bags.get()); ++j) {
        const auto added = add(sk_PKCS12_SAFEBAG_value(bags.get(), j));
        if (!added) return fail(added.error());
      }
    }
    return std::move(contents_);
  }

 private:
  tl::unexpected<Error> password_error() const {
    return fail("cannot be opened: {} is {}", keys_.password,
                password_.empty() ? "not set" : "wrong");
  }

  Result<void> add(const PKCS12_SAFEBAG* bag) {
    if (Certificate certificate{PKCS12_SAFEBAG_get1_cert(bag)})
      contents_.certificates.push_back(std::move(certificate));
    if (keys_.kind == StoreKind::trust_store || contents_.key) return {};
    const int type = PKCS12_SAFEBAG_get_nid(bag);
    if (type == NID_keyBag) contents_.key.reset(EVP_PKCS82PKEY(PKCS12_SAFEBAG_get0_p8inf(bag)));
    if (type != NID_pkcs8ShroudedKeyBag) return {};
    const std::string& password = key_password_.empty() ? password_ : key_password_;
    const OpensslPtr<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free> key(
        PKCS12_decrypt_skey(bag, password.c_str(), -1));
    if (!key && password.empty()) return password_error();
    if (!key) return fail("holds an encrypted key, and ssl.key.password is wrong or not set");
    contents_.key.reset(EVP_PKCS82PKEY(key.get()));
    return {};
  }

  StoreProperties keys_;
  std::string password_;
  std::string key_password_;
  StoreContents contents_;
};

Result<StoreContents> parse_store_file(std::string_view bytes, const std::string& path,
                                       const Properties& properties, const StoreProperties& keys) {
  if (is_jks(bytes)) {
    return read_jks(bytes, {keys.password, properties.get(keys.password),
                            properties.get("ssl.key.password"), keys.kind == StoreKind::key_store});
  }
  if (bytes.starts_with("\xCE\xCE\xCE\xCE")) {
    std::string converted = std::filesystem::path(path).replace_extension("p12");
    if (converted == path) converted += ".p12";
    return fail(
        Error{"is a JCEKS store, which only Java can read",
              fmt::format(
                  "convert it, and name the new file in {}: keytool -importkeystore "
                  "-srckeystore '{}' -srcstoretype JCEKS -destkeystore '{}' -deststoretype PKCS12",
                  keys.location, path, converted)});
  }
  const auto decoded = decode_text(bytes);
  if (!decoded || decoded->text.find(pem_begin) == std::string::npos)
    return Pkcs12Reader(properties, keys).read(bytes);
  return parse_pem(decoded->text, properties.get("ssl.key.password"), keys.kind);
}

// Puts the key's certificate first, and fails if a part is missing.
Result<StoreContents> complete_store(StoreContents contents, StoreKind kind) {
  if (contents.certificates.empty()) return fail("holds no certificate");
  if (kind == StoreKind::trust_store) return contents;
  if (!contents.key) return fail("holds no private key");
  const auto own = std::ranges::find_if(contents.certificates, [&](const Certificate& each) {
    return X509_check_private_key(each.get(), contents.key.get()) == 1;
  });
  if (own == contents.certificates.end()) return fail("holds no certificate for its private key");
  std::rotate(contents.certificates.begin(), own, own + 1);
  return contents;
}

Result<StoreContents> load_store(const Properties& properties, const StoreProperties& keys) {
  const std::string path = properties.get(keys.location);
  const std::string inline_key =
      keys.kind == StoreKind::key_store ? properties.get(keys.inline_key) : "";
  const std::string pem = properties.get(keys.inline_certificates) + inline_key;
  if (path.empty() && pem.empty()) return StoreContents{};
  const std::string_view pem_key = inline_key.empty() ? keys.inline_certificates : keys.inline_key;
  if (!path.empty() && !pem.empty()) {
    return properties.reject(pem_key,
                             fmt::format("set {} or {}, not both", keys.location, pem_key));
  }

  allow_legacy_ciphers();
  Result<StoreContents> contents;
  if (path.empty()) {
    contents = parse_pem(pem, properties.get("ssl.key.password"), keys.kind);
  } else if (path.find(pem_begin) != std::string::npos) {
    return properties.reject(keys.location, fmt::format("{} must be a path", keys.location));
  } else if (const auto bytes = read_file(path, store_size_limit)) {
    contents = parse_store_file(*bytes, path, properties, keys);
  } else {
    return properties.reject(keys.location, printable(bytes.error().message));
  }
  if (contents) contents = complete_store(std::move(*contents), keys.kind);
  ERR_clear_error();
  if (contents) return contents;
  const std::string subject = path.empty() ? "the inline PEM" : printable(path);
  return properties.reject(path.empty() ? pem_key : keys.location,
                           fmt::format("{} {}", subject, contents.error().message),
                           contents.error().hint);
}

}  // namespace

Result<StoreContents> load_trust_store(const Properties& properties) {
  return load_store(properties, trust_store_keys);
}

Result<StoreContents> load_key_store(const Properties& properties) {
  return load_store(properties, key_store_keys);
}

void add_named_files(const Properties& properties, SourceFiles& files) {
  for (const std::string& path : properties.provider_files()) files.add(path);
  files.add(properties.get(trust_store_keys.location));
  files.add(properties.get(key_store_keys.location));
}

std::string certificates_as_pem(const StoreContents& store) {
  return write_to_string([&](BIO* out) {
    for (const auto& certificate : store.certificates) PEM_write_bio_X509(out, certificate.get());
  });
}

std::string key_as_pem(const StoreContents& store) {
  return write_to_string([&](BIO* out) {
    PEM_write_bio_PrivateKey(out, store.key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

}  // namespace topickeeper::kafka::auth
