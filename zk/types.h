#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/net/address.h"
#include "base/net/sasl_exchange.h"
#include "base/result.h"

namespace topickeeper {
struct TlsContext;
}

// The types that both ZooKeeper clients use: the C client in client/, and our own in wire/.
namespace topickeeper::zk {

// Kafka's zookeeper.connect: HOST[:PORT][,...][/CHROOT].
struct Address {
  std::string text{};  // as given, for messages
  std::vector<HostPort> servers{};
  std::string chroot{};  // empty, or "/kafka"
};

Result<Address> parse_address(std::string_view text);

// How a session proves who it is. They may be combined, and ZooKeeper then adds up their rights.
struct Credentials {
  std::string digest{};                     // "user:password", or empty. A secret.
  std::shared_ptr<const TlsContext> tls{};  // null without TLS
  // Null without SASL. It takes the server's name as it is in the address.
  std::function<Result<std::unique_ptr<SaslExchange>>(const std::string& host)> begin_sasl{};

  bool has_tls_or_sasl() const { return tls || begin_sasl; }
};

inline std::shared_ptr<const Credentials> no_credentials() {
  static const auto none = std::make_shared<const Credentials>();
  return none;
}

struct ConnectOptions {
  Address address{};
  // Thread-safe. Once it returns another pointer, sessions are started again with that.
  std::function<std::shared_ptr<const Credentials>()> credentials = no_credentials;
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
