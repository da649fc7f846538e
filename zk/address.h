#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/net/address.h"
#include "base/result.h"

namespace topickeeper::zk {

// Kafka's zookeeper.connect: HOST[:PORT][,...][/CHROOT].
struct Address {
  std::string text{};  // as given, for messages
  std::vector<HostPort> servers{};
  std::string chroot{};  // empty, or "/kafka"
};

Result<Address> parse_address(std::string_view text);

}  // namespace topickeeper::zk
