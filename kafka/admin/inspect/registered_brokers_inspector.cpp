#include "kafka/admin/inspect/registered_brokers_inspector.h"

#include <algorithm>

#include "kafka/admin/inspect/confirmation.h"
#include "kafka/admin/store_topic.h"

namespace topickeeper::kafka {

void RegisteredBrokersInspector::read_defaults(State& state) {
  admin_.read_defaults(state);
  const auto releases = brokers_.releases(state);
  std::optional<KafkaVersion> oldest;
  for (const auto& [id, release] : releases) oldest = std::min(oldest.value_or(release), release);
  if (!oldest) return;
  state.release.at_most = std::min(state.release.at_most.value_or(*oldest), *oldest);
  // A broker that did not answer may be older.
  if (releases.size() == state.brokers.size()) state.release.at_least = oldest;
}

void RegisteredBrokersInspector::read_store_topic(State& state) {
  const auto unreadable = [&](const Error& error) {
    return fail(with_context("cannot read the store topic " + store_topic_, error));
  };
  state.store_topic_entries = [&]() -> Result<ByName<std::string>> {
    const auto client = brokers_.connect(state);
    if (!client) return unreadable(client.error());
    StoreTopic store(**client, store_topic_, {});
    if (const auto read = store.catch_up(); !read) return fail(read.error());
    if (!store.exists()) return unreadable({"the brokers do not show it"});
    if (store.denied()) return unreadable(*store.denied());
    return store.entries();
  }();
}

std::vector<Confirmation> RegisteredBrokersInspector::confirm(std::span<const Write* const> writes,
                                                              const State& stored) {
  return confirm_writes([&] { return brokers_.connect(stored); }, writes, stored);
}

}  // namespace topickeeper::kafka
