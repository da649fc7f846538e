#pragma once

#include <vector>

#include <openssl/x509.h>

#include "base/net/openssl.h"
#include "base/os/reloaded.h"
#include "kafka/auth/properties.h"

namespace topickeeper::kafka::auth {

using Certificate = OpensslPtr<X509, X509_free>;

struct StoreContents {
  std::vector<Certificate> certificates{};
  OpensslPtr<EVP_PKEY, EVP_PKEY_free> key{};
};

// A store's content decides whether it is PEM, PKCS12 or JKS, because Java also opens a store whose
// declared type is wrong. The result is empty if the properties name no such store.
Result<StoreContents> load_trust_store(const Properties& properties);
// The key's own certificate comes first.
Result<StoreContents> load_key_store(const Properties& properties);

// Adds the stores that the properties name, and the files that their providers have read.
void add_named_files(const Properties& properties, SourceFiles& files);

std::string certificates_as_pem(const StoreContents& store);
std::string key_as_pem(const StoreContents& store);

Result<TlsContext> load_tls_context(const Properties& properties);

}  // namespace topickeeper::kafka::auth
