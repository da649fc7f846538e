#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include "base/text.h"
#include "kafka/console/rdkafka_client.h"

namespace topickeeper::kafka {
namespace {

class RdkafkaConsumer final : public Consumer {
 public:
  ~RdkafkaConsumer() override {
    last_message_.reset();
    for (const int partition : started_partitions_)
      rd_kafka_consume_stop(client_.topic(), partition);
  }

  Result<void> open(const ConsoleOptions& options, const ConsumeFrom& from) {
    topic_ = options.topic;
    timeout_ = options.timeout;
    in_group_ = !from.group.empty();
    RdkafkaSettings overrides = {{"enable.auto.offset.store", "false"},
                                 {"enable.partition.eof", "true"}};
    if (in_group_) {
      overrides["group.id"] = from.group;
    } else {
      overrides["enable.auto.commit"] = "false";
    }
    if (from.beginning) overrides["auto.offset.reset"] = "earliest";
    return client_
        .open(RD_KAFKA_CONSUMER, options,
              {{"isolation.level", "read_uncommitted"}, {"enable.auto.commit", "true"}}, overrides)
        .and_then([&] { return in_group_ ? subscribe() : start(options.partitions, from); });
  }

  Result<std::optional<ConsoleRecord>> next(Duration wait) override {
    const int wait_ms = static_cast<int>(wait.count());
    if (in_group_) {
      last_message_.reset(rd_kafka_consumer_poll(client_.handle(), wait_ms));
    } else {
      last_message_.reset(rd_kafka_consume_queue(queue_.get(), wait_ms));
      rd_kafka_poll(client_.handle(), 0);
    }
    if (client_.failure) return fail(*client_.failure);
    if (!last_message_) return std::nullopt;
    if (last_message_->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      at_end_.insert(last_message_->partition);
      return std::nullopt;
    }
    at_end_.erase(last_message_->partition);
    if (last_message_->err)
      return fail("{}", printable(rd_kafka_message_errstr(last_message_.get())));
    rd_kafka_timestamp_type_t type{};
    const int64_t timestamp = rd_kafka_message_timestamp(last_message_.get(), &type);
    return ConsoleRecord{.key = bytes_or_null(last_message_->key, last_message_->key_len),
                         .value = bytes_or_null(last_message_->payload, last_message_->len),
                         .headers = last_headers(),
                         .partition = last_message_->partition,
                         .offset = last_message_->offset,
                         .timestamp = type == RD_KAFKA_TIMESTAMP_NOT_AVAILABLE
                                          ? std::nullopt
                                          : std::optional(timestamp),
                         .is_append_time = type == RD_KAFKA_TIMESTAMP_LOG_APPEND_TIME};
  }

  std::optional<Error> pending_read() const override {
    if (!client_.assignment) return Error{"timed out joining the group"};
    for (const int partition : *client_.assignment) {
      if (!at_end_.contains(partition))
        return Error{fmt::format("timed out fetching from {}-{}", topic_, partition),
                     "check that its leader is up, and can be reached at its advertised address"};
    }
    return std::nullopt;
  }

  Result<void> check_leaders() override {
    const auto list = partition_list(client_.assignment.value_or(std::set<int>()));
    const std::span entries(list->elems, static_cast<size_t>(list->cnt));
    if (entries.empty()) return {};
    for (auto& entry : entries) entry.offset = RD_KAFKA_OFFSET_END;
    const int timeout_ms = static_cast<int>(std::min<int64_t>(timeout_.count(), INT32_MAX));
    rd_kafka_resp_err_t code = rd_kafka_offsets_for_times(client_.handle(), list.get(), timeout_ms);
    for (const auto& entry : entries) code = code ? code : entry.err;
    if (!code) return {};
    return fail("{} may have more records, but not all of its leaders answer: {}", topic_,
                rd_kafka_err2str(code));
  }

  void mark_done() override {
    if (!commits_) return;
    const auto list = partition_list({last_message_->partition});
    list->elems->offset = last_message_->offset + 1;
    // This fails only if another member now has the partition. That member reads the record again.
    rd_kafka_offsets_store(client_.handle(), list.get());
    has_offsets_to_commit_ = true;
  }

