#pragma once

#include <memory>

#include "cluster/ports.h"
#include "kafka/admin/client.h"
#include "kafka/admin/read/reassignment_tracker.h"
#include "kafka/admin/read/topics.h"
#include "kafka/admin/read/undeclarable.h"
#include "kafka/admin/store_topic.h"

namespace topickeeper::kafka {

// `read_resources` and `read_health` show only what all the brokers agree on, so once they have
// confirmed a write, `read_cluster` sees it through any broker, in any process.
class AdminReader final : public Reader {
 public:
  AdminReader(std::shared_ptr<Client> client, std::string store_topic, std::set<BrokerId> drained)
      : client_(std::move(client)), store_(*client_, std::move(store_topic), std::move(drained)) {}

  Result<State> read_cluster() override;
  Result<State> read_listing(const ListingRequest& listing) override;
  Result<State> read_resources(std::span<const ResourceKey> resources) override;
  Result<void> read_health(std::span<const std::string> names, State& state) override;
  std::vector<std::string> list_undeclarable() override { return find_undeclarable(*client_); }

  // For the writer: `read_resources`, which also leaves in `views` what its topics were made from.
  Result<State> read_resources(std::span<const ResourceKey> resources, TopicDescriptions& views);
  Client& client() { return *client_; }
  StoreTopic& store() { return store_; }
  ReassignmentTracker& moves() { return moves_; }

 private:
  Result<TopicDescriptions> view_topics(const ListingRequest& listing);

  Result<void> list_moves();
  Result<void> settle(std::vector<std::string> names, TopicDescriptions& views);
  State state_of(TopicDescriptions&& views);
  Result<void> read_records(const std::vector<std::string>& names, State& state);

  std::shared_ptr<Client> client_;
  StoreTopic store_;
  ReassignmentTracker moves_;
};

}  // namespace topickeeper::kafka
