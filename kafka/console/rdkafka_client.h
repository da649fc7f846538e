#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include <librdkafka/rdkafka.h>

#include "kafka/console/console.h"

namespace topickeeper::kafka {

// The keys are librdkafka's property names. The values may be secret.
using RdkafkaSettings = std::map<std::string, std::string>;

// Translates client.properties, which `load_security` has accepted. A security setting that
// librdkafka cannot honour is an error. Any other setting that has no effect gives a warning.
Result<RdkafkaSettings> rdkafka_settings(const ConsoleOptions& options);

template <typename T>
using RdkafkaOwned = std::unique_ptr<T, void (*)(T*)>;

// A librdkafka handle and one topic. Its callbacks fill in the public fields while it is polled.
class RdkafkaClient {
 public:
  RdkafkaClient() = default;
  RdkafkaClient(const RdkafkaClient&) = delete;
  RdkafkaClient& operator=(const RdkafkaClient&) = delete;
  ~RdkafkaClient() = default;

  // Precedence, from lowest to highest: `defaults`, client.properties, `overrides`.
  Result<void> open(rd_kafka_type_t type, const ConsoleOptions& options, RdkafkaSettings defaults,
                    RdkafkaSettings overrides);

  rd_kafka_t* handle() const { return handle_.get(); }
  rd_kafka_topic_t* topic() const { return topic_.get(); }

  // The value that `open` chose for one of librdkafka's properties, in lower case, or "".
  std::string setting(const std::string& name) const;

  int64_t acknowledged = 0;
  std::optional<std::set<int>> assignment;  // a consumer's; not set while it joins its group
  std::optional<Error> failure;             // the first error that librdkafka will not recover from

 private:
  static void on_error(rd_kafka_t* handle, int code, const char* reason, void* self);
  static void on_token_refresh(rd_kafka_t* handle, const char* config, void* self);
  static void on_rebalance(rd_kafka_t* handle, rd_kafka_resp_err_t event,
                           rd_kafka_topic_partition_list_t* partitions, void* self);
  static void on_delivery(rd_kafka_t* handle, const rd_kafka_message_t* message, void* self);

  ConsoleOptions options_;
  RdkafkaSettings settings_;
  bool warned_of_outage_ = false;
  RdkafkaOwned<rd_kafka_t> handle_{nullptr, rd_kafka_destroy};
  RdkafkaOwned<rd_kafka_topic_t> topic_{nullptr, rd_kafka_topic_destroy};
};

}  // namespace topickeeper::kafka
