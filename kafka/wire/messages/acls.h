#pragma once

#include "kafka/wire/codec.h"
#include "kafka/wire/status.h"

// The messages about ACLs.
namespace topickeeper::kafka::wire {

// One binding. As a filter it has no null and no "any", so it matches only itself.
struct AclFields {
  static constexpr int8_t any = 1;
  static constexpr int8_t literal = 3;
  static constexpr int8_t prefixed = 4;
  static constexpr int8_t deny = 2;
  static constexpr int8_t allow = 3;

  int8_t type = 0;
  std::string name{};
  int8_t pattern = 0;
  std::string principal{};
  std::string host{};
  int8_t operation = 0;
  int8_t permission = 0;
  void fields(Codec& c) { c(type, name, pattern, principal, host, operation, permission); }
};

// Asks for all of them.
struct DescribeAcls {
  static constexpr Api api{"DescribeAcls", 29, 1, 3, 2};

  struct Entry {
    std::string principal{};
    std::string host{};
    int8_t operation = 0;
    int8_t permission = 0;
    void fields(Codec& c) { c(principal, host, operation, permission); }
  };

  struct Resource {
    int8_t type = 0;
    std::string name{};
    int8_t pattern = 0;
    std::vector<Entry> entries{};
    void fields(Codec& c) { c(type, name, pattern, entries); }
  };

  struct Response {
    Status status{};
    std::vector<Resource> resources{};
    void fields(Codec& c) {
      c.throttle_time();
      c(status.code, status.message, resources);
    }
  };

  int8_t any_code = AclFields::any;
  std::optional<std::string> any_text{};
  void fields(Codec& c) { c(any_code, any_text, any_code, any_text, any_text, any_code, any_code); }
};

// Results are in the order of the request.
struct CreateAcls {
  static constexpr Api api{"CreateAcls", 30, 1, 3, 2};

  struct Created {
    Status status{};
    void fields(Codec& c) { c(status.code, status.message); }
  };

  struct Response {
    std::vector<Created> results{};
    void fields(Codec& c) {
      c.throttle_time();
      c(results);
    }
  };

  std::vector<AclFields> acls{};
  void fields(Codec& c) { c(acls); }
};

// Results are in the order of the request.
struct DeleteAcls {
  static constexpr Api api{"DeleteAcls", 31, 1, 3, 2};

  struct Match {
    Status status{};
    AclFields acl{};
    void fields(Codec& c) {
      c(status.code, status.message);
      acl.fields(c);
    }
  };

  struct Deleted {
    Status status{};
    std::vector<Match> matches{};
    void fields(Codec& c) { c(status.code, status.message, matches); }
  };

  struct Response {
    std::vector<Deleted> results{};
    void fields(Codec& c) {
      c.throttle_time();
      c(results);
    }
  };

  std::vector<AclFields> acls{};
  void fields(Codec& c) { c(acls); }
};

}  // namespace topickeeper::kafka::wire
