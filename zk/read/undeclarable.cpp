
#include "cluster/resources/undeclarable.h"

#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/resources/entity_format.h"
#include "zk/read/cluster_read.h"

namespace topickeeper::zk {
namespace {

std::string last_part_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

class UndeclarableSearch {
 public:
  explicit UndeclarableSearch(Client& client) : client_(client) {}

  std::vector<std::string> run() {
    add_hidden_configs();
    add_unknown_quota_keys();
    add_unknown_acls();
    return {found_.begin(), found_.end()};
  }

 private:
  using Paths = std::vector<std::string>;

  void add_hidden_configs() {
    for (const auto& [path, config] : configs_at(children_of({paths::broker_configs}))) {
      for (const auto& [key, value] : config) {
        if (!is_harmless_broker_config(key))
          found_.insert(
              undeclarable::hidden_config({ResourceKind::broker, last_part_of(path)}, key));
      }
    }
  }

  void add_unknown_quota_keys() {
    Paths entities = children_of({paths::user_configs});
    Paths parents = {paths::client_configs, paths::ip_configs};
    for (const std::string& user : entities) parents.push_back(paths::child(user, "clients"));
    std::ranges::move(children_of(parents), std::back_inserter(entities));
    const size_t prefix = paths::config(all_of_kind(ResourceKind::quota)).size();
    for (const auto& [path, config] : configs_at(entities)) {
      for (const auto& [key, value] : config) {
        if (key.starts_with("SCRAM-")) {
          found_.insert(undeclarable::scram_credentials(desanitise(last_part_of(path))));
        } else if (!contains(entity_format::quota_keys, key)) {
          found_.insert(
              undeclarable::unknown_quota_key({ResourceKind::quota, path.substr(prefix)}, key));
        }
      }
    }
  }

  void add_unknown_acls() {
    const Paths folders = children_of({paths::literal_acls, paths::prefixed_acls});
    for (const auto& [path, data] : data_at(children_of(folders))) {
      const std::string type = lower_case(last_part_of(path.substr(0, path.rfind('/'))));
      const bool known_type = std::ranges::count(entity_format::acl_types, type, lower_case) > 0;
      if (!known_type || has_unknown_acls(data))
        found_.insert(undeclarable::unknown_acl(last_part_of(path)));
    }
  }

  Paths children_of(const Paths& parents) {
    const auto listed = client_.list(parents);
    if (!listed) add_unlisted(parents.front(), listed.error());
    Paths children;
    for (size_t i = 0; listed && i < parents.size(); ++i) {
      if ((*listed)[i].found == Found::denied)
        add_unlisted(parents[i], denied(client_, parents[i]));
      for (const std::string& name : (*listed)[i].names)
        children.push_back(paths::child(parents[i], name));
    }
    return children;
  }

  ByName<std::string> data_at(const Paths& wanted) {
    auto nodes = client_.get(wanted);
    if (!nodes) add_unlisted(wanted.front(), nodes.error());
    ByName<std::string> data;
    for (size_t i = 0; nodes && i < wanted.size(); ++i) {
      Node& node = (*nodes)[i];
      if (node.found == Found::denied) add_unlisted(wanted[i], denied(client_, wanted[i]));
      if (node.found == Found::yes) data[wanted[i]] = std::move(node.data);
    }
    return data;
  }

  ByName<ConfigMap> configs_at(const Paths& wanted) {
    ByName<ConfigMap> configs;
    for (const auto& [path, data] : data_at(wanted)) {
      if (auto config = decode_config(data)) {
        configs[path] = std::move(*config);
      } else {
        add_unlisted(path, config.error());
      }
    }
    return configs;
  }

  void add_unlisted(const std::string& path, const Error& error) {
    found_.insert(undeclarable::unlisted("entries in " + path, error));
  }

  Client& client_;
  std::set<std::string> found_;
};

}  // namespace

std::vector<std::string> find_undeclarable(Client& client) {
  return UndeclarableSearch(client).run();
}

}  // namespace topickeeper::zk
