#include "kafka/console/rdkafka_client.h"

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::kafka {

Result<void> RdkafkaClient::open(rd_kafka_type_t type, const ConsoleOptions& options,
                                 RdkafkaSettings defaults, RdkafkaSettings overrides) {
  auto given = rdkafka_settings(options);
  if (!given) return fail(given.error());
  settings_ = std::move(overrides);
  settings_.merge(*given);
  settings_.merge(defaults);
  options_ = options;

  std::array<char, 512> reason{};
  RdkafkaOwned<rd_kafka_conf_t> conf(rd_kafka_conf_new(), rd_kafka_conf_destroy);
  for (const auto& [name, value] : settings_) {
    const auto set =
        rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), reason.data(), reason.size());
    // The reason quotes the value, which may be secret.
    if (set != RD_KAFKA_CONF_OK) return fail("librdkafka does not accept the value of {}", name);
  }
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), [](const rd_kafka_t*, int, const char*, const char*) {});
  rd_kafka_conf_set_error_cb(conf.get(), on_error);
  if (type == RD_KAFKA_PRODUCER) rd_kafka_conf_set_dr_msg_cb(conf.get(), on_delivery);
  if (type == RD_KAFKA_CONSUMER) rd_kafka_conf_set_rebalance_cb(conf.get(), on_rebalance);

  const bool uses_tokens = options.security->sasl().bearer != nullptr;
  if (uses_tokens) {
    rd_kafka_conf_set_oauthbearer_token_refresh_cb(conf.get(), on_token_refresh);
    rd_kafka_conf_enable_sasl_queue(conf.get(), 1);
  }

  rd_kafka_conf_t* raw_conf = conf.release();
  handle_.reset(rd_kafka_new(type, raw_conf, reason.data(), reason.size()));
  if (!handle_) {
    conf.reset(raw_conf);
    return fail("cannot start librdkafka: {}", printable(reason.data()));
  }
  // Refresh tokens on librdkafka's own thread, because ours may be blocked on standard input.
  if (const RdkafkaOwned<rd_kafka_error_t> error(
          uses_tokens ? rd_kafka_sasl_background_callbacks_enable(handle()) : nullptr,
          rd_kafka_error_destroy);
      error) {
    return fail("cannot start librdkafka: {}", rd_kafka_error_string(error.get()));
  }
  topic_.reset(rd_kafka_topic_new(handle(), options.topic.c_str(), nullptr));
  if (!topic_) return fail("cannot use the topic: {}", rd_kafka_err2str(rd_kafka_last_error()));
  return {};
}

std::string RdkafkaClient::setting(const std::string& name) const {
  return lower_case(value_in(settings_, name).value_or(""));
}

void RdkafkaClient::on_rebalance(rd_kafka_t* handle, rd_kafka_resp_err_t event,
                                 rd_kafka_topic_partition_list_t* partitions, void* self) {
  std::optional<std::set<int>>& assigned = static_cast<RdkafkaClient*>(self)->assignment;
  assigned.reset();
  if (event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
    assigned.emplace();
    for (const auto& entry : std::span(partitions->elems, static_cast<size_t>(partitions->cnt)))
      assigned->insert(entry.partition);
  }
  rd_kafka_assign(handle, assigned ? partitions : nullptr);
}

void RdkafkaClient::on_error(rd_kafka_t* /*handle*/, int code, const char* reason, void* self) {
  auto& client = *static_cast<RdkafkaClient*>(self);
  if (client.failure) return;
  if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION) {
    const bool scram = client.options_.security->sasl().mechanism.starts_with("SCRAM");
    client.failure =
        Error{printable(reason), scram ? "SCRAM against Kafka 4 needs librdkafka 2.6.1" : ""};
  } else if (code == RD_KAFKA_RESP_ERR__SSL || code == RD_KAFKA_RESP_ERR__FATAL) {
    client.failure = Error{printable(reason)};
  } else if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN &&
             !std::exchange(client.warned_of_outage_, true)) {
    client.options_.warn("no broker can be reached; trying again");
  }
}

void RdkafkaClient::on_token_refresh(rd_kafka_t* handle, const char* /*config*/, void* self) {
  const ConsoleOptions& options = static_cast<RdkafkaClient*>(self)->options_;
  const auto bearer = options.security->sasl().bearer(
      {options.brokers.substr(0, options.brokers.find(':')), Clock::now() + options.timeout});
  if (!bearer) {
    rd_kafka_oauthbearer_set_token_failure(handle, bearer.error().message.c_str());
    return;
  }
  std::vector<const char*> extensions;
  for (const auto& [name, value] : bearer->extensions)
    extensions.insert(extensions.end(), {name.c_str(), value.c_str()});
  // This is not the token's real expiry, only when librdkafka calls us again. `Security` caches the
  // token and renews it when needed.
  const int64_t refresh_at_ms =
      epoch_ms(std::chrono::system_clock::now() + std::chrono::seconds(10));
  std::array<char, 512> reason{};
  if (rd_kafka_oauthbearer_set_token(handle, bearer->token.c_str(), refresh_at_ms, "topickeeper",
                                     extensions.data(), extensions.size(), reason.data(),
                                     reason.size())) {
    rd_kafka_oauthbearer_set_token_failure(
        handle, "librdkafka does not accept the token or its extensions");
  }
}

void RdkafkaClient::on_delivery(rd_kafka_t* /*handle*/, const rd_kafka_message_t* message,
                                void* self) {
  auto& client = *static_cast<RdkafkaClient*>(self);
  if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    ++client.acknowledged;
  } else if (!client.failure) {
    client.failure = Error{rd_kafka_err2str(message->err)};
  }
}

}  // namespace topickeeper::kafka
