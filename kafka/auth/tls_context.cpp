
#include "base/text.h"
#include "kafka/auth/tls.h"

namespace topickeeper::kafka::auth {
namespace {

Result<void> choose_tls_versions(SSL_CTX* context, const Properties& properties) {
  constexpr std::string_view key = "ssl.enabled.protocols";
  const std::string enabled = properties.has(key) ? properties.get(key) : "TLSv1.2,TLSv1.3";
  const std::string newest = properties.get("ssl.protocol");
  if (!newest.empty() && newest != "TLS" && newest != "TLSv1.2" && newest != "TLSv1.3")
    return properties.reject("ssl.protocol", "ssl.protocol must be TLS, TLSv1.2 or TLSv1.3");
  const bool tls12 = enabled.find("TLSv1.2") != std::string::npos;
  const bool tls13 = enabled.find("TLSv1.3") != std::string::npos && newest != "TLSv1.2";
  if (!tls12 && !tls13)
    return properties.reject(key, fmt::format("{} leaves neither TLSv1.2 nor TLSv1.3", key));
  SSL_CTX_set_min_proto_version(context, tls12 ? TLS1_2_VERSION : TLS1_3_VERSION);
  SSL_CTX_set_max_proto_version(context, tls13 ? TLS1_3_VERSION : TLS1_2_VERSION);
  return {};
}

// Java has one list, with the standard names. OpenSSL has one for each version of TLS.
Result<void> choose_cipher_suites(SSL_CTX* context, const Properties& properties) {
  constexpr std::string_view key = "ssl.cipher.suites";
  const std::string listed = properties.get(key);
  if (listed.empty()) return {};
  std::vector<std::string> tls12;
  std::vector<std::string> tls13;
  for (const std::string_view piece : split(listed, ',')) {
    const std::string name(trim(piece));
    const std::string known_as = OPENSSL_cipher_name(name.c_str());
    if (known_as == "(NONE)")
      return properties.reject(key, fmt::format("{} names a suite that OpenSSL lacks", key));
    (known_as == name ? tls13 : tls12).push_back(known_as);
  }
  if (tls12.empty()) SSL_CTX_set_options(context, SSL_OP_NO_TLSv1_2);
  if (tls13.empty()) SSL_CTX_set_options(context, SSL_OP_NO_TLSv1_3);
  if (!SSL_CTX_set_ciphersuites(context, join(tls13, ":").c_str()) ||
      (!tls12.empty() && !SSL_CTX_set_cipher_list(context, join(tls12, ":").c_str()))) {
    return properties.reject(key, fmt::format("cannot use {}: {}", key, take_openssl_reason()));
  }
  return {};
}

Result<void> choose_trusted_roots(SSL_CTX* context, const Properties& properties) {
  const auto store = load_trust_store(properties);
  if (!store) return fail(store.error());
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  if (store->certificates.empty()) {
    SSL_CTX_set_default_verify_paths(context);
    return {};
  }
  X509_STORE* roots = SSL_CTX_get_cert_store(context);
  // Java trusts every certificate in the store, whether or not it is a root.
  X509_STORE_set_flags(roots, X509_V_FLAG_PARTIAL_CHAIN);
  for (const Certificate& each : store->certificates) X509_STORE_add_cert(roots, each.get());
  return {};
}

Result<void> choose_client_certificate(SSL_CTX* context, const Properties& properties) {
  const auto store = load_key_store(properties);
  if (!store) return fail(store.error());
  if (!store->key) return {};
  bool usable = SSL_CTX_use_certificate(context, store->certificates[0].get()) == 1 &&
                SSL_CTX_use_PrivateKey(context, store->key.get()) == 1;
  for (size_t i = 1; usable && i < store->certificates.size(); ++i)
    usable = SSL_CTX_add1_chain_cert(context, store->certificates[i].get()) == 1;
  if (usable) return {};
  return properties.reject("ssl.keystore.location",
                           "cannot use the client certificate: " + take_openssl_reason());
}

}  // namespace

Result<TlsContext> load_tls_context(const Properties& properties) {
  constexpr std::string_view key = "ssl.endpoint.identification.algorithm";
  const std::string algorithm =
      properties.entries().contains(key) ? lower_case(properties.get(key)) : "https";
  if (!algorithm.empty() && algorithm != "https")
    return properties.reject(key, fmt::format("{} must be https, or empty", key));
  TlsContext context{.checks_host_name = !algorithm.empty()};
  context.openssl.reset(SSL_CTX_new(TLS_client_method()));
  if (!context.openssl) return fail("cannot set up TLS: {}", take_openssl_reason());
  for (const auto choose : {choose_tls_versions, choose_cipher_suites, choose_trusted_roots,
                            choose_client_certificate}) {
    if (const auto chosen = choose(context.openssl.get(), properties); !chosen)
      return fail(chosen.error());
  }
  return context;
}

}  // namespace topickeeper::kafka::auth
