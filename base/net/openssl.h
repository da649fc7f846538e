#pragma once

#include <memory>
#include <string>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/result.h"

namespace topickeeper {

template <auto free_object>
struct OpensslDeleter {
  void operator()(auto* object) const { free_object(object); }
};

// OpensslPtr<X509, X509_free> frees its object with that function.
template <typename T, auto free_object>
using OpensslPtr = std::unique_ptr<T, OpensslDeleter<free_object>>;

// A client's TLS settings. Any number of connections, on any threads, may share one.
struct TlsContext {
  OpensslPtr<SSL_CTX, SSL_CTX_free> openssl{};
  bool checks_host_name = true;
};

// A connection that accepts only `host` as its peer. The handshake is left to the caller.
Result<OpensslPtr<SSL, SSL_free>> new_tls_connection(const TlsContext& context,
                                                     const std::string& host);

// Describes an OpenSSL error, by default this thread's oldest, and clears the thread's errors.
inline std::string take_openssl_reason(unsigned long error = ERR_peek_error()) {
  const char* reason = ERR_reason_error_string(error);
  ERR_clear_error();
  return reason ? reason : "no reason given";
}

}  // namespace topickeeper
