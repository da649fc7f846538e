#pragma once

#include <span>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "kafka/admin/client.h"

// Topics as brokers tell of them. Each broker learns of a change in its own time.
namespace topickeeper::kafka {

struct TopicDescription {
  wire::Uuid id{};
  Assignment assignment{};
  std::vector<BrokerId> leaders{};  // indexed by partition
  Assignment in_sync{};             // each sorted
  ConfigMap config{};               // its own overrides, if asked for
  std::string unreadable{};         // why the fields above cannot be trusted
  bool unsettled = false;           // it is changing, so asking again may make it readable

  bool operator==(const TopicDescription&) const = default;
};

// A topic that is left out does not exist.
using TopicDescriptions = ByName<TopicDescription>;

// Takes the replica lists out of `metadata`.
TopicDescriptions views_of(wire::Metadata::Response& metadata);

enum class Configs { without, with };

// Every topic that we may describe, each as some broker has it. One try.
Result<TopicDescriptions> view_all_topics(Client& client, const TopicFilter& wanted,
                                          Configs configs);

// The named topics, once every live broker that can be reached says the same of them. So a change
// that shows here shows whichever broker is asked next, and no lagging broker is believed alone.
// Those still in dispute when the time is up are `unsettled`.
Result<TopicDescriptions> view_agreed_topics(Client& client, std::span<const std::string> names,
                                             Configs configs);

}  // namespace topickeeper::kafka
