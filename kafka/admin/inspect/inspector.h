#pragma once

#include <functional>

#include "cluster/ports.h"
#include "kafka/admin/client.h"

namespace topickeeper::kafka {

class AdminInspector : public Inspector {
 public:
  // Returns a freshly refreshed client for the cluster that the state was read from.
  using Connect = std::function<Result<Client*>(const State&)>;

  explicit AdminInspector(Connect connect) : connect_(std::move(connect)) {}

  void read_usage(std::span<const std::string> names, State& state) override;
  void read_sizes(std::span<const std::string> names, State& state) override;
  void read_defaults(const std::set<BrokerId>& down, State& state) override;
  void read_disks(State& state) override;
  OffsetSample read_offsets(const State& state) override;
  void read_down_racks(State& state) override;
  std::set<std::string> list_hosted_topics(std::span<const BrokerId> brokers,
                                           const State& state) override;

 private:
  Connect connect_;
};

}  // namespace topickeeper::kafka
