#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "base/result.h"

namespace topickeeper::lease {

struct Record {
  std::string holder{};  // empty while it is free
  std::chrono::seconds duration{};
  std::string acquired{};
  std::string renewed{};
  int64_t transitions = 0;
  std::string metadata{};  // as read, with the resourceVersion; empty if it does not exist yet
};

// The time of day, as a Lease spells it.
std::string timestamp();

// One Lease in the Kubernetes API server that this pod is told of.
class Api {
 public:
  static Result<Api> locate(const std::string& lease, const std::string& account_folder);

  Result<std::optional<Record>> read() const;

  // False if someone else has written it since `record` was read.
  Result<bool> write(const Record& record) const;

 private:
  Error refusal(int status, const std::string& answer) const;

  std::string leases_url_;
  std::string namespace_;
  std::string name_;
  std::string account_folder_;
};

}  // namespace topickeeper::lease