  Result<void> finish() override {
    last_message_.reset();
    if (!has_offsets_to_commit_) return {};
    const rd_kafka_resp_err_t code = rd_kafka_commit(client_.handle(), nullptr, 0);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR || code == RD_KAFKA_RESP_ERR__NO_OFFSET) return {};
    return fail("the group's offsets were not committed: {}", rd_kafka_err2str(code));
  }

 private:
  static std::optional<std::string_view> bytes_or_null(const void* bytes, size_t size) {
    if (!bytes) return std::nullopt;
    return std::string_view(static_cast<const char*>(bytes), size);
  }

  std::vector<RecordHeader> last_headers() const {
    std::vector<RecordHeader> headers;
    rd_kafka_headers_t* all = nullptr;
    if (rd_kafka_message_headers(last_message_.get(), &all)) return headers;
    const char* key = nullptr;
    const void* value = nullptr;
    size_t size = 0;
    while (!rd_kafka_header_get_all(all, headers.size(), &key, &value, &size))
      headers.push_back({key, bytes_or_null(value, size)});
    return headers;
  }

  RdkafkaOwned<rd_kafka_topic_partition_list_t> partition_list(
      const std::set<int>& partitions) const {
    RdkafkaOwned<rd_kafka_topic_partition_list_t> list(rd_kafka_topic_partition_list_new(1),
                                                       rd_kafka_topic_partition_list_destroy);
    for (const int partition : partitions)
      rd_kafka_topic_partition_list_add(list.get(), topic_.c_str(), partition);
    return list;
  }

  // Destroying the handle leaves the group.
  Result<void> subscribe() {
    commits_ = client_.setting("enable.auto.commit") == "true";
    rd_kafka_poll_set_consumer(client_.handle());
    const auto code =
        rd_kafka_subscribe(client_.handle(), partition_list({RD_KAFKA_PARTITION_UA}).get());
    if (code) return fail("cannot join the group: {}", rd_kafka_err2str(code));
    return {};
  }

  // Uses librdkafka's legacy consumer API, which needs no group and so no group ACLs.
  Result<void> start(int partitions, const ConsumeFrom& from) {
    queue_.reset(rd_kafka_queue_new(client_.handle()));
    // As in Kafka's tool, auto.offset.reset does not choose where a named partition starts.
    const bool from_start =
        from.partition ? from.beginning : client_.setting("auto.offset.reset") == "earliest";
    const int64_t offset =
        from.offset.value_or(from_start ? RD_KAFKA_OFFSET_BEGINNING : RD_KAFKA_OFFSET_END);
    for (int partition = 0; partition < partitions; ++partition) {
      if (from.partition.value_or(partition) != partition) continue;
      if (rd_kafka_consume_start_queue(client_.topic(), partition, offset, queue_.get()) != 0) {
        return fail("cannot read partition {}: {}", partition,
                    rd_kafka_err2str(rd_kafka_last_error()));
      }
      started_partitions_.push_back(partition);
    }
    if (started_partitions_.empty()) return fail("topic {} has no such partition", topic_);
    client_.assignment.emplace(started_partitions_.begin(), started_partitions_.end());
    return {};
  }

  RdkafkaClient client_;
  std::string topic_;
  Duration timeout_{};
  bool in_group_ = false;
  bool commits_ = false;
  bool has_offsets_to_commit_ = false;
  std::vector<int> started_partitions_;
  std::set<int> at_end_;
  RdkafkaOwned<rd_kafka_queue_t> queue_{nullptr, rd_kafka_queue_destroy};
  RdkafkaOwned<rd_kafka_message_t> last_message_{nullptr, rd_kafka_message_destroy};
};

}  // namespace

Result<std::unique_ptr<Consumer>> open_consumer(const ConsoleOptions& options,
                                                const ConsumeFrom& from) {
  auto consumer = std::make_unique<RdkafkaConsumer>();
  if (auto opened = consumer->open(options, from); !opened) return fail(opened.error());
  return consumer;
}

}  // namespace topickeeper::kafka
