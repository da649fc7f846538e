#pragma once

#include <memory>
#include <string>

#include "base/environment.h"
#include "base/os/reloaded.h"
#include "kafka/auth/sasl.h"

namespace topickeeper {
struct TlsContext;
}

// Reads the files that Kafka's brokers and tools use to reach ZooKeeper.
namespace topickeeper::kafka::auth {

struct ZooKeeperLogin {
  std::shared_ptr<const TlsContext> tls{};  // null without TLS
  SaslLogin sasl{};                         // its fields are empty without SASL
};

// `tls_config_path` names the properties of Kafka's --zk-tls-config-file, and `jaas_path` a JAAS
// file with a Client section. Either may be empty.
Result<ZooKeeperLogin> load_zookeeper_login(const std::string& tls_config_path,
                                            const std::string& jaas_path,
                                            const Environment& environment, SourceFiles& files);

}  // namespace topickeeper::kafka::auth
