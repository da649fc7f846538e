#include "cli/groups/directory.h"

#include "base/lookup.h"
#include "base/text.h"
#include "cli/terminal.h"

namespace topickeeper {

void print_group_warning(std::string_view message) {
  print_message(fmt::format("warning: {}\n", message));
}

Result<GroupDirectory> GroupDirectory::open(const ConnectionFlags& flags,
                                            const Settings& settings) {
  const auto connection = open_connection(flags, settings);
  if (!connection) return fail(connection.error());
  if (connection->old_consumers) {
    // Spares a second wait for a ZooKeeper that does not answer.
    if (auto reached = connection->old_consumers->list(); !reached) return fail(reached.error());
  }
  const auto state = connection->backend.reader->read_resources({});
  if (!state) {
    if (!connection->old_consumers || !settings.cluster_ids.empty()) return fail(state.error());
    return GroupDirectory{connection->old_consumers, fail(state.error())};
  }
  if (auto same = check_cluster_id(*state, settings.cluster_ids); !same) return fail(same.error());
  return GroupDirectory{connection->old_consumers, kafka::open_groups(connection->brokers, *state)};
}

Result<std::set<std::string>> GroupDirectory::names() const {
  std::set<std::string> all;
  if (old_consumers) {
    const auto old = old_consumers->list();
    if (!old) return fail(old.error());
    all.insert(old->begin(), old->end());
  }
  if (!brokers) {
    if (all.empty()) return fail(brokers.error());
    print_group_warning("only the groups under /consumers are known: " + brokers.error().message);
    return all;
  }
  const auto listed = brokers->groups->list();
  if (!listed) return fail(listed.error());
  all.insert(listed->begin(), listed->end());
  return all;
}

Result<std::optional<ConsumerGroup>> GroupDirectory::find(const std::string& name) const {
  auto old = old_consumers ? old_consumers->describe(name) : std::optional<ConsumerGroup>();
  if (!old) return old;
  if (*old) {
    const auto listed =
        brokers.and_then([](const BrokerPorts& ports) { return ports.groups->list(); });
    if (listed && contains(*listed, name)) {
      print_group_warning(fmt::format(
          "this is the group {} under /consumers; for the brokers' group of that name, use "
          "--bootstrap-server",
          printable(name)));
    }
    return old;
  }
  if (brokers) return brokers->groups->describe(name);
  if (!old_consumers) return fail(brokers.error());
  return fail("group {} is not under /consumers, and no broker could be asked: {}", printable(name),
              brokers.error().message);
}

Result<ConsumerGroups*> GroupDirectory::offset_store_for(const ConsumerGroup& group) const {
  if (!group.in_zookeeper) {
    return brokers.map([](const BrokerPorts& ports) { return ports.groups.get(); });
  }
  if (!old_consumers) return fail("offsets under /consumers need --zookeeper");
  return old_consumers.get();
}

}  // namespace topickeeper
