#pragma once

#include "kafka/wire/codec.h"
#include "kafka/wire/status.h"

namespace topickeeper::kafka::wire {

// Every broker accepts version 0, and later versions add nothing that we use.
struct ApiVersions {
  static constexpr Api api{"ApiVersions", 18, 0, 0, 3, "0.10"};

  struct Range {
    int16_t key = 0;
    int16_t oldest = 0;
    int16_t newest = 0;
    void fields(Codec& c) { c(key, oldest, newest); }
  };

  struct Response {
    Status status{};
    std::vector<Range> apis{};
    void fields(Codec& c) { c(status.code, apis); }
  };

  void fields(Codec& /*c*/) {}
};

// After version 0, the tokens follow as bare frames and not in SaslAuthenticate requests.
struct SaslHandshake {
  static constexpr Api api{"SaslHandshake", 17, 0, 1, never, "0.10"};

  struct Response {
    Status status{};
    std::vector<std::string> mechanisms{};
    void fields(Codec& c) { c(status.code, mechanisms); }
  };

  std::string mechanism{};
  void fields(Codec& c) { c(mechanism); }
};

struct SaslAuthenticate {
  static constexpr Api api{"SaslAuthenticate", 36, 0, 2, 2, "1.0"};

  struct Response {
    Status status{};
    Bytes challenge{};
    int64_t lifetime_ms = 0;
    void fields(Codec& c) {
      c(status.code, status.message, challenge);
      c.since(1, lifetime_ms);
    }
  };

  Bytes token{};
  void fields(Codec& c) { c(token); }
};

}  // namespace topickeeper::kafka::wire
