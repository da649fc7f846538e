#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "base/result.h"

namespace topickeeper::lease {

struct Lease {
  std::string holder{};  // empty while nobody holds it
  std::chrono::seconds duration{};
  std::string acquired{};
  std::string renewed{};
  int64_t transitions = 0;
  std::string last_webhook{};  // an annotation, by which a standby tells the leader of one
  std::string metadata{};      // as read, with the resourceVersion; empty if it does not exist yet
};

// The current time, in the format of a Lease.
std::string timestamp();

class Api {
 public:
  static Result<Api> locate(const std::string& name, const std::string& account_folder);

  Result<std::optional<Lease>> read() const;

  // False if someone else has written it since `lease` was read.
  Result<bool> write(const Lease& lease) const;

 private:
  Error error_for(int status, const std::string& body) const;

  std::string leases_url_;
  std::string namespace_;
  std::string name_;
  std::string account_folder_;
};

}  // namespace topickeeper::lease
