#pragma once

#include "kafka/wire/codec.h"
#include "kafka/wire/status.h"

namespace topickeeper::kafka::wire {

// Asks for all users, from Kafka 2.7. The reply holds no secret.
struct DescribeUserScramCredentials {
  static constexpr Api api{"DescribeUserScramCredentials", 50, 0, 0, 0};

  struct Credential {
    static void fields(Codec& c) { c.unused<int8_t, int32_t>(); }
  };

  struct User {
    std::string name{};
    void fields(Codec& c) {
      c(name);
      c.unused<int16_t, std::string, std::vector<Credential>>();
    }
  };

  struct Response {
    Status status{};
    std::vector<User> users{};
    void fields(Codec& c) {
      c.throttle_time();
      c(status.code, status.message, users);
    }
  };

  static void fields(Codec& c) { c.unused<std::optional<std::vector<int8_t>>>(); }
};

}  // namespace topickeeper::kafka::wire
