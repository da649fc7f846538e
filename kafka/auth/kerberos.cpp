#include <cstdlib>
#include <mutex>
#include <vector>

#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <krb5.h>

#include "base/text.h"
#include "kafka/auth/sasl.h"

// SASL GSSAPI (RFC 4752), through MIT Kerberos. The library finds the KDC in krb5.conf, and gets
// new tickets from a keytab as they expire. Its own timeouts apply to the KDC.
namespace topickeeper::kafka::auth {
namespace {

struct KerberosClient {
  std::string service{};
  std::string principal{};  // if empty, the first of the keytab, or that of the ticket cache
  std::string keytab{};
  std::string cache{};  // if empty, the user's default
};

struct GssBuffer : gss_buffer_desc {
  GssBuffer() : gss_buffer_desc{} {}
  GssBuffer(const GssBuffer&) = delete;
  GssBuffer& operator=(const GssBuffer&) = delete;
  ~GssBuffer() {
    OM_uint32 ignored = 0;
    gss_release_buffer(&ignored, this);
  }
  std::string text() const {
    return length == 0 ? "" : std::string(static_cast<const char*>(value), length);
  }
};

template <typename Handle, OM_uint32 (*Release)(OM_uint32*, Handle*)>
struct GssHandle {
  Handle handle = nullptr;
  GssHandle() = default;
  GssHandle(const GssHandle&) = delete;
  GssHandle& operator=(const GssHandle&) = delete;
  ~GssHandle() {
    OM_uint32 ignored = 0;
    if (handle) Release(&ignored, &handle);
  }
};

OM_uint32 release_context(OM_uint32* minor, gss_ctx_id_t* context) {
  return gss_delete_sec_context(minor, context, GSS_C_NO_BUFFER);
}

using GssName = GssHandle<gss_name_t, gss_release_name>;
using GssCredential = GssHandle<gss_cred_id_t, gss_release_cred>;

gss_buffer_desc buffer_of(std::string& bytes) { return {bytes.size(), bytes.data()}; }

// `call` takes the place for the mechanism's own status, and returns that of GSS-API.
Result<OM_uint32> gss_call(std::string_view doing, const auto& call) {
  OM_uint32 minor = 0;
  const OM_uint32 major = call(&minor);
  if (GSS_ERROR(major) == 0) return major;
  GssBuffer reason;
  OM_uint32 ignored = 0;
  OM_uint32 more = 0;
  gss_display_status(&ignored, minor != 0 ? minor : major,
                     minor != 0 ? GSS_C_MECH_CODE : GSS_C_GSS_CODE, GSS_C_NO_OID, &more, &reason);
  return fail(Error{fmt::format("Kerberos cannot {}: {}", doing, printable(reason.text())),
                    "check the principal, the keytab or kinit, the service name, and krb5.conf",
                    ErrorCode::unauthenticated});
}

Result<OM_uint32> import_name(std::string text, gss_OID type, GssName& name) {
  gss_buffer_desc buffer = buffer_of(text);
  return gss_call("read the name " + printable(text), [&](OM_uint32* minor) {
    return gss_import_name(minor, &buffer, type, &name.handle);
  });
}

Result<OM_uint32> acquire_credential(const KerberosClient& client, GssCredential& credential) {
  GssName name;
  if (!client.principal.empty()) {
    if (auto imported = import_name(client.principal, GSS_KRB5_NT_PRINCIPAL_NAME, name); !imported)
      return imported;
  }
  std::vector<gss_key_value_element_desc> sources;
  if (!client.keytab.empty()) sources.push_back({"client_keytab", client.keytab.c_str()});
  if (!client.cache.empty()) sources.push_back({"ccache", client.cache.c_str()});
  const gss_key_value_set_desc store{static_cast<OM_uint32>(sources.size()), sources.data()};
  gss_OID_set_desc only_kerberos{1, gss_mech_krb5};
  // Two threads must not fill one ticket cache at once.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const std::string doing = "get a ticket" +
                            (client.principal.empty() ? "" : " for " + client.principal) +
                            (client.keytab.empty() ? "" : " from the keytab " + client.keytab);
  return gss_call(printable(doing), [&](OM_uint32* minor) {
    return gss_acquire_cred_from(minor, name.handle, GSS_C_INDEFINITE, &only_kerberos,
                                 GSS_C_INITIATE, sources.empty() ? GSS_C_NO_CRED_STORE : &store,
                                 &credential.handle, nullptr, nullptr);
  });
}

class KerberosExchange final : public SaslExchange {
 public:
  Result<OM_uint32> start(const KerberosClient& client, const std::string& host) {
    service_text_ = printable(client.service + "/" + host);
    return acquire_credential(client, credential_).and_then([&](OM_uint32 /*status*/) {
      return import_name(client.service + "@" + host, GSS_C_NT_HOSTBASED_SERVICE, service_);
    });
  }

  Result<std::optional<std::string>> respond(std::string_view challenge) override {
    if (phase_ == Phase::done) return std::nullopt;
    std::string received(challenge);
    gss_buffer_desc input = buffer_of(received);
    GssBuffer output;
    const auto sent = phase_ == Phase::context ? extend_context(input, output)
                                               : decline_security_layer(input, output);
    return sent.map([&](OM_uint32 /*status*/) { return std::optional(output.text()); });
  }

