#pragma once

#include <vector>

#include <openssl/x509.h>

#include "base/net/openssl.h"
#include "kafka/auth/properties.h"

namespace topickeeper::kafka::auth {

using Certificate = OpensslPtr<X509, X509_free>;

struct StoreContents {
  std::vector<Certificate> certificates{};
  OpensslPtr<EVP_PKEY, EVP_PKEY_free> key{};
};

// Stores are PEM or PKCS12 by their content, since Java too opens a mislabelled one.
// Both results are empty if the properties name no such store.
Result<StoreContents> load_trust_store(const Properties& properties);
// The key's own certificate comes first.
Result<StoreContents> load_key_store(const Properties& properties);

}  // namespace topickeeper::kafka::auth
