#include "kafka/admin/read/undeclarable.h"

#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/entity_format.h"
#include "cluster/resources/undeclarable.h"
#include "kafka/admin/entity_conversion.h"
#include "kafka/admin/read/entities.h"
#include "kafka/wire/messages/scram.h"

namespace topickeeper::kafka {
namespace {

using Undeclarable = std::set<std::string>;

// The reply, if it and its status are good. Otherwise notes that `things` cannot be listed.
template <typename Response>
std::optional<Response> listed_or_noted(Result<Response> reply, std::string_view things,
                                        std::string_view acl, Undeclarable& found) {
  if (reply && reply->status.ok()) return std::move(*reply);
  found.insert(undeclarable::unlisted(things, reply ? reply->status.error(acl) : reply.error()));
  return std::nullopt;
}

std::string describe_foreign_quota(const std::vector<wire::QuotaEntityPart>& entity) {
  std::vector<std::string> parts;
  for (const auto& [type, name] : entity) {
    const std::string shown = name.value_or(std::string(default_entity));
    if (type == "ip") return undeclarable::ip_quota(shown);
    parts.push_back(fmt::format("{} '{}'", type, shown));
  }
  return "the quota of " + printable(join(parts, " "));
}

void add_foreign_quotas(Client& client, BrokerId broker, Undeclarable& found) {
  const auto reply = listed_or_noted(client.ask(broker, wire::DescribeClientQuotas()), "IP quotas",
                                     "DescribeConfigs on the cluster", found);
  if (!reply) return;
  for (const auto& [entity, values] : reply->entries) {
    const auto quota = quota_key(entity);
    if (!quota) found.insert(describe_foreign_quota(entity));
    for (const auto& [key, number] : values) {
      if (quota && !contains(entity_format::quota_keys, key))
        found.insert(undeclarable::unknown_quota_key(*quota, key));
    }
  }
}

void add_scram_users(Client& client, BrokerId broker, Undeclarable& found) {
  const auto reply = listed_or_noted(client.ask(broker, wire::DescribeUserScramCredentials()),
                                     "SCRAM credentials", "Describe on the cluster", found);
  if (!reply) return;
  for (const auto& user : reply->users) found.insert(undeclarable::scram_credentials(user.name));
}

void add_unknown_acls(Client& client, BrokerId broker, Undeclarable& found) {
  auto asked = client.ask(broker, wire::DescribeAcls());
  if (asked && asked->status.code == wire::code::security_disabled) return;
  const auto reply =
      listed_or_noted(std::move(asked), "ACLs of unknown kinds", "Describe on the cluster", found);
  if (!reply) return;
  for (const auto& [type, name, pattern, entries] : reply->resources) {
    for (const auto& [principal, host, operation, permission] : entries) {
      if (!acl_key({type, name, pattern, principal, host, operation, permission}))
        found.insert(undeclarable::unknown_acl(name));
    }
  }
}

// A broker's own configs, or the cluster's defaults as it has them.
void add_hidden_configs(Client& client, BrokerId broker, int8_t source, Undeclarable& found) {
  const bool own = source == wire::broker_override;
  const ResourceKey resource =
      own ? broker_key(broker) : ResourceKey{ResourceKind::broker, std::string(default_entity)};
  const auto only_resource = [](wire::DescribeConfigs::Response reply) {
    reply.resources.resize(1);
    return std::move(reply.resources.front());
  };
  const auto described = listed_or_noted(
      client.ask(broker, broker_config_request(own ? resource.name : "")).map(only_resource),
      "secret configs of " + to_string(resource), "DescribeConfigs on the cluster", found);
  if (!described) return;
  for (const auto& entry : described->entries) {
    if (setting_at(entry, source) && is_hidden(entry))
      found.insert(undeclarable::hidden_config(resource, entry.key));
  }
}

}  // namespace

std::vector<std::string> find_undeclarable(Client& client) {
  const auto brokers = client.reachable_brokers();
  if (!brokers) return {undeclarable::unlisted("IP quotas or secrets", brokers.error())};
  Undeclarable found;
  add_foreign_quotas(client, brokers->front(), found);
  add_scram_users(client, brokers->front(), found);
  add_unknown_acls(client, brokers->front(), found);
  add_hidden_configs(client, brokers->front(), wire::cluster_default, found);
  for (const auto& [id, broker] : client.brokers())
    add_hidden_configs(client, id, wire::broker_override, found);
  return {found.begin(), found.end()};
}

}  // namespace topickeeper::kafka
