#include "kafka/records/rdkafka_client.h"

#include <array>
#include <utility>

#include "base/text.h"

namespace topickeeper::kafka {

Result<void> RdkafkaClient::open(rd_kafka_type_t type, const RecordOptions& options,
                                 RdkafkaSettings defaults, RdkafkaSettings fixed) {
  auto given = rdkafka_settings(options);
  if (!given) return fail(given.error());
  RdkafkaSettings settings = std::move(fixed);
  settings.merge(*given);
  settings.merge(defaults);
  warn_ = options.warn;

  std::array<char, 512> reason{};
  RdkafkaOwned<rd_kafka_conf_t> conf(rd_kafka_conf_new(), rd_kafka_conf_destroy);
  for (const auto& [name, value] : settings) {
    const auto set =
        rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), reason.data(), reason.size());
    // The reason quotes the value, which may be secret.
    if (set != RD_KAFKA_CONF_OK) return fail("librdkafka does not accept the value of {}", name);
  }
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), [](const rd_kafka_t*, int, const char*, const char*) {});
  rd_kafka_conf_set_error_cb(conf.get(), on_error);
  if (type == RD_KAFKA_PRODUCER) rd_kafka_conf_set_dr_msg_cb(conf.get(), on_delivery);

  rd_kafka_conf_t* handed_over = conf.release();
  handle_.reset(rd_kafka_new(type, handed_over, reason.data(), reason.size()));
  if (!handle_) {
    conf.reset(handed_over);
    return fail("cannot start librdkafka: {}", printable(reason.data()));
  }
  topic_.reset(rd_kafka_topic_new(handle(), options.topic.c_str(), nullptr));
  if (!topic_) return fail("cannot use the topic: {}", rd_kafka_err2str(rd_kafka_last_error()));
  return {};
}

void RdkafkaClient::on_error(rd_kafka_t* /*handle*/, int code, const char* reason, void* self) {
  auto& client = *static_cast<RdkafkaClient*>(self);
  if (client.failure) return;
  if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION) {
    client.failure = Error{printable(reason), "SCRAM against Kafka 4 needs librdkafka 2.6.1"};
  } else if (code == RD_KAFKA_RESP_ERR__SSL || code == RD_KAFKA_RESP_ERR__FATAL) {
    client.failure = Error{printable(reason)};
  } else if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN &&
             !std::exchange(client.warned_of_outage_, true)) {
    client.warn_("no broker can be reached; trying again");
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
