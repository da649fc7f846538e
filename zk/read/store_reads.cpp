#include <algorithm>
#include <iterator>
#include <utility>

#include "base/lookup.h"
#include "zk/read/cluster_read.h"

namespace topickeeper::zk {
namespace {

// Replaces each group name with the names of the entries in that group.
Result<std::vector<std::string>> expand_groups(Client& client, std::span<const std::string> names) {
  std::vector<std::string> entries;
  std::vector<std::string> groups;
  std::vector<std::string> parents;
  for (const std::string& name : names) {
    const bool is_group = name.empty() || name.ends_with('/');
    (is_group ? groups : entries).push_back(name);
    if (is_group) parents.push_back(paths::store_entry(name));
  }
  if (groups.empty()) return entries;
  const auto listed = client.list(parents);
  if (!listed) return fail(listed.error());
  for (size_t i = 0; i < groups.size(); ++i) {
    if ((*listed)[i].found == Found::denied)
      return fail("ZooKeeper denied access to {}", parents[i]);
    for (const std::string& child : (*listed)[i].names)
      entries.push_back(groups[i].empty() ? child + "/" : groups[i] + child);
  }
  return expand_groups(client, entries);
}

}  // namespace

Result<void> read_store_entries_into(ClusterRead& cluster, Client& client,
                                     std::span<const std::string> names) {
  const auto entries = expand_groups(client, names);
  if (!entries) return fail(entries.error());
  const std::vector<std::string> wanted = transformed(*entries, paths::store_entry);
  auto nodes = client.get(wanted);
  if (!nodes) return fail(nodes.error());
  for (size_t i = 0; i < wanted.size(); ++i) {
    Node& node = (*nodes)[i];
    if (node.found == Found::denied) return fail("ZooKeeper denied access to {}", wanted[i]);
    if (node.found == Found::no) continue;
    cluster.state.store_entries[(*entries)[i]] = std::exchange(node.data, {});
    cluster.other_nodes[store_entry_key((*entries)[i])] = std::move(node);
  }
  return {};
}

}  // namespace topickeeper::zk
