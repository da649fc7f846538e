#include <vector>

#include "base/text.h"
#include "kafka/console/rdkafka_client.h"

namespace topickeeper::kafka {
namespace {

class RdkafkaConsumer final : public Consumer {
 public:
  ~RdkafkaConsumer() override {
    last_.reset();
    for (const int partition : started_) rd_kafka_consume_stop(client_.topic(), partition);
  }

  Result<void> open(const ConsoleOptions& options, const ConsumeFrom& from) {
    topic_ = options.topic;
    in_group_ = !from.group.empty();
    RdkafkaSettings fixed = {{"enable.auto.offset.store", "false"},
                             {"enable.auto.commit", in_group_ ? "true" : "false"}};
    if (in_group_) fixed["group.id"] = from.group;
    if (from.beginning) fixed["auto.offset.reset"] = "earliest";
    return client_
        .open(RD_KAFKA_CONSUMER, options, {{"isolation.level", "read_uncommitted"}}, fixed)
        .and_then([&] { return in_group_ ? subscribe() : start(options.partitions, from); });
  }

  Result<std::optional<ConsoleRecord>> next(Duration wait) override {
    const int wait_ms = static_cast<int>(wait.count());
    if (in_group_) {
      last_.reset(rd_kafka_consumer_poll(client_.handle(), wait_ms));
    } else {
      last_.reset(rd_kafka_consume_queue(queue_.get(), wait_ms));
      rd_kafka_poll(client_.handle(), 0);
    }
    if (client_.failure) return fail(*client_.failure);
    if (!last_) return std::nullopt;
    if (last_->err) return fail("{}", printable(rd_kafka_message_errstr(last_.get())));
    return ConsoleRecord{view(last_->key, last_->key_len), view(last_->payload, last_->len)};
  }

  void mark_done() override {
    if (!in_group_) return;
    const auto list = list_of(last_->partition);
    list->elems->offset = last_->offset + 1;
    // Fails only if the partition has gone to another member, who then reads the record again.
    rd_kafka_offsets_store(client_.handle(), list.get());
    any_done_ = true;
  }

  Result<void> finish() override {
    last_.reset();
    if (!any_done_) return {};
    const rd_kafka_resp_err_t code = rd_kafka_commit(client_.handle(), nullptr, 0);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR || code == RD_KAFKA_RESP_ERR__NO_OFFSET) return {};
    return fail("the group's offsets were not committed: {}", rd_kafka_err2str(code));
  }

 private:
  static std::optional<std::string_view> view(const void* bytes, size_t size) {
    if (!bytes) return std::nullopt;
    return std::string_view(static_cast<const char*>(bytes), size);
  }

  RdkafkaOwned<rd_kafka_topic_partition_list_t> list_of(int partition) const {
    RdkafkaOwned<rd_kafka_topic_partition_list_t> list(rd_kafka_topic_partition_list_new(1),
                                                       rd_kafka_topic_partition_list_destroy);
    rd_kafka_topic_partition_list_add(list.get(), topic_.c_str(), partition);
    return list;
  }

  // Destroying the handle leaves the group.
  Result<void> subscribe() {
    rd_kafka_poll_set_consumer(client_.handle());
    const auto code = rd_kafka_subscribe(client_.handle(), list_of(RD_KAFKA_PARTITION_UA).get());
    if (code) return fail("cannot join the group: {}", rd_kafka_err2str(code));
    return {};
  }

  // librdkafka's older interface, the one that needs neither a group nor its ACLs.
  Result<void> start(int partitions, const ConsumeFrom& from) {
    queue_.reset(rd_kafka_queue_new(client_.handle()));
    const int64_t offset =
        from.offset.value_or(from.beginning ? RD_KAFKA_OFFSET_BEGINNING : RD_KAFKA_OFFSET_END);
    for (int partition = 0; partition < partitions; ++partition) {
      if (from.partition.value_or(partition) != partition) continue;
      if (rd_kafka_consume_start_queue(client_.topic(), partition, offset, queue_.get()) != 0) {
        return fail("cannot read partition {}: {}", partition,
                    rd_kafka_err2str(rd_kafka_last_error()));
      }
      started_.push_back(partition);
    }
    if (started_.empty()) return fail("topic {} has no such partition", topic_);
    return {};
  }

  RdkafkaClient client_;
  std::string topic_;
  bool in_group_ = false;
  bool any_done_ = false;
  std::vector<int> started_;
  RdkafkaOwned<rd_kafka_queue_t> queue_{nullptr, rd_kafka_queue_destroy};
  RdkafkaOwned<rd_kafka_message_t> last_{nullptr, rd_kafka_message_destroy};
};

}  // namespace

Result<std::unique_ptr<Consumer>> open_consumer(const ConsoleOptions& options,
                                                const ConsumeFrom& from) {
  auto consumer = std::make_unique<RdkafkaConsumer>();
  if (auto opened = consumer->open(options, from); !opened) return fail(opened.error());
  return consumer;
}

}  // namespace topickeeper::kafka
