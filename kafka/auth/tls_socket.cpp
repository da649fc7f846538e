#include "kafka/auth/tls_socket.h"

#include <array>

#include <openssl/x509v3.h>

#include "base/text.h"

namespace topickeeper::kafka::auth {
namespace {

// OpenSSL works on memory buffers, which leaves deadlines and SIGPIPE to TcpSocket.
class TlsSocket final : public Socket {
 public:
  TlsSocket(std::unique_ptr<TcpSocket> tcp, SSL_CTX* context, std::string host)
      : tcp_(std::move(tcp)), ssl_(SSL_new(context)), host_(std::move(host)) {}

  Result<void> shake_hands(bool checks_host_name, Instant deadline) {
    if (!ssl_) return fail("cannot set up TLS: {}", take_openssl_reason());
    SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_cert_cb(ssl_.get(), note_certificate_request, this);
    const bool is_address =
        Owned<ASN1_OCTET_STRING, ASN1_OCTET_STRING_free>(a2i_IPADDRESS(host_.c_str())) != nullptr;
    if (!is_address) SSL_set_tlsext_host_name(ssl_.get(), host_.c_str());
    // SSL_set1_host takes a DNS name or an IP address. An empty one would turn the check off.
    if (checks_host_name && (host_.empty() || SSL_set1_host(ssl_.get(), host_.c_str()) != 1)) {
      return fail("cannot check a certificate against the host name '{}'", printable(host_));
    }
    return drive([&] { return SSL_connect(ssl_.get()); }, deadline);
  }

  Result<void> write(std::string_view bytes, Instant deadline) override {
    if (bytes.empty()) return {};
    size_t written = 0;
    return drive([&] { return SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &written); },
                 deadline);
  }

  Result<std::string> read(size_t size, Instant deadline) override {
    return read_exactly(*this, size, deadline);
  }

  Result<size_t> read_some(std::span<char> buffer, Instant deadline) {
    size_t got = 0;
    const auto done = drive(
        [&] { return SSL_read_ex(ssl_.get(), buffer.data(), buffer.size(), &got); }, deadline);
    if (!done) return fail(done.error());
    accepted_ = true;
    return got;
  }

 private:
  static int note_certificate_request(SSL* /*ssl*/, void* socket) {
    static_cast<TlsSocket*>(socket)->certificate_requested_ = true;
    return 1;
  }

  // Repeats an OpenSSL call, carrying bytes both ways, until it succeeds.
  template <typename Call>
  Result<void> drive(const Call& call, Instant deadline) {
    while (true) {
      ERR_clear_error();
      const int outcome = SSL_get_error(ssl_.get(), call());
      auto sent = send_pending(deadline);
      if (outcome != SSL_ERROR_NONE && outcome != SSL_ERROR_WANT_READ) {
        return fail(explain_tls_failure(outcome));
      }
      // If the broker has hung up, the next read finds the alert that says why.
      if (!sent && (accepted_ || !tcp_->dropped())) return sent;
      if (outcome == SSL_ERROR_NONE) return {};
      if (const auto received = receive(deadline); !received) {
        return fail(explain_silence(received.error()));
      }
    }
  }

  Result<void> send_pending(Instant deadline) {
    BIO* outgoing = SSL_get_wbio(ssl_.get());
    std::string bytes(BIO_ctrl_pending(outgoing), '\0');
    if (bytes.empty()) return {};
    BIO_read(outgoing, bytes.data(), static_cast<int>(bytes.size()));
    return tcp_->write(bytes, deadline);
  }

  Result<void> receive(Instant deadline) {
    std::array<char, 65536> buffer;
    const auto got = tcp_->read_some(buffer, deadline);
    if (!got) return fail(got.error());
    BIO_write(SSL_get_rbio(ssl_.get()), buffer.data(), static_cast<int>(*got));
    heard_from_ = true;
    return {};
  }

  static Error port_without_tls(std::string_view symptom, ErrorCode code) {
    return {fmt::format("the port does not seem to speak TLS: {}", symptom),
            "use the broker's TLS port, or set security.protocol to PLAINTEXT or SASL_PLAINTEXT",
            code};
  }

  Error client_certificate_refusal(ErrorCode code) const {
    if (SSL_get_certificate(ssl_.get())) {
      return {"the broker did not accept our client certificate",
              "check that it has not expired, and that the broker trusts its issuer", code};
    }
    return {"the broker requires a client certificate",
            "set ssl.keystore.location, or ssl.keystore.key and ssl.keystore.certificate.chain",
            code};
  }

  // A broker that is restarting hangs up in the same way, so none of these is lasting.
  Error explain_silence(Error error) const {
    if (accepted_ || !tcp_->dropped()) return error;
    if (!heard_from_) return port_without_tls("it hung up on the handshake", ErrorCode::unknown);
    return certificate_requested_ ? client_certificate_refusal(ErrorCode::unknown) : error;
  }

  Error explain_distrust(long verdict) const {
    if (verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH) {
      return {fmt::format("the broker's certificate is not for the host name {}", printable(host_)),
              "use a name that the certificate lists", ErrorCode::rejected};
    }
    return {fmt::format("the broker's certificate is not trusted: {}",
                        X509_verify_cert_error_string(verdict)),
            "ssl.truststore.location must hold the authority that issued it", ErrorCode::rejected};
  }

  Error explain_tls_failure(int outcome) const {
    const int code = ERR_GET_REASON(ERR_peek_error());
    const std::string reason = take_openssl_reason();
    if (outcome == SSL_ERROR_ZERO_RETURN) return {"the broker closed the connection"};
    if (accepted_) return {"TLS failed: " + reason};
    if (const long verdict = SSL_get_verify_result(ssl_.get()); verdict != X509_V_OK) {
      return explain_distrust(verdict);
    }
    if (code == SSL_R_WRONG_VERSION_NUMBER)
      return port_without_tls("it answered in plain", ErrorCode::rejected);
    const bool is_alert = code >= SSL_AD_REASON_OFFSET;
    if (is_alert && certificate_requested_) return client_certificate_refusal(ErrorCode::rejected);
    return {.message = "the TLS handshake failed: " + reason,
            .code = is_alert ? ErrorCode::rejected : ErrorCode::unknown};
  }

  std::unique_ptr<TcpSocket> tcp_;
  Owned<SSL, SSL_free> ssl_;
  std::string host_;
  bool heard_from_ = false;
  bool certificate_requested_ = false;
  bool accepted_ = false;  // the broker has sent data, so it is content with the handshake
};

}  // namespace

Result<std::unique_ptr<Socket>> start_tls(std::unique_ptr<TcpSocket> tcp, const TlsContext& context,
                                          const std::string& host, Instant deadline) {
  auto socket = std::make_unique<TlsSocket>(std::move(tcp), context.openssl.get(), host);
  const auto shaken = socket->shake_hands(context.checks_host_name, deadline);
  if (!shaken) return fail(shaken.error());
  return socket;
}

}  // namespace topickeeper::kafka::auth
