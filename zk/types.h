#pragma once

#include <cstdint>
#include <string>

#include "base/clock.h"
#include "zk/address.h"

// The types that both ZooKeeper clients use: the C client in client/, and our own in wire/.
namespace topickeeper::zk {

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

}  // namespace topickeeper::zk
