#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cluster/ports.h"
#include "zk/client/client.h"

namespace topickeeper::zk {

// Writes the same nodes as Kafka's own tools, but conditionally. Every multi checks that the
// controller has not changed, and every edit checks that the node is still as we read it.
class ZooKeeperWriter : public Writer {
 public:
  explicit ZooKeeperWriter(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  // Makes every later multi also check that the node returned by `fence` exists.
  void fence_with(std::function<std::optional<std::string>()> fence) { fence_ = std::move(fence); }

  std::vector<WriteOutcome> write(std::span<const Write> writes) override;
  // Large batches are safe here because every write is conditional. They are also faster, because
  // ZooKeeper is idle between batches.
  size_t batch_size() const override { return 20000; }

 private:
  std::shared_ptr<Client> client_;
  std::function<std::optional<std::string>()> fence_;
};

}  // namespace topickeeper::zk
