// SCRAM (RFC 5802) and DIGEST-MD5 (RFC 2831), through Cyrus SASL. An exchange completes only once
// the server has proved that it also knows the password.

#include <array>
#include <mutex>
#include <utility>

#include <sasl/sasl.h>

#include "base/text.h"
#include "kafka/auth/sasl.h"

namespace topickeeper::kafka::auth {
namespace {

// Cyrus SASL has global state, and no locks of its own.
std::mutex cyrus_mutex;

int discard_cyrus_log(void* /*context*/, int /*level*/, const char* /*message*/) { return SASL_OK; }

int start_cyrus() {
  // Without a log callback, Cyrus writes to syslog. It takes all callbacks as one function type.
  const auto log = reinterpret_cast<int (*)()>(reinterpret_cast<void (*)()>(discard_cyrus_log));
  static const std::array<sasl_callback_t, 4> callbacks{
      {{SASL_CB_LOG, log}, {SASL_CB_AUTHNAME}, {SASL_CB_PASS}, {SASL_CB_LIST_END}}};
  static const int status = sasl_client_init(callbacks.data());
  return status;
}

struct CyrusService {
  const char* name;
  const char* host;
  const char* subject;  // in messages
  bool server_speaks_first;
};

// SCRAM does not use the name or the host. ZooKeeper's servers all expect the same host.
constexpr CyrusService broker_service{"kafka", "broker", "the broker", false};
constexpr CyrusService zookeeper_service{"zookeeper", "zk-sasl-md5", "the server", true};

class CyrusExchange final : public SaslExchange {
 public:
  CyrusExchange(CyrusService service, std::string mechanism, PasswordCredentials credentials)
      : service_(service), mechanism_(std::move(mechanism)), credentials_(std::move(credentials)) {}
  CyrusExchange(const CyrusExchange&) = delete;
  CyrusExchange& operator=(const CyrusExchange&) = delete;

  ~CyrusExchange() override {
    const std::scoped_lock lock(cyrus_mutex);
    sasl_dispose(&connection_);
  }

  Result<std::optional<std::string>> respond(std::string_view challenge) override {
    const std::scoped_lock lock(cyrus_mutex);
    const bool first = connection_ == nullptr;
    if (first &&
        (start_cyrus() != SASL_OK || sasl_client_new(service_.name, service_.host, nullptr, nullptr,
                                                     nullptr, 0, &connection_) != SASL_OK)) {
      return fail(ErrorCode::unsupported, "cannot start Cyrus SASL");
    }
    if (!first && challenge.empty())
      return fail(ErrorCode::unauthenticated, "{} did not go on with the {} login",
                  service_.subject, mechanism_);
    sasl_interact_t* prompts = nullptr;
    const char* message = nullptr;
    unsigned size = 0;
    while (true) {
      const int status = first ? sasl_client_start(connection_, mechanism_.c_str(), &prompts,
                                                   &message, &size, nullptr)
                               : sasl_client_step(connection_, challenge.data(),
                                                  static_cast<unsigned>(challenge.size()), &prompts,
                                                  &message, &size);
      if (status == SASL_OK) return std::nullopt;
      // Cyrus offers to resume its last DIGEST-MD5 login, which Java's servers cannot do.
      if (status == SASL_CONTINUE && first && service_.server_speaks_first) return "";
      if (status == SASL_CONTINUE) return std::string(message, size);
      if (status != SASL_INTERACT) return fail(explain(status));
      answer(prompts);
    }
  }

 private:
  void answer(sasl_interact_t* prompt) const {
    for (; prompt->id != SASL_CB_LIST_END; ++prompt) {
      std::string_view reply = "";  // NOLINT(readability-redundant-string-init): never null
      if (prompt->id == SASL_CB_AUTHNAME) reply = credentials_.user;
      if (prompt->id == SASL_CB_PASS) reply = credentials_.password;
      prompt->result = reply.data();
      prompt->len = static_cast<unsigned>(reply.size());
    }
  }

  Error explain(int status) const {
    if (status == SASL_NOMECH) {
      return {fmt::format("Cyrus SASL has no module for {}", mechanism_),
              "install its modules: libsasl2-modules on Debian", ErrorCode::unsupported};
    }
    return {.message = fmt::format("{}'s {} reply cannot be trusted: {}", service_.subject,
                                   mechanism_, printable(sasl_errdetail(connection_))),
            .code = ErrorCode::unauthenticated};
  }

  CyrusService service_;
  std::string mechanism_;
  PasswordCredentials credentials_;
  sasl_conn_t* connection_ = nullptr;
};

SaslLogin cyrus_login(CyrusService service, const std::string& mechanism,
                      const PasswordCredentials& credentials) {
  return credentials.login(mechanism, [=](const LoginRequest& /*request*/) {
    return std::make_unique<CyrusExchange>(service, mechanism, credentials);
  });
}

}  // namespace

Result<SaslLogin> load_scram(const SaslConfig& config) {
  return password_credentials(config).map([&](const PasswordCredentials& credentials) {
    return cyrus_login(broker_service, config.mechanism, credentials);
  });
}

SaslLogin zookeeper_digest_md5_login(const PasswordCredentials& credentials) {
  return cyrus_login(zookeeper_service, "DIGEST-MD5", credentials);
}

}  // namespace topickeeper::kafka::auth