  bool expects_challenge() const override { return phase_ != Phase::done; }

  std::string failure_hint() const override {
    return "check sasl.kerberos.service.name, and that the broker's principal is " + service_text_;
  }

 private:
  enum class Phase { context, security_layer, done };

  Result<OM_uint32> extend_context(gss_buffer_desc& input, GssBuffer& output) {
    auto status = gss_call("log in to " + service_text_, [&](OM_uint32* minor) {
      return gss_init_sec_context(
          minor, credential_.handle, &context_.handle, service_.handle, gss_mech_krb5,
          GSS_C_MUTUAL_FLAG | GSS_C_SEQUENCE_FLAG | GSS_C_INTEG_FLAG, 0, GSS_C_NO_CHANNEL_BINDINGS,
          &input, nullptr, &output, nullptr, nullptr);
    });
    if (status == OM_uint32{GSS_S_COMPLETE}) phase_ = Phase::security_layer;
    return status;
  }

  // Kafka uses Kerberos only to log in. The offer is still verified, since it is the broker's.
  Result<OM_uint32> decline_security_layer(gss_buffer_desc& input, GssBuffer& output) {
    phase_ = Phase::done;
    GssBuffer offer;
    std::string no_layer("\x01\x00\x00\x00", 4);
    gss_buffer_desc choice = buffer_of(no_layer);
    return gss_call("finish the login", [&](OM_uint32* minor) {
      const OM_uint32 status = gss_unwrap(minor, context_.handle, &input, &offer, nullptr, nullptr);
      return GSS_ERROR(status) != 0 ? status
                                    : gss_wrap(minor, context_.handle, 0, GSS_C_QOP_DEFAULT,
                                               &choice, nullptr, &output);
    });
  }

  GssCredential credential_;
  GssName service_;
  std::string service_text_;
  GssHandle<gss_ctx_id_t, release_context> context_;
  Phase phase_ = Phase::context;
};

// The cache of the user's collection that has the principal's tickets. Empty if none has.
std::string cache_of(const std::string& name) {
  krb5_context context = nullptr;
  if (name.empty() || krb5_init_context(&context) != 0) return "";
  krb5_principal principal = nullptr;
  krb5_ccache cache = nullptr;
  std::string found;
  if (krb5_parse_name(context, name.c_str(), &principal) == 0 &&
      krb5_cc_cache_match(context, principal, &cache) == 0) {
    found =
        fmt::format("{}:{}", krb5_cc_get_type(context, cache), krb5_cc_get_name(context, cache));
    krb5_cc_close(context, cache);
  }
  krb5_free_principal(context, principal);
  krb5_free_context(context);
  return found;
}

// librdkafka takes its tickets from the default cache, so that is pointed at ours.
Result<SaslLogin::Settings> prepare_rdkafka_kerberos(const KerberosClient& client) {
  GssCredential credential;
  if (auto acquired = acquire_credential(client, credential); !acquired)
    return fail(acquired.error());
  const std::string cache = client.cache.empty() ? cache_of(client.principal) : client.cache;
  if (!cache.empty()) ::setenv("KRB5CCNAME", cache.c_str(), 1);
  if (!client.keytab.empty()) ::setenv("KRB5_CLIENT_KTNAME", client.keytab.c_str(), 1);
  return SaslLogin::Settings{{"sasl.mechanisms", "GSSAPI"},
                             {"sasl.kerberos.service.name", client.service},
                             {"sasl.kerberos.min.time.before.relogin", "0"}};  // never run kinit
}

}  // namespace

Result<SaslLogin> load_kerberos(const SaslConfig& config) {
  const Properties& properties = config.properties;
  KerberosClient client{.service = properties.get("sasl.kerberos.service.name"),
                        .principal = config.option("principal"),
                        .cache = config.option("ticketCache")};
  if (client.service.empty()) client.service = config.option("serviceName");
  if (client.service.empty() && !properties.has("sasl.mechanism"))
    return properties.reject(
        "sasl.mechanism",
        "sasl.mechanism is not set, and its default, Kerberos, needs sasl.kerberos.service.name");
  if (client.service.empty())
    return properties.reject("sasl.mechanism", "Kerberos needs sasl.kerberos.service.name",
                             "it is usually kafka");
  if (lower_case(config.option("useKeyTab")) == "true") {
    client.keytab = config.option("keyTab");
    if (client.keytab.empty()) return properties.reject(jaas_key, "useKeyTab needs a keyTab");
    // The user's own ticket cache is left as it is.
    client.cache = "MEMORY:topickeeper-" + random_id();
  }
  const auto begin =
      [client](const LoginRequest& request) -> Result<std::unique_ptr<SaslExchange>> {
    auto exchange = std::make_unique<KerberosExchange>();
    if (auto started = exchange->start(client, request.host); !started)
      return fail(started.error());
    return exchange;
  };
  return SaslLogin{.mechanism = config.mechanism, .begin = begin, .prepare_rdkafka = [client] {
                     return prepare_rdkafka_kerberos(client);
                   }};
}

}  // namespace topickeeper::kafka::auth
