#include "planner/commands/configs.h"

#include "base/lookup.h"
#include "cluster/resources/entities.h"
#include "spec/reading/entity_values.h"

namespace topickeeper {
namespace {

ResourceKind selected_kind(const EntitySelector& selector) {
  if (selector.type == EntityType::topics) return ResourceKind::topic;
  return selector.type == EntityType::brokers ? ResourceKind::broker : ResourceKind::quota;
}

QuotaEntity selected_quota(const EntitySelection& selection) {
  QuotaEntity entity;
  for (const auto& [type, name] : selection) {
    if (type == EntityType::users) entity.user = name;
    if (type == EntityType::clients) entity.client = name;
    if (type == EntityType::ips) entity.ip = name;
  }
  return entity;
}

Result<ConfigListing> list_quotas(const QuotaEntity& selected, const State& state) {
  if (const auto all = state.config_of(all_of_kind(ResourceKind::quota)); !all)
    return fail(all.error());
  const auto matches = [](const std::optional<std::string>& wanted,
                          const std::optional<std::string>& name) {
    return wanted == name || (wanted == "" && name);
  };
  ConfigListing listing;
  for (const auto& [resource, config] : state.configs) {
    const auto entity = quota_entity(resource);
    if (!entity || !matches(selected.user, entity->user) ||
        !matches(selected.client, entity->client) || !matches(selected.ip, entity->ip))
      continue;
    if (!config) return fail("{} cannot be read: {}", to_string(resource), config.error().message);
    if (!config->empty()) listing[resource] = *config;
  }
  return listing;
}

std::vector<ResourceKey> selected_topics_or_brokers(const EntitySelector& selector,
                                                    const State& state) {
  const ResourceKind kind = selected_kind(selector);
  if (!selector.name.empty()) return {ResourceKey{kind, selector.name}};
  if (kind == ResourceKind::topic) return transformed(keys_of(state.topics), topic_key);
  std::vector<ResourceKey> resources = transformed(keys_of(state.brokers), broker_key);
  resources.push_back(default_broker_key());
  return resources;
}

}  // namespace

Result<void> check_entity_selection(const EntitySelection& selection) {
  const EntitySelector& first = selection.front();
  const bool user_and_client = selection.size() == 2 && first.type != selection.back().type &&
                               selected_kind(first) == selected_kind(selection.back()) &&
                               !selected_quota(selection).ip;
  if (selection.size() > 1 && !user_and_client)
    return fail("only a user and a client may be given together");
  if (first.type != EntityType::topics || first.name != default_entity) return {};
  return fail(Error{"topics have no default entity", "their defaults are the configs of brokers"});
}

std::vector<ResourceKey> configs_to_read(const EntitySelection& selection, const State& state) {
  const ResourceKind kind = selected_kind(selection.front());
  if (kind == ResourceKind::topic) return {};
  if (kind == ResourceKind::quota) return {all_of_kind(kind)};
  return selected_topics_or_brokers(selection.front(), state);
}

Result<ConfigListing> list_configs(const EntitySelection& selection, const State& state) {
  if (selected_kind(selection.front()) == ResourceKind::quota)
    return list_quotas(selected_quota(selection), state);
  ConfigListing listing;
  for (const ResourceKey& resource : selected_topics_or_brokers(selection.front(), state)) {
    const auto config = state.config_of(resource);
    if (!config) return fail("{} cannot be read: {}", to_string(resource), config.error().message);
    listing[resource] = *config;
  }
  return listing;
}

Result<Desired> declare_config_change(const EntitySelection& selection,
                                      const ConfigArguments& arguments, const State& state,
                                      std::span<const std::string> extra_configs,
                                      Diagnostics& diagnostics) {
  const ResourceKind kind = selected_kind(selection.front());
  const std::string& name = selection.front().name;
  Desired desired;
  if (kind == ResourceKind::topic) {
    if (!state.topics.contains(name)) return fail("Topic '{}' does not exist", name);
    desired.topics = {read_topic_arguments({.config = arguments}, extra_configs, diagnostics)};
    desired.topics.front().name = name;
  } else {
    const ResourceKey resource =
        kind == ResourceKind::quota ? key_of(selected_quota(selection)) : ResourceKey{kind, name};
    desired.entities.push_back(
        {.resource = resource, .config = read_entity_arguments(kind, arguments, diagnostics)});
    if (const auto quota = quota_entity(resource)) {
      if (auto valid = spec::check_quota(*quota, desired.entities.front().config); !valid)
        return fail(valid.error());
    }
  }
  return desired;
}

}  // namespace topickeeper
