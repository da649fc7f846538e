#include "kafka/admin/inspect/inspector.h"

#include "base/backoff.h"
#include "base/lookup.h"
#include "kafka/admin/inspect/queries.h"

namespace topickeeper::kafka {
namespace {

// Enough for a new leader to take over. Longer, and "unknown" is the better answer.
constexpr Duration usage_patience = std::chrono::seconds(2);

// Returns whether trying again might tell more.
bool fill_usage(const Result<int64_t>& records, const std::set<std::string>* readers,
                const std::optional<Error>& incomplete, TopicUsage& usage) {
  usage = {};
  if (records) usage.records = *records;
  if (readers) {
    usage.active_groups.emplace(readers->begin(), readers->end());
  } else if (!incomplete) {
    usage.active_groups.emplace();
  }
  if (!records) usage.why_unknown = records.error().message;
  if (!usage.active_groups && usage.why_unknown != incomplete->message) {
    usage.why_unknown += (records ? "" : "; ") + incomplete->message;
  }
  return (!records && records.error().is_retriable()) ||
         (!usage.active_groups && incomplete->is_retriable());
}

bool try_read_usage(Client& client, const std::vector<std::string>& names, State& state,
                    ListedGroups& listed) {
  const auto views = view_agreed_topics(client, names, Configs::without);
  if (!views) {
    for (const std::string& name : names)
      state.usage[name] = {.why_unknown = views.error().message};
    return false;
  }
  const ActiveGroups groups = find_active_groups(client);
  listed = groups.listed;
  const auto counts = count_records(client, *views);
  bool again = false;
  for (const std::string& name : names) {
    Result<int64_t> records = value_in(counts, name).value_or(fail("the brokers do not know it"));
    if (records &&
        same_topic(state.topics.at(name).identity, {to_string(views->at(name).id)}) == false) {
      records = fail("the brokers know another topic by its name");
    }
    again |=
        fill_usage(records, find_in(groups.by_topic, name), groups.incomplete, state.usage[name]);
  }
  return again;
}

void add_stopped_groups(Client& client, const ListedGroups& listed,
                        const std::vector<std::string>& names, State& state) {
  const auto committed = find_committed_groups(client, listed, Clock::now() + usage_patience);
  for (const std::string& name : names) {
    TopicUsage& usage = state.usage[name];
    const auto* groups = find_in(committed, name);
    if (!groups || !usage.active_groups) continue;
    std::ranges::set_difference(*groups, *usage.active_groups,
                                std::back_inserter(usage.stopped_groups));
  }
}

}  // namespace

void AdminInspector::read_usage(std::span<const std::string> names, State& state) {
  std::vector<std::string> held(names.begin(), names.end());
  std::erase_if(held, [&](const std::string& name) { return !state.topics.contains(name); });
  if (held.empty()) return;
  const auto client = connect_(state);
  if (!client) {
    for (const std::string& name : held)
      state.usage[name] = {.why_unknown = client.error().message};
    return;
  }
  Backoff backoff(std::min(usage_patience, (*client)->patience().overall));
  ListedGroups listed;
  while (try_read_usage(**client, held, state, listed) && backoff.wait()) {
  }
  add_stopped_groups(**client, listed, held, state);
}

void AdminInspector::read_sizes(std::span<const std::string> names, State& state) {
  if (const auto client = connect_(state)) add_sizes(**client, names, state);
}

std::set<std::string> AdminInspector::list_hosted_topics(std::span<const BrokerId> brokers,
                                                         const State& state) {
  const auto client = connect_(state);
  return client ? find_hosted_topics(**client, brokers, state) : std::set<std::string>();
}

void AdminInspector::read_defaults(State& state) {
  if (const auto client = connect_(state)) state.defaults = find_defaults(**client, state);
}

}  // namespace topickeeper::kafka
