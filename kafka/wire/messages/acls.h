#pragma once

#include "kafka/wire/messages/common.h"

namespace topickeeper::kafka::wire {

// One ACL binding. It also serves as a delete filter. It cannot hold null and we never set `any`
// in it, so that filter matches only this binding.
struct Acl {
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

// Always describes all ACLs.
struct DescribeAcls {
  static constexpr Api api{"DescribeAcls", 29, 1, 3, 2, "2.0"};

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
    void fields(Codec& c) { c(c.throttle_ms, status.code, status.message, resources); }

    std::vector<Acl> acls() const {
      std::vector<Acl> all;
      for (const auto& [type, name, pattern, entries] : resources) {
        for (const auto& [principal, host, operation, permission] : entries)
          all.push_back({type, name, pattern, principal, host, operation, permission});
      }
      return all;
    }
  };

  int8_t any_code = Acl::any;
  std::optional<std::string> any_text{};
  void fields(Codec& c) { c(any_code, any_text, any_code, any_text, any_text, any_code, any_code); }
};

// Results are in the order of the request.
struct CreateAcls {
  static constexpr Api api{"CreateAcls", 30, 1, 3, 2, "2.0"};

  struct CreationResult {
    Status status{};
    void fields(Codec& c) { c(status.code, status.message); }
  };

  using Response = ResponseOf<CreationResult>;

  std::vector<Acl> acls{};
  void fields(Codec& c) { c(acls); }
};

// Results are in the order of the request.
struct DeleteAcls {
  static constexpr Api api{"DeleteAcls", 31, 1, 3, 2, "2.0"};

  struct MatchingAcl {
    Status status{};
    Acl acl{};
    void fields(Codec& c) {
      c(status.code, status.message);
      acl.fields(c);
    }
  };

  struct FilterResult {
    Status status{};
    std::vector<MatchingAcl> matches{};
    void fields(Codec& c) { c(status.code, status.message, matches); }
  };

  using Response = ResponseOf<FilterResult>;

  std::vector<Acl> acls{};
  void fields(Codec& c) { c(acls); }
};

}  // namespace topickeeper::kafka::wire
