#pragma once

#include "kafka/wire/messages/common.h"

namespace topickeeper::kafka::wire {

// From Kafka 2.7. Always describes all users. The response holds no secrets.
struct DescribeUserScramCredentials {
  static constexpr Api api{"DescribeUserScramCredentials", 50, 0, 0, 0};

  using Credential = UnusedStruct<int8_t, int32_t>;

  struct User {
    std::string name{};
    void fields(Codec& c) { c(name, unused<int16_t, std::string, std::vector<Credential>>); }
  };

  using Response = StatusResponseOf<User>;

  static void fields(Codec& c) { c(unused<std::optional<std::vector<int8_t>>>); }
};

}  // namespace topickeeper::kafka::wire
