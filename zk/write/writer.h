#pragma once

#include <functional>
#include <optional>

#include "cluster/config/catalogue.h"
#include "cluster/ports.h"
#include "zk/client/client.h"
#include "zk/write/topic_names.h"

namespace topickeeper::zk {

// Writes what Kafka's own tools would, but conditionally: every multi checks that the controller
// is the one that we saw, and every edit that the node is as we read it.
class ZooKeeperWriter : public Writer {
 public:
  explicit ZooKeeperWriter(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  // From now on every multi also checks that the node which `fence` names exists.
  void fence_with(std::function<std::optional<std::string>()> fence) { fence_ = std::move(fence); }

  std::vector<WriteOutcome> write(std::span<const Write> writes) override;
  // Writes are conditional, so an old read matters less, and ZooKeeper idles between batches.
  size_t batch_size() const override { return 20000; }

 private:
  std::shared_ptr<Client> client_;
  std::function<std::optional<std::string>()> fence_;
  TopicNames names_;
};

}  // namespace topickeeper::zk
