#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cluster/ports.h"
#include "kafka/admin/client.h"
#include "kafka/admin/read/entities.h"
#include "kafka/admin/read/reassignment_tracker.h"
#include "kafka/admin/read/topics.h"
#include "kafka/admin/store_topic.h"

namespace topickeeper::kafka {

// A `State`, with the details that the writer needs and a `State` does not hold.
struct AdminState {
  State state{};
  ByName<wire::Uuid> topic_ids{};
  ByName<Error> topic_errors{};  // of the unreadable topics
};

// `read_resources` and `read_results` return only what all reachable brokers agree on. Once they
// show a write, `read_cluster` sees it through any of those brokers and in any process.
class AdminReader final : public Reader {
 public:
  AdminReader(std::shared_ptr<Client> client, std::string store_topic, std::set<BrokerId> drained)
      : client_(std::move(client)), store_(*client_, std::move(store_topic), std::move(drained)) {}

  Result<State> read_cluster() override;
  Result<State> read_listing(const ListingRequest& listing) override;
  Result<State> read_resources(std::span<const ResourceKey> resources) override;
  Result<void> read_health(std::span<const std::string> names, State& state) override;
  Result<void> read_recent_health(std::span<const std::string> names, State& state) override;
  Result<WriteResults> read_results(std::span<const SentWrite> writes) override;
  std::vector<std::string> list_undeclarable() override { return find_undeclarable(*client_); }

  // The rest is for the writer. `read_for_writes` reads the same as `read_results`.
  Result<AdminState> read_for_writes(std::span<const SentWrite> writes);
  Client& client() { return *client_; }
  StoreTopic& store() { return store_; }
  ReassignmentTracker& reassignments() { return reassignments_; }

 private:
  Result<void> refresh_reassignments();
  Result<TopicDescriptions> read_all_topics(const ListingRequest& listing);
  Result<void> refresh_for(const TopicQueries& queries);
  Result<TopicDescriptions> read_topics_once(const TopicQueries& queries, ZooKeeperConfigs source);
  Result<TopicDescriptions> read_agreed_topics(TopicQueries queries);
  Result<void> read_store_entries(const std::vector<std::string>& names, State& state);
  void learn_unlisted_configs(const std::string& readable_topic);
  Features features_of(const ApiVersionRanges& apis, const TopicDescriptions& topics) const;
  State to_state(TopicDescriptions&& topics);

  std::shared_ptr<Client> client_;
  StoreTopic store_;
  ReassignmentTracker reassignments_;
  std::set<std::string> unlisted_configs_;
  ApiVersionRanges unlisted_for_;  // of the brokers that gave that list
};

}  // namespace topickeeper::kafka
