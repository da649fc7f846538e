#pragma once

#include "cluster/config/catalogue.h"
#include "cluster/ports.h"
#include "zk/client.h"

namespace topickeeper::zk {

// Writes what Kafka's own tools would, but conditionally: every multi checks that the controller
// is the one that we saw, and every edit that the node is as we read it.
class ZooKeeperWriter : public Writer {
 public:
  ZooKeeperWriter(Client& client, ZooKeeperKafka kafka)
      : client_(client), kafka_(std::move(kafka)) {}

  std::vector<WriteOutcome> write(std::span<const Write> writes) override;

 private:
  Client& client_;
  ZooKeeperKafka kafka_;
};

}  // namespace topickeeper::zk
