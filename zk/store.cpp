#include "zk/store.h"

#include <algorithm>

#include "zk/write/transactions.h"

namespace topickeeper::zk {
namespace {

const std::string record_root = "/topickeeper";

// Replaces each group with the names in it.
Result<std::vector<std::string>> expand_groups(Client& client, std::span<const std::string> names) {
  std::vector<std::string> records;
  std::vector<std::string> groups;
  std::vector<std::string> parents;
  for (const std::string& name : names) {
    const bool is_group = name.empty() || name.ends_with('/');
    (is_group ? groups : records).push_back(name);
    if (is_group) parents.push_back(store_entry_path(name));
  }
  if (groups.empty()) return records;
  const auto listed = client.list(parents);
  if (!listed) return fail(listed.error());
  for (size_t i = 0; i < groups.size(); ++i) {
    if ((*listed)[i].found == Found::denied)
      return fail("ZooKeeper denied access to {}", parents[i]);
    for (const std::string& child : (*listed)[i].names) {
      records.push_back(groups[i].empty() ? child + "/" : groups[i] + child);
    }
  }
  return expand_groups(client, records);
}

}  // namespace

std::string store_entry_path(std::string_view name) {
  if (name.ends_with('/')) name.remove_suffix(1);
  return name.empty() ? record_root : paths::child(record_root, name);
}

Result<void> read_store_entries_into(ClusterRead& tree, Client& client,
                                     std::span<const std::string> names) {
  const auto records = expand_groups(client, names);
  if (!records) return fail(records.error());
  std::vector<std::string> wanted;
  std::ranges::transform(*records, std::back_inserter(wanted), store_entry_path);
  auto nodes = client.get(wanted);
  if (!nodes) return fail(nodes.error());
  for (size_t i = 0; i < wanted.size(); ++i) {
    Node& node = (*nodes)[i];
    if (node.found == Found::denied) return fail("ZooKeeper denied access to {}", wanted[i]);
    if (node.found == Found::no) continue;
    tree.state.store_entries[(*records)[i]] = std::exchange(node.data, {});
    tree.others[store_entry_key((*records)[i])] = std::move(node);
  }
  return {};
}

Result<void> create_store_group(Client& client, std::string_view group) {
  const std::vector<std::string> wanted = {record_root, store_entry_path(group)};
  const auto nodes = client.get(wanted);
  if (!nodes) return fail(nodes.error());
  for (size_t i = 0; i < wanted.size(); ++i) {
    if ((*nodes)[i].found != Found::no) continue;
    // The records steer writes to topics, so they are guarded as the topics are.
    const auto acl = acl_for_children_of(client, i == 0 ? paths::topics : record_root);
    if (!acl) return fail(acl.error());
    const std::vector<Op> create = {{Op::Kind::create, wanted[i], "", -1, *acl}};
    const MultiResult result = client.multi(create);
    if (result.kind == MultiResult::Kind::refused) return fail("{}", result.reason);
  }
  return {};
}

}  // namespace topickeeper::zk
