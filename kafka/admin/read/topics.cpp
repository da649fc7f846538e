#include "kafka/admin/read/topics.h"

#include <algorithm>

#include "base/backoff.h"
#include "base/lookup.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {
namespace {

constexpr size_t most_configs_per_request = 1000;

TopicDescription unsettled_view(std::string why) {
  return {.unreadable = std::move(why), .unsettled = true};
}

void mark_unreadable(TopicDescription& view, const wire::Status& status, const std::string& acl) {
  view.unreadable = status.error(acl).message;
  view.unsettled = status.retriable();
}

TopicDescription view_of(wire::Metadata::Topic& topic) {
  TopicDescription view{.id = topic.id};
  if (!topic.status.ok()) {
    mark_unreadable(view, topic.status, "Describe on topic " + topic.name);
    return view;
  }
  std::ranges::sort(topic.partitions, {}, &wire::Metadata::Partition::index);
  for (wire::Metadata::Partition& partition : topic.partitions) {
    if (partition.index != count_of(view.assignment) || partition.replicas.empty()) break;
    std::ranges::sort(partition.in_sync);
    view.assignment.push_back(std::move(partition.replicas));
    view.leaders.push_back(std::max(partition.leader, no_leader));
    view.in_sync.push_back(std::move(partition.in_sync));
  }
  if (view.assignment.empty() || view.assignment.size() != topic.partitions.size()) {
    return unsettled_view("the broker does not know all its partitions");
  }
  return view;
}

void take_overrides(const wire::DescribeConfigs::Described& described, TopicDescription& view) {
  view.unreadable.clear();
  if (!described.status.ok()) {
    return mark_unreadable(view, described.status, "DescribeConfigs on topic " + described.name);
  }
  for (const wire::DescribeConfigs::Entry& entry : described.entries) {
    if (entry.value) view.config[entry.key] = *entry.value;
  }
}

// Requests for configs, each with the views that its answer belongs in.
class ConfigQueries {
 public:
  // Shares the work among `brokers`.
  void add(TopicDescriptions& views, std::span<const BrokerId> brokers) {
    // A round ends with its slowest reply, so the shares are equal and the rounds few.
    const size_t share = std::min(views.size() / brokers.size() + 1, most_configs_per_request);
    size_t count = 0;
    for (auto& [name, view] : views) {
      if (!view.unreadable.empty()) continue;
      if (count++ % share == 0) {
        requests_.emplace_back(brokers[requests_.size() % brokers.size()],
                               wire::DescribeTopicOverrides());
        destinations_.push_back(&views);
      }
      requests_.back().second.resources.push_back({wire::topic_resource, name});
      view.unreadable = "the broker did not return its configs";
    }
  }

  Result<void> ask(Client& client) {
    const auto replies = client.ask_each(requests_);
    for (size_t i = 0; i < replies.size(); ++i) {
      if (!replies[i]) return fail(replies[i].error());
      for (const auto& described : replies[i]->resources) {
        if (TopicDescription* view = find_in(*destinations_[i], described.name))
          take_overrides(described, *view);
      }
    }
    return {};
  }

 private:
  Addressed<wire::DescribeTopicOverrides> requests_;
  std::vector<TopicDescriptions*> destinations_;
};

using ViewsByBroker = std::map<BrokerId, TopicDescriptions>;

Result<ViewsByBroker> view_on_each_broker(Client& client, const std::vector<std::string>& names,
                                          Configs configs) {
  const auto brokers = client.reachable_brokers();
  if (!brokers) return fail(brokers.error());
  wire::Metadata request;
  request.topics.emplace();
  for (const std::string& name : names) request.topics->push_back({name});
  auto replies = client.ask_all(*brokers, request);

  ViewsByBroker seen;
  ConfigQueries queries;
  for (size_t i = 0; i < replies.size(); ++i) {
    if (!replies[i]) return fail(replies[i].error());
    const BrokerId broker = (*brokers)[i];
    if (replies[i]->cluster_id != client.cluster_id()) {
      return fail("the address of broker {} leads to another cluster", broker);
    }
    seen[broker] = views_of(*replies[i]);
    if (configs == Configs::with) queries.add(seen[broker], std::array{broker});
  }
  if (auto asked = queries.ask(client); !asked) return fail(asked.error());
  return seen;
}

std::optional<TopicDescription> common_view(const ViewsByBroker& seen, const std::string& name) {
  const auto& [first_broker, first_views] = *seen.begin();
  const TopicDescription* first = find_in(first_views, name);
  for (const auto& [broker, views] : seen) {
    const TopicDescription* view = find_in(views, name);
    if (view && first ? *view == *first : view == first) continue;
    return unsettled_view(fmt::format("brokers {} and {} disagree about it", first_broker, broker));
  }
  return value_in(first_views, name);
}

}  // namespace

TopicDescriptions views_of(wire::Metadata::Response& metadata) {
  TopicDescriptions views;
  for (wire::Metadata::Topic& topic : metadata.topics) {
    const int16_t code = topic.status.code;
    if (code == wire::code::unknown_topic || code == wire::code::invalid_topic) continue;
    views[topic.name] = view_of(topic);
  }
  return views;
}

Result<TopicDescriptions> view_all_topics(Client& client, const TopicFilter& wanted,
                                          Configs configs) {
  const auto brokers = client.reachable_brokers();
  if (!brokers) return fail(brokers.error());
  auto metadata = client.ask(brokers->front(), wire::Metadata());
  if (!metadata) return fail(metadata.error());
  TopicDescriptions views = views_of(*metadata);
  std::erase_if(views, [&](const auto& view) { return wanted && !wanted(view.first); });
  ConfigQueries queries;
  if (configs == Configs::with) queries.add(views, *brokers);
  if (auto asked = queries.ask(client); !asked) return fail(asked.error());
  return views;
}

Result<TopicDescriptions> view_agreed_topics(Client& client, std::span<const std::string> names,
                                             Configs configs) {
  TopicDescriptions agreed;
  std::vector<std::string> open(names.begin(), names.end());
  std::ranges::sort(open);
  open.erase(std::unique(open.begin(), open.end()), open.end());
  for (Backoff backoff(client.patience().overall); !open.empty();) {
    const auto seen = view_on_each_broker(client, open, configs);
    if (!seen) {
      if (!seen.error().is_retriable() || !backoff.wait()) return fail(seen.error());
      continue;
    }
    for (const std::string& name : std::exchange(open, {})) {
      agreed.erase(name);
      auto view = common_view(*seen, name);
      if (view && view->unsettled) open.push_back(name);
      if (view) agreed[name] = std::move(*view);
    }
    if (!open.empty() && !backoff.wait()) break;
  }
  return agreed;
}

}  // namespace topickeeper::kafka
