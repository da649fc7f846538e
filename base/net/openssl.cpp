#include "base/net/openssl.h"

#include <openssl/x509v3.h>

#include "base/text.h"

namespace topickeeper {

Result<OpensslPtr<SSL, SSL_free>> new_tls_connection(const TlsContext& context,
                                                     const std::string& host) {
  OpensslPtr<SSL, SSL_free> ssl(SSL_new(context.openssl.get()));
  if (!ssl) return fail("cannot set up TLS: {}", take_openssl_reason());
  const OpensslPtr<ASN1_OCTET_STRING, ASN1_OCTET_STRING_free> ip(a2i_IPADDRESS(host.c_str()));
  if (!ip) SSL_set_tlsext_host_name(ssl.get(), host.c_str());
  // SSL_set1_host takes a DNS name or an IP address. An empty one would turn the check off.
  if (context.checks_host_name && (host.empty() || SSL_set1_host(ssl.get(), host.c_str()) != 1))
    return fail("cannot check a certificate against the host name '{}'", printable(host));
  return ssl;
}

}  // namespace topickeeper
