#include <algorithm>
#include <vector>

#include "base/text.h"
#include "kafka/console/rdkafka_client.h"

namespace topickeeper::kafka {
namespace {

class RdkafkaProducer final : public Producer {
 public:
  Result<void> open(const ConsoleOptions& options) {
    const int64_t timeout_ms = std::min<int64_t>(options.timeout.count(), INT32_MAX);
    // Without idempotence, only one request at a time keeps a retry from reordering records.
    const RdkafkaSettings ordering = options.allows_idempotence
                                         ? RdkafkaSettings{{"enable.idempotence", "true"}}
                                         : RdkafkaSettings{{"max.in.flight", "1"}};
    // With Java's partitioner, a key goes to the same partition whichever client sends it.
    return client_.open(RD_KAFKA_PRODUCER, options, ordering,
                        {{"acks", "all"},
                         {"partitioner", "murmur2_random"},
                         {"message.timeout.ms", std::to_string(timeout_ms)}});
  }

  Result<void> send(const ConsoleRecord& record) override {
    rd_kafka_poll(client_.handle(), 0);
    while (!client_.failure) {
      const rd_kafka_resp_err_t code = enqueue(record);
      if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
        ++queued_;
        return {};
      }
      if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL) return fail("{}", rd_kafka_err2str(code));
      rd_kafka_poll(client_.handle(), 100);
    }
    return fail(*client_.failure);
  }

  Result<void> finish() override {
    // This loop ends, because every record gets a delivery report within message.timeout.ms.
    while (rd_kafka_flush(client_.handle(), 1000) == RD_KAFKA_RESP_ERR__TIMED_OUT) {
    }
    if (client_.acknowledged == queued_) return {};
    const Error cause = client_.failure.value_or(Error{"no reason given"});
    return fail({fmt::format("{} of {} not acknowledged: {}", queued_ - client_.acknowledged,
                             counted(queued_, "record"), cause.message),
                 cause.hint});
  }

 private:
  static rd_kafka_vu_t bytes_field(rd_kafka_vtype_t type, std::optional<std::string_view> bytes) {
    const std::string_view text = bytes.value_or(std::string_view());
    return {type, {.mem = {const_cast<char*>(text.data()), text.size()}}};
  }

  rd_kafka_resp_err_t enqueue(const ConsoleRecord& record) const {
    std::vector<rd_kafka_vu_t> fields = {{RD_KAFKA_VTYPE_RKT, {.rkt = client_.topic()}},
                                         {RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY}},
                                         bytes_field(RD_KAFKA_VTYPE_KEY, record.key),
                                         bytes_field(RD_KAFKA_VTYPE_VALUE, record.value)};
    for (const auto& [key, value] : record.headers) {
      const std::string_view text = value.value_or(std::string_view());
      fields.push_back(
          {RD_KAFKA_VTYPE_HEADER, {.header = {key.c_str(), text.data(), std::ssize(text)}}});
    }
    const RdkafkaOwned<rd_kafka_error_t> error(
        rd_kafka_produceva(client_.handle(), fields.data(), fields.size()), rd_kafka_error_destroy);
    return rd_kafka_error_code(error.get());
  }

  RdkafkaClient client_;
  int64_t queued_ = 0;
};

}  // namespace

Result<std::unique_ptr<Producer>> open_producer(const ConsoleOptions& options) {
  auto producer = std::make_unique<RdkafkaProducer>();
  if (auto opened = producer->open(options); !opened) return fail(opened.error());
  return producer;
}

}  // namespace topickeeper::kafka
