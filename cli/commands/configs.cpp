#include "report/listing/configs.h"

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.h"
#include "cli/direct_change.h"
#include "cli/terminal.h"
#include "cluster/resources/entities.h"
#include "spec/arguments.h"

namespace topickeeper {
namespace {

// As --topic NAME, or --user-defaults.
struct EntityShorthand {
  std::string_view type;
  std::string name{};
  bool defaults = false;
};

struct ConfigsFlags {
  DirectChangeFlags common;
  bool describe = false;
  bool alter = false;
  std::vector<std::string> types;
  std::vector<std::string> names;
  bool entity_default = false;
  std::array<EntityShorthand, 4> shorthands = {{{"topics"}, {"clients"}, {"users"}, {"brokers"}}};
  std::vector<std::string> added;
  std::vector<std::string> removed;
  std::vector<std::string> order;
};

struct EntityChoice {
  std::string type;
  std::string name{};  // empty for all of the type
};

// One, or a user and a client.
using EntityChoices = std::vector<EntityChoice>;

// As in Kafka, the names and defaults belong to the types in the order in which they are given.
Result<EntityChoices> spelled_out_entities(const ConfigsFlags& flags) {
  EntityChoices choices;
  for (const std::string& type : flags.types) {
    if (std::ranges::count(flags.shorthands, type, &EntityShorthand::type) == 0) {
      return fail("--entity-type must be topics, clients, users or brokers, not '{}'", type);
    }
    choices.push_back({type});
  }
  auto choice = choices.begin();
  auto name = flags.names.begin();
  for (const std::string& flag : flags.order) {
    const bool named = flag == "--entity-name" && name != flags.names.end();
    if (!named && flag != "--entity-default") continue;
    if (choice == choices.end())
      return fail("each --entity-name or --entity-default needs an --entity-type");
    (choice++)->name = named ? *name++ : std::string(default_entity);
  }
  return choices;
}

ResourceKind kind_chosen(const EntityChoice& choice) {
  if (choice.type == "topics") return ResourceKind::topic;
  return choice.type == "brokers" ? ResourceKind::broker : ResourceKind::quota;
}

Result<EntityChoices> chosen_entities(const ConfigsFlags& flags) {
  auto choices = spelled_out_entities(flags);
  if (!choices) return choices;
  for (const auto& [type, name, defaults] : flags.shorthands) {
    if (!name.empty()) choices->push_back({std::string(type), name});
    if (defaults) choices->push_back({std::string(type), std::string(default_entity)});
  }
  if (choices->empty())
    return fail("configs needs --entity-type, or one of --topic, --client, --user and --broker");
  EntityChoice& first = choices->front();
  const bool user_and_client = choices->size() == 2 && first.type != choices->back().type &&
                               kind_chosen(first) == kind_chosen(choices->back());
  if (choices->size() > 1 && !user_and_client)
    return fail("only a user and a client may be given together");
  if (first.type == "topics" && first.name == default_entity) {
    return fail(
        Error{"topics have no default entity", "their defaults are the configs of brokers"});
  }
  if (first.type != "brokers" || first.name.empty() || first.name == default_entity) return choices;
  const auto ids = parse_broker_ids("the broker", first.name);
  if (!ids || ids->size() != 1) return fail("'{}' is not a broker id", first.name);
  first.name = std::to_string(*ids->begin());
  return choices;
}

QuotaEntity quota_chosen(const EntityChoices& choices) {
  QuotaEntity entity;
  for (const auto& [type, name] : choices) (type == "users" ? entity.user : entity.client) = name;
  return entity;
}

Result<ConfigListing> list_chosen_quotas(const QuotaEntity& chosen, Reader& reader) {
  const ResourceKey all = all_of_kind(ResourceKind::quota);
  const auto state = reader.read_resources(std::array{all});
  if (!state) return fail(state.error());
  if (const auto read = state->config_of(all); !read) return fail(read.error());
  const auto fits = [](const std::optional<std::string>& wanted,
                       const std::optional<std::string>& name) {
    return wanted == name || (wanted == "" && name);
  };
  ConfigListing listing;
  for (const auto& [resource, config] : state->configs) {
    const auto entity = quota_entity(resource);
    if (!entity || !fits(chosen.user, entity->user) || !fits(chosen.client, entity->client))
      continue;
    if (!config) return fail("{} cannot be read: {}", to_string(resource), config.error().message);
    if (!config->empty()) listing[resource] = *config;
  }
  return listing;
}

Result<ConfigListing> list_chosen_configs(const EntityChoices& choices, Session& job) {
  Reader& reader = *job.connection.backend.reader;
  const ResourceKind kind = kind_chosen(choices.front());
  if (kind == ResourceKind::quota) return list_chosen_quotas(quota_chosen(choices), reader);
  std::vector<ResourceKey> resources;
  if (!choices.front().name.empty()) {
    resources.push_back({kind, choices.front().name});
  } else if (kind == ResourceKind::topic) {
    for (const auto& [name, topic] : job.state.topics) resources.push_back(topic_key(name));
  } else {
    for (const auto& [id, broker] : job.state.brokers) resources.push_back(broker_key(id));
    resources.push_back({kind, std::string(default_entity)});
  }
  if (kind == ResourceKind::broker) {
    auto read = reader.read_resources(resources);
    if (!read) return fail(read.error());
    job.state.configs = std::move(read->configs);
  }
  ConfigListing listing;
  for (const ResourceKey& resource : resources) {
    const auto config = job.state.config_of(resource);
    if (!config) return fail("{} cannot be read: {}", to_string(resource), config.error().message);
    listing[resource] = *config;
  }
  return listing;
}

std::string completed_update_line(const EntityChoice& choice) {
  if (choice.name == default_entity) {
    return fmt::format("Completed updating default config for {} in the cluster.\n", choice.type);
  }
  return fmt::format("Completed updating config for {} {}.\n",
                     choice.type.substr(0, choice.type.size() - 1), printable(choice.name));
}

Result<Exit> alter_chosen_configs(const ConfigsFlags& flags, const EntityChoices& choices,
                                  Session job) {
  ConfigArguments arguments{.removed = flags.removed};
  for (const std::string& list : flags.added)
    std::ranges::move(split_config_list(list), std::back_inserter(arguments.set));
  const ResourceKind kind = kind_chosen(choices.front());
  const std::string& name = choices.front().name;
  Diagnostics diagnostics;
  Desired desired;
  if (kind == ResourceKind::topic) {
    if (!job.state.topics.contains(name)) return fail("Topic '{}' does not exist", name);
    desired.topics = {read_topic_arguments({.config = arguments},
                                           job.options.settings.extra_configs, diagnostics)};
    desired.topics.front().name = name;
  } else {
    const ResourceKey resource =
        kind == ResourceKind::quota ? key_of(quota_chosen(choices)) : ResourceKey{kind, name};
    desired.entities.push_back(
        {.resource = resource, .config = read_entity_arguments(kind, arguments, diagnostics)});
  }
  if (auto clean = report_diagnostics(diagnostics, job.format); !clean) return fail(clean.error());
  if (auto planned = plan_direct_change(desired, job); !planned) return fail(planned.error());
  return execute_direct_change(std::move(job), flags.common,
                               completed_update_line(choices.front()));
}

Result<Exit> run_configs(const ConfigsFlags& flags) {
  if (flags.describe == flags.alter)
    return fail("configs needs exactly one of --describe and --alter");
  if (flags.alter == (flags.added.empty() && flags.removed.empty())) {
    return fail("--add-config and --delete-config go with --alter, which needs one of them");
  }
  const auto choices = chosen_entities(flags);
  if (!choices) return fail(choices.error());
  if (flags.alter && std::ranges::count(*choices, "", &EntityChoice::name) > 0) {
    return fail("--alter needs --entity-name or --entity-default for each --entity-type");
  }
  auto job = flags.common.read_cluster();
  if (!job) return fail(job.error());
  if (flags.alter) return alter_chosen_configs(flags, *choices, std::move(*job));
  const auto listing = list_chosen_configs(*choices, *job);
  if (!listing) return fail(listing.error());
  print_result(job->format == Format::json ? config_listing_json(*listing)
                                           : config_listing_text(*listing));
  return Exit::ok;
}

}  // namespace

Command configs_command() {
  const auto given = std::make_shared<ConfigsFlags>();
  auto& [topic, client, user, broker] = given->shorthands;
  Flags flags = {
      {"--describe", "", "Show the configs that are set", &given->describe},
      {"--alter", "", "Change configs", &given->alter},
      with_choices({"--entity-type", "TYPE",
                    "topics, clients, users or brokers; users and clients combine", &given->types},
                   {"topics", "clients", "users", "brokers"}),
      {"--entity-name", "NAME", "The topic, client id, user or broker id", &given->names},
      {"--entity-default", "", "The default client, user or broker", &given->entity_default},
      {"--topic", "NAME", "Short for that entity type and name", &topic.name},
      {"--client", "ID", "Short for that entity type and name", &client.name},
      {"--user", "NAME", "Short for that entity type and name", &user.name},
      {"--broker", "ID", "Short for that entity type and name", &broker.name},
      {"--client-defaults", "", "The default for all clients", &client.defaults},
      {"--user-defaults", "", "The default for all users", &user.defaults},
      {"--broker-defaults", "", "The default for all brokers", &broker.defaults},
      {"--add-config", "K=V,K=[A,B]", "Configs to set", &given->added},
      {"--delete-config", "KEY,KEY", "Configs to remove", &given->removed},
  };
  given->common.declare(flags);
  return {"configs", "Describe and change configs and quotas, with the flags of kafka-configs",
          flags, [given] { return run_configs(*given); }, &given->order};
}

}  // namespace topickeeper
