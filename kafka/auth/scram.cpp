#include "kafka/auth/scram.h"

#include <array>
#include <mutex>

#include <sasl/sasl.h>

#include "base/text.h"

namespace topickeeper::kafka::auth {
namespace {

// Cyrus SASL has global state, and no locks of its own.
std::mutex cyrus_mutex;

int discard_cyrus_log(void* /*context*/, int /*level*/, const char* /*message*/) { return SASL_OK; }

int start_cyrus() {
  // Cyrus keeps every kind of callback under one type, and logs to syslog without this one.
  const auto log = reinterpret_cast<int (*)()>(reinterpret_cast<void (*)()>(discard_cyrus_log));
  static const std::array<sasl_callback_t, 4> callbacks{
      {{SASL_CB_LOG, log}, {SASL_CB_AUTHNAME}, {SASL_CB_PASS}, {SASL_CB_LIST_END}}};
  static const int status = sasl_client_init(callbacks.data());
  return status;
}

class ScramExchange final : public SaslExchange {
 public:
  ScramExchange(std::string mechanism, std::string user, std::string password)
      : mechanism_(std::move(mechanism)), user_(std::move(user)), password_(std::move(password)) {}
  ScramExchange(const ScramExchange&) = delete;
  ScramExchange& operator=(const ScramExchange&) = delete;

  ~ScramExchange() override {
    const std::scoped_lock lock(cyrus_mutex);
    sasl_dispose(&connection_);
  }

  Result<std::optional<std::string>> respond(std::string_view challenge) override {
    const std::scoped_lock lock(cyrus_mutex);
    const bool first = connection_ == nullptr;
    if (first &&
        (start_cyrus() != SASL_OK || sasl_client_new("kafka", "broker", nullptr, nullptr, nullptr,
                                                     0, &connection_) != SASL_OK)) {
      return fail(Error{.message = "cannot start Cyrus SASL", .code = ErrorCode::rejected});
    }
    sasl_interact_t* questions = nullptr;
    const char* message = nullptr;
    unsigned size = 0;
    while (true) {
      const int status = first ? sasl_client_start(connection_, mechanism_.c_str(), &questions,
                                                   &message, &size, nullptr)
                               : sasl_client_step(connection_, challenge.data(),
                                                  static_cast<unsigned>(challenge.size()),
                                                  &questions, &message, &size);
      if (status == SASL_OK) return std::nullopt;
      if (status == SASL_CONTINUE) return std::string(message, size);
      if (status != SASL_INTERACT) return fail(explain(status));
      answer(questions);
    }
  }

 private:
  void answer(sasl_interact_t* question) const {
    for (; question->id != SASL_CB_LIST_END; ++question) {
      std::string_view reply = "";  // NOLINT(readability-redundant-string-init): never null
      if (question->id == SASL_CB_AUTHNAME) reply = user_;
      if (question->id == SASL_CB_PASS) reply = password_;
      question->result = reply.data();
      question->len = static_cast<unsigned>(reply.size());
    }
  }

  Error explain(int status) const {
    if (status == SASL_NOMECH) {
      return {fmt::format("Cyrus SASL has no module for {}", mechanism_),
              "install its SCRAM module: libsasl2-modules on Debian", ErrorCode::rejected};
    }
    return {.message = fmt::format("the broker's {} reply cannot be trusted: {}", mechanism_,
                                   printable(sasl_errdetail(connection_))),
            .code = ErrorCode::rejected};
  }

  std::string mechanism_;
  std::string user_;
  std::string password_;
  sasl_conn_t* connection_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<SaslExchange>> begin_scram(const std::string& mechanism,
                                                  const std::string& user,
                                                  const std::string& password) {
  return std::make_unique<ScramExchange>(mechanism, user, password);
}

}  // namespace topickeeper::kafka::auth
