#include "planner/commands/configs.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>

#include "base/text.h"
#include "cli/direct_change.h"
#include "cluster/resources/entities.h"
#include "kafka/auth/properties.h"
#include "spec/arguments.h"

namespace topickeeper {
namespace {

// The short forms, such as --topic NAME and --user-defaults.
struct EntityShorthand {
  EntityType type;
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
  std::array<EntityShorthand, 5> shorthands = {{{EntityType::topics},
                                                {EntityType::clients},
                                                {EntityType::users},
                                                {EntityType::brokers},
                                                {EntityType::ips}}};
  std::vector<std::string> added;
  std::string added_file;
  std::vector<std::string> removed;
  std::vector<std::string> order;
};

// As in Kafka, the names and defaults are paired with the types in the order given.
Result<EntitySelection> parse_entity_flags(const ConfigsFlags& flags) {
  EntitySelection selection;
  for (const std::string& type : flags.types) {
    const auto* known = std::ranges::find(entity_type_names, type);
    if (known == entity_type_names.end())
      return fail("--entity-type must be topics, clients, users, brokers or ips, not '{}'", type);
    selection.push_back({static_cast<EntityType>(known - entity_type_names.begin())});
  }
  auto selector = selection.begin();
  auto name = flags.names.begin();
  for (const std::string& flag : flags.order) {
    const bool named = flag == "--entity-name" && name != flags.names.end();
    if (!named && flag != "--entity-default") continue;
    if (selector == selection.end())
      return fail("each --entity-name or --entity-default needs an --entity-type");
    (selector++)->name = named ? *name++ : std::string(default_entity);
  }
  return selection;
}

Result<EntitySelection> selected_entities(const ConfigsFlags& flags) {
  auto selection = parse_entity_flags(flags);
  if (!selection) return selection;
  for (const auto& [type, name, defaults] : flags.shorthands) {
    if (!name.empty()) selection->push_back({type, name});
    if (defaults) selection->push_back({type, std::string(default_entity)});
  }
  if (selection->empty())
    return fail("configs needs --entity-type, or one of --topic, --client, --user and --broker");
  if (auto valid = check_entity_selection(*selection); !valid) return fail(valid.error());
  auto& [type, name] = selection->front();
  if (type != EntityType::brokers || name.empty() || name == default_entity) return selection;
  const auto ids = parse_broker_ids("the broker", name);
  if (!ids || ids->size() != 1) return fail("'{}' is not a broker id", name);
  name = std::to_string(*ids->begin());
  return selection;
}

Result<Exit> describe_selected_configs(Session& session, const EntitySelection& selection) {
  if (const auto resources = configs_to_read(selection, session.state); !resources.empty()) {
    auto read = session.connection.backend.reader->read_resources(resources);
    if (!read) return fail(read.error());
    session.state.configs = std::move(read->configs);
  }
  const auto listing = list_configs(selection, session.state);
  if (!listing) return fail(listing.error());
  session.view->describe_configs(*listing);
  return Exit::ok;
}

std::string completed_update_line(const EntitySelector& selector) {
  const std::string_view plural = entity_type_names.at(static_cast<size_t>(selector.type));
  if (selector.name == default_entity)
    return fmt::format("Completed updating default config for {} in the cluster.\n", plural);
  return fmt::format("Completed updating config for {} {}.\n", plural.substr(0, plural.size() - 1),
                     printable(selector.name));
}

Result<ConfigArguments> config_arguments(const ConfigsFlags& flags) {
  ConfigArguments arguments{.removed = flags.removed};
  for (const std::string& list : flags.added)
    std::ranges::move(split_config_list(list), std::back_inserter(arguments.set));
  if (flags.added_file.empty()) return arguments;
  const auto file = kafka::auth::Properties::read(flags.added_file);
  if (!file) return fail(file.error());
  if (file->entries().empty()) return fail("{} sets no config", printable(flags.added_file));
  for (const auto& [key, entry] : file->entries()) arguments.set.push_back(key + "=" + entry.value);
  return arguments;
}

Result<Exit> alter_selected_configs(Session& session, const ConfigsFlags& flags,
                                    const EntitySelection& selection) {
  const auto arguments = config_arguments(flags);
  if (!arguments) return fail(arguments.error());
  Diagnostics diagnostics;
  const auto desired = declare_config_change(selection, *arguments, session.state,
                                             session.options.settings.extra_configs, diagnostics);
  if (!desired) return fail(desired.error());
  if (auto valid = report_diagnostics(*session.view, diagnostics); !valid)
    return fail(valid.error());
  auto plan = plan_direct_change(session, *desired);
  if (!plan) return fail(plan.error());
  return execute_direct_change(session, std::move(*plan), flags.common,
                               completed_update_line(selection.front()));
}

Result<Exit> run_configs(Context& context, const ConfigsFlags& flags) {
  if (flags.describe == flags.alter)
    return fail("configs needs exactly one of --describe and --alter");
  if (flags.alter == (flags.added.empty() && flags.added_file.empty() && flags.removed.empty()))
    return fail(
        "--add-config, --add-config-file and --delete-config go with --alter, which needs one of "
        "them");
  const auto selection = selected_entities(flags);
  if (!selection) return fail(selection.error());
  if (flags.alter && std::ranges::count(*selection, "", &EntitySelector::name) > 0)
    return fail("--alter needs --entity-name or --entity-default for each --entity-type");
  auto session = flags.common.open(context);
  if (!session) return fail(session.error());
  return flags.alter ? alter_selected_configs(*session, flags, *selection)
                     : describe_selected_configs(*session, *selection);
}

}  // namespace

Command configs_command() {
  const auto given = std::make_shared<ConfigsFlags>();
  auto& [topic, client, user, broker, ip] = given->shorthands;
  Flags flags = {
      {"--describe", "", "Show the configs that are set", &given->describe},
      {"--alter", "", "Change configs", &given->alter},
      with_choices(
          {"--entity-type", "TYPE",
           "topics, clients, users, brokers or ips; users and clients combine", &given->types},
          {entity_type_names.begin(), entity_type_names.end()}),
      {"--entity-name", "NAME", "The topic, client id, user or broker id", &given->names},
      {"--entity-default", "", "The default client, user or broker", &given->entity_default},
      {"--topic", "NAME", "Short for that entity type and name", &topic.name},
      {"--client", "ID", "Short for that entity type and name", &client.name},
      {"--user", "NAME", "Short for that entity type and name", &user.name},
      {"--broker", "ID", "Short for that entity type and name", &broker.name},
      {"--ip", "ADDRESS", "Short for that entity type and name", &ip.name},
      {"--client-defaults", "", "The default for all clients", &client.defaults},
      {"--user-defaults", "", "The default for all users", &user.defaults},
      {"--broker-defaults", "", "The default for all brokers", &broker.defaults},
      {"--ip-defaults", "", "The default for all IP addresses", &ip.defaults},
      {"--add-config", "K=V,K=[A,B]", "Configs to set", &given->added},
      excluding(
          {"--add-config-file", "FILE", "Configs to set, as a properties file", &given->added_file},
          {"--add-config"}),
      {"--delete-config", "KEY,KEY", "Configs to remove", &given->removed},
  };
  given->common.declare(flags);
  return {"configs", "Describe and change configs and quotas, with the flags of kafka-configs",
          flags, [given](Context& context) { return run_configs(context, *given); }, &given->order};
}

}  // namespace topickeeper
