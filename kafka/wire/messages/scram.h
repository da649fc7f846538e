#pragma once

#include "kafka/wire/messages/common.h"

namespace topickeeper::kafka::wire {

// From Kafka 2.7. Always describes all users. The response holds no secrets.
struct DescribeUserScramCredentials {
  static constexpr Api api{"DescribeUserScramCredentials", 50, 0, 0, 0, "2.7"};

  struct Credential {
    int8_t mechanism = 0;
    void fields(Codec& c) { c(mechanism, unused<int32_t>); }
  };
  struct User {
    std::string name{};
    Status status{};
    std::vector<Credential> credentials{};
    void fields(Codec& c) { c(name, status.code, status.message, credentials); }
  };
  using Response = StatusResponseOf<User>;

  // An empty list means every user. So does null, but a broker that denies that never answers.
  static void fields(Codec& c) { c(unused<std::vector<int8_t>>); }
};

// From Kafka 2.7, and from 3.5 with KRaft. One request may name a user only once.
struct AlterUserScramCredentials {
  static constexpr Api api{"AlterUserScramCredentials", 51, 0, 0, 0, "2.7"};

  struct Deletion {
    std::string name{};
    int8_t mechanism = 0;
    void fields(Codec& c) { c(name, mechanism); }
  };
  struct Upsertion {
    std::string name{};
    int8_t mechanism = 0;
    int32_t iterations = 0;
    Bytes salt{};
    Bytes salted_password{};
    void fields(Codec& c) { c(name, mechanism, iterations, salt, salted_password); }
  };
  struct UserResult {
    Status status{};
    void fields(Codec& c) { c(unused<std::string>, status.code, status.message); }
  };
  using Response = ResponseOf<UserResult>;

  std::vector<Deletion> deletions{};
  std::vector<Upsertion> upsertions{};
  void fields(Codec& c) { c(deletions, upsertions); }
};

}  // namespace topickeeper::kafka::wire
