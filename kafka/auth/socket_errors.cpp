#include "kafka/auth/security.h"

namespace topickeeper::kafka {

Error explain_socket_error(const SocketError& error) {
  switch (error.cause) {
    case SocketError::Cause::closed_by_peer:
      return {"the broker closed the connection", "", error.code};
    case SocketError::Cause::not_tls:
      return {"the port does not seem to speak TLS: " + error.detail,
              "use the broker's TLS port, or set security.protocol to PLAINTEXT or SASL_PLAINTEXT",
              error.code};
    case SocketError::Cause::wrong_host_name:
      return {"the broker's certificate is not for the host name " + error.detail,
              "use a name that the certificate lists", error.code};
    case SocketError::Cause::untrusted_certificate:
      return {"the broker's certificate is not trusted: " + error.detail,
              "ssl.truststore.location must hold the authority that issued it", error.code};
    case SocketError::Cause::client_certificate_missing:
      return {"the broker requires a client certificate",
              "set ssl.keystore.location, or ssl.keystore.key and ssl.keystore.certificate.chain",
              error.code};
    case SocketError::Cause::client_certificate_refused:
      return {"the broker did not accept our client certificate",
              "check that it has not expired, and that the broker trusts its issuer", error.code};
    case SocketError::Cause::other:
      break;
  }
  return {error.detail, "", error.code};
}

}  // namespace topickeeper::kafka
