#pragma once

#include <memory>
#include <optional>
#include <string>

#include "report/status/status.h"

namespace topickeeper {

// What is true now. The daemon's loop may be waiting for a reply, and publish nothing until then.
struct LiveStatus {
  std::optional<std::string> stuck{};
  std::optional<std::string> outage{};  // of ZooKeeper
  std::optional<std::string> election_problem{};
  bool is_elected = true;
};

// The published status, without the claims that no longer hold.
std::shared_ptr<const DaemonStatus> up_to_date(std::shared_ptr<const DaemonStatus> published,
                                               const LiveStatus& live);

}  // namespace topickeeper
