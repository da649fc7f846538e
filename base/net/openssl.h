#pragma once

#include <memory>
#include <string>

#include <openssl/err.h>

namespace topickeeper::kafka::auth {

// Owned<X509, X509_free> frees its object with that function.
template <typename T, auto release>
struct Releaser {
  void operator()(T* object) const { release(object); }
};
template <typename T, auto release>
using Owned = std::unique_ptr<T, Releaser<T, release>>;

// The first reason in this thread's queue of OpenSSL errors, which is then emptied.
inline std::string take_openssl_reason() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason ? reason : "no reason given";
}

}  // namespace topickeeper::kafka::auth
