#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/net/address.h"
#include "base/result.h"

// The types that both ZooKeeper clients use: the C client in client/, and our own in wire/.
namespace topickeeper::zk {

// Kafka's zookeeper.connect: HOST[:PORT][,...][/CHROOT].
struct Address {
  std::string text{};  // as given, for messages
  std::vector<HostPort> servers{};
  std::string chroot{};  // empty, or "/kafka"
};

Result<Address> parse_address(std::string_view text);

struct ConnectOptions {
  Address address{};
  std::string digest{};  // "user:password", or empty. A secret.
  Duration timeout = std::chrono::seconds(30);
};

enum class Found { yes, no, denied };

struct Node {
  Found found = Found::no;
  std::string data{};
  int32_t version = 0;
  int64_t creation = 0;  // czxid
  bool ephemeral = false;
};

struct AclEntry {
  int32_t permissions = 0;
  std::string scheme{};
  std::string id{};
};

using Acl = std::vector<AclEntry>;

}  // namespace topickeeper::zk
