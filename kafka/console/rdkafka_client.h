#pragma once

#include <librdkafka/rdkafka.h>

#include "kafka/console/rdkafka_settings.h"

namespace topickeeper::kafka {

template <typename T>
using RdkafkaOwned = std::unique_ptr<T, void (*)(T*)>;

// A librdkafka handle and one topic. Its callbacks fill in the public fields while it is polled.
class RdkafkaClient {
 public:
  RdkafkaClient() = default;
  RdkafkaClient(const RdkafkaClient&) = delete;
  RdkafkaClient& operator=(const RdkafkaClient&) = delete;
  ~RdkafkaClient() = default;

  // client.properties overrides `defaults`, and `fixed` overrides that.
  Result<void> open(rd_kafka_type_t type, const ConsoleOptions& options, RdkafkaSettings defaults,
                    RdkafkaSettings fixed);

  rd_kafka_t* handle() const { return handle_.get(); }
  rd_kafka_topic_t* topic() const { return topic_.get(); }

  int64_t acknowledged = 0;
  std::optional<Error> failure;  // the first that trying again will not mend

 private:
  static void on_error(rd_kafka_t* handle, int code, const char* reason, void* self);
  static void on_token_wanted(rd_kafka_t* handle, const char* config, void* self);
  static void on_delivery(rd_kafka_t* handle, const rd_kafka_message_t* message, void* self);

  ConsoleOptions options_;
  bool warned_of_outage_ = false;
  RdkafkaOwned<rd_kafka_t> handle_{nullptr, rd_kafka_destroy};
  RdkafkaOwned<rd_kafka_topic_t> topic_{nullptr, rd_kafka_topic_destroy};
};

}  // namespace topickeeper::kafka
