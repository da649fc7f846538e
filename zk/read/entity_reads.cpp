#include <algorithm>
#include <array>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/entities.h"
#include "cluster/resources/entity_format.h"
#include "zk/entities/handler.h"
#include "zk/read/cluster_read.h"

namespace topickeeper::zk {
namespace {

using PathList = std::vector<std::string>;

Error damaged_znode(const std::string& path, const Error& error) {
  return {fmt::format("the znode {} is damaged: {}", path, error.message), "",
          ErrorCode::invalid_response};
}

// Lists the paths of all children of `parents`. If a parent may not be read, stores that error in
// `kind_status`, which is the `all_of_kind` item of `State::configs`.
Result<PathList> paths_below(Client& client, const PathList& parents,
                             Result<ConfigMap>& kind_status) {
  const auto listed = client.list(parents);
  if (!listed) return fail(listed.error());
  PathList children;
  for (size_t i = 0; i < parents.size(); ++i) {
    if ((*listed)[i].found == Found::denied) kind_status = fail(denied(client, parents[i]));
    for (const std::string& name : (*listed)[i].names)
      children.push_back(paths::child(parents[i], name));
  }
  return children;
}

// The paths that a handler's pattern stands for.
Result<PathList> expand_pattern(Client& client, std::string_view pattern,
                                Result<ConfigMap>& kind_status) {
  Result<PathList> found = PathList{""};
  for (const std::string_view name : split(pattern.substr(1), '/')) {
    if (name == "*") {
      found = paths_below(client, *found, kind_status);
      if (!found) break;
    } else {
      for (std::string& path : *found) path = paths::child(path, name);
    }
  }
  return found;
}

enum class KeepEmpty { no, yes };

Result<void> read_config_nodes(ClusterRead& cluster, Client& client,
                               const std::vector<ResourceKey>& resources, KeepEmpty keep) {
  const PathList wanted = transformed(resources, paths::config);
  auto nodes = client.get(wanted);
  if (!nodes) return fail(nodes.error());
  for (size_t i = 0; i < resources.size(); ++i) {
    Node& node = (*nodes)[i];
    Result<ConfigMap> config = decode_config(node.data);
    if (node.found == Found::denied) {
      config = fail(denied(client, wanted[i]));
    } else if (config) {
      config = handler_for(resources[i].kind).decode(resources[i], *config);
    } else {
      config = fail(damaged_znode(wanted[i], config.error()));
    }
    if (keep == KeepEmpty::no && config && config->empty()) continue;
    cluster.state.configs[resources[i]] = std::move(config);
    cluster.other_nodes[resources[i]] = std::move(node);
  }
  return {};
}

Result<void> read_all_config_nodes(ClusterRead& cluster, Client& client, ResourceKind kind) {
  Result<ConfigMap>& kind_status = cluster.state.configs[all_of_kind(kind)];
  const ConfigNodeHandler& handler = handler_for(kind);
  std::vector<ResourceKey> resources;
  for (const std::string& pattern : handler.patterns) {
    const auto found = expand_pattern(client, pattern, kind_status);
    if (!found) return fail(found.error());
    if (!kind_status) return {};
    for (const std::string& path : *found)
      std::ranges::move(handler.entities_at(path), std::back_inserter(resources));
  }
  return read_config_nodes(cluster, client, resources, KeepEmpty::no);
}

// The bindings of each node, or why they are not known.
using BindingsByPath = ByName<Result<std::set<ResourceKey>>>;

// `resources` maps each node's path to a binding that gives the node's resource pattern.
Result<BindingsByPath> read_acl_nodes(ClusterRead& cluster, Client& client,
                                      const ByName<AclBinding>& resources) {
  const PathList wanted = keys_of(resources);
  auto nodes = client.get(wanted);
  if (!nodes) return fail(nodes.error());
  BindingsByPath by_path;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const std::string& path = wanted[i];
    const Node& node = cluster.acl_nodes[path] = std::move((*nodes)[i]);
    const auto bindings = decode_acls(node.data, resources.at(path));
    auto& keys = by_path[path];
    if (node.found == Found::denied) {
      keys = fail(denied(client, path));
    } else if (!bindings) {
      keys = fail(damaged_znode(path, bindings.error()));
    } else {
      for (const AclBinding& binding : *bindings) keys->insert(key_of(binding));
    }
  }
  return by_path;
}

Result<void> read_all_acls(ClusterRead& cluster, Client& client) {
  Result<ConfigMap>& kind_status = cluster.state.configs[all_of_kind(ResourceKind::acl)];
  ByName<AclBinding> folders;
  PathList parents;
  for (const std::string_view type : entity_format::acl_types) {
    for (const bool prefixed : {false, true}) {
      const AclBinding resource{.type = std::string(type), .prefixed = prefixed};
      folders[parents.emplace_back(paths::acl_folder(resource))] = resource;
    }
  }
  const auto found = paths_below(client, parents, kind_status);
  if (!found) return fail(found.error());
  ByName<AclBinding> resources;
  for (const std::string& path : *found) {
    const size_t slash = path.rfind('/');
    AclBinding& resource = resources[path] = folders.at(path.substr(0, slash));
    resource.name = path.substr(slash + 1);
  }
  const auto by_path = read_acl_nodes(cluster, client, resources);
  if (!by_path) return fail(by_path.error());
  for (const auto& [path, keys] : *by_path) {
    // A missing ACL would look like one that is not granted, so one bad node makes all ACLs
    // unknown.
    if (!keys) kind_status = fail(keys.error());
    for (const ResourceKey& key : keys.value_or(std::set<ResourceKey>()))
      cluster.state.configs[key] = acl_granted;
  }
  return {};
}

Result<void> read_named_acls(ClusterRead& cluster, Client& client,
                             const std::vector<ResourceKey>& keys) {
  ByName<AclBinding> resources;
  std::map<ResourceKey, std::string> node_paths;
  for (const ResourceKey& key : keys) {
    const AclBinding binding = acl_binding(key).value_or(AclBinding());
    if (const auto path = paths::acl(binding)) {
      resources[*path] = binding;
      node_paths[key] = *path;
    } else {
      cluster.state.configs[key] = fail(path.error());
    }
  }
  const auto by_path = read_acl_nodes(cluster, client, resources);
  if (!by_path) return fail(by_path.error());
  for (const auto& [key, path] : node_paths) {
    if (const auto& granted = by_path->at(path)) {
      cluster.state.configs[key] = granted->contains(key) ? acl_granted : ConfigMap();
    } else {
      cluster.state.configs[key] = fail(granted.error());
    }
  }
  return {};
}

Result<void> read_acls_into(ClusterRead& cluster, Client& client, std::vector<ResourceKey> keys) {
  if (keys.empty()) return {};
  const auto roots = client.get(std::array{paths::literal_acls, paths::prefixed_acl_changes});
  if (!roots) return fail(roots.error());
  if (roots->front().found == Found::no) {
    const Error error = {fmt::format("the cluster has no authorizer that keeps ACLs in ZooKeeper: "
                                     "{} does not exist",
                                     paths::literal_acls),
                         "set authorizer.class.name on the brokers", ErrorCode::not_found};
    for (const ResourceKey& key : keys) cluster.state.configs[key] = fail(error);
    return {};
  }
  if (roots->back().found != Found::no) cluster.acl_release = AclRelease::since_2_0;
  if (std::erase(keys, all_of_kind(ResourceKind::acl)) > 0) {
    if (auto read = read_all_acls(cluster, client); !read) return read;
  }
  return read_named_acls(cluster, client, keys);
}

}  // namespace

Result<void> read_entities_into(ClusterRead& cluster, Client& client,
                                std::span<const ResourceKey> resources) {
  std::vector<ResourceKey> acls;
  std::vector<ResourceKey> named;
  for (const ResourceKey& resource : resources) {
    if (resource.kind == ResourceKind::acl) {
      acls.push_back(resource);
    } else if (const auto storable = check_znode_names(resource); !storable) {
      cluster.state.configs[resource] = fail(storable.error());
    } else if (resource != all_of_kind(resource.kind)) {
      named.push_back(resource);
    } else if (auto read = read_all_config_nodes(cluster, client, resource.kind); !read) {
      return read;
    }
  }
  if (auto read = read_config_nodes(cluster, client, named, KeepEmpty::yes); !read) return read;
  return read_acls_into(cluster, client, std::move(acls));
}

}  // namespace topickeeper::zk
