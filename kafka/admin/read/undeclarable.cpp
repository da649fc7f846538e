
#include "cluster/resources/undeclarable.h"

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "cluster/resources/entity_format.h"
#include "kafka/admin/entity_conversion.h"
#include "kafka/admin/read/entities.h"
#include "kafka/wire/messages/scram.h"

namespace topickeeper::kafka {
namespace {

using Undeclarable = std::set<std::string>;

// Returns a successful response. Otherwise it adds to `found` that `subject` cannot be listed.
template <typename Response>
std::optional<Response> response_or_report(Result<Response> reply, std::string_view subject,
                                           std::string_view acl, Undeclarable& found) {
  if (reply && reply->status.ok()) return std::move(*reply);
  found.insert(undeclarable::unlisted(subject, reply ? reply->status.error(acl) : reply.error()));
  return std::nullopt;
}

// Reading the quotas or ACLs themselves takes the same request, and reports such a failure.
template <typename Response>
bool always_fails(const Result<Response>& reply) {
  if (reply && reply->status.ok()) return false;
  return !(reply ? reply->status.error("") : reply.error()).is_retriable();
}

std::string describe_unsupported_quota(const std::vector<wire::QuotaEntityPart>& entity) {
  std::vector<std::string> parts;
  for (const auto& [type, name] : entity) {
    const std::string entity_name = name.value_or(std::string(default_entity));

    parts.push_back(fmt::format("{} '{}'", type, entity_name));
  }
  return "the quota of " + printable(join(parts, " "));
}

void add_unsupported_quotas(Client& client, BrokerId broker, Undeclarable& found) {
  auto quotas = client.send(broker, wire::DescribeClientQuotas());
  if (always_fails(quotas)) return;
  const auto reply = response_or_report(std::move(quotas), "quotas of unknown kinds",
                                        "DescribeConfigs on the cluster", found);
  if (!reply) return;
  for (const auto& [entity, values] : reply->results) {
    const auto quota = quota_key(entity);
    if (!quota) found.insert(describe_unsupported_quota(entity));
    for (const auto& [key, number] : values) {
      if (quota && !contains(entity_format::quota_keys, key))
        found.insert(undeclarable::unknown_quota_key(*quota, key));
    }
  }
}

void add_scram_users(Client& client, BrokerId broker, Undeclarable& found) {
  const auto reply = response_or_report(client.send(broker, wire::DescribeUserScramCredentials()),
                                        "SCRAM credentials", "Describe on the cluster", found);
  if (!reply) return;
  for (const auto& user : reply->results) found.insert(undeclarable::scram_credentials(user.name));
}

void add_unknown_acls(Client& client, BrokerId broker, Undeclarable& found) {
  auto acls = client.send(broker, wire::DescribeAcls());
  if (always_fails(acls)) return;
  const auto reply = response_or_report(std::move(acls), "ACLs of unknown kinds",
                                        "Describe on the cluster", found);
  if (!reply) return;
  for (const wire::Acl& acl : reply->acls()) {
    if (!acl_key(acl)) found.insert(undeclarable::unknown_acl(acl.name));
  }
}

// `resource` is either `broker` itself or the cluster-wide default.
void add_secret_configs(Client& client, BrokerId broker, const ResourceKey& resource,
                        Undeclarable& found) {
  const auto source = resource == default_broker_key() ? wire::ConfigSource::dynamic_default_broker
                                                       : wire::ConfigSource::dynamic_broker;
  const auto only_resource = [](wire::DescribeConfigs::Response reply) {
    reply.results.resize(1);
    return std::move(reply.results.front());
  };
  const auto result = response_or_report(
      client.send(broker, broker_config_request(resource)).map(only_resource),
      "secret configs of " + to_string(resource), "DescribeConfigs on the cluster", found);
  if (!result) return;
  for (const auto& entry : result->entries) {
    if (setting_from(entry, source) && is_secret(entry) && !is_throttle_config(entry.key))
      found.insert(undeclarable::hidden_config(resource, entry.key));
  }
}

}  // namespace

std::vector<std::string> find_undeclarable(Client& client) {
  const auto brokers = client.reachable_brokers();
  if (!brokers) return {undeclarable::unlisted("secrets", brokers.error())};
  Undeclarable found;
  add_unsupported_quotas(client, brokers->front(), found);
  add_scram_users(client, brokers->front(), found);
  add_unknown_acls(client, brokers->front(), found);
  add_secret_configs(client, brokers->front(), default_broker_key(), found);
  for (const BrokerId id : client.broker_ids())
    add_secret_configs(client, id, broker_key(id), found);
  return {found.begin(), found.end()};
}

}  // namespace topickeeper::kafka
