#pragma once

#include <bit>

#include "kafka/wire/messages/common.h"

// The messages about client quotas, from Kafka 2.6.
namespace topickeeper::kafka::wire {

// A null name is the default entity.
struct QuotaEntityPart {
  std::string type{};
  std::optional<std::string> name{};
  void fields(Codec& c) { c(type, name); }
};

struct QuotaValue {
  std::string key{};
  double number = 0;
  void fields(Codec& c) {
    auto bits = std::bit_cast<uint64_t>(number);
    c(key, bits);
    number = std::bit_cast<double>(bits);
  }
};

// Always describes all quotas.
struct DescribeClientQuotas {
  static constexpr Api api{"DescribeClientQuotas", 48, 0, 1, 1, "2.6"};

  struct Entry {
    std::vector<QuotaEntityPart> entity{};
    std::vector<QuotaValue> values{};
    void fields(Codec& c) { c(entity, values); }
  };

  using Response = StatusResponseOf<Entry>;

  bool strict = false;
  void fields(Codec& c) {
    c(unused<std::vector<int8_t>>);  // the filter's components
    c(strict);
  }
};

struct AlterClientQuotas {
  static constexpr Api api{"AlterClientQuotas", 49, 0, 1, 1, "2.6"};

  struct Change {
    QuotaValue value{};
    bool remove = false;
    void fields(Codec& c) {
      value.fields(c);
      c(remove);
    }
  };

  struct Entry {
    std::vector<QuotaEntityPart> entity{};
    std::vector<Change> changes{};
    void fields(Codec& c) { c(entity, changes); }
  };

  struct EntryResult {
    Status status{};
    std::vector<QuotaEntityPart> entity{};
    void fields(Codec& c) { c(status.code, status.message, entity); }
  };

  using Response = ResponseOf<EntryResult>;

  std::vector<Entry> entries{};
  bool validate_only = false;
  void fields(Codec& c) { c(entries, validate_only); }
};

}  // namespace topickeeper::kafka::wire
