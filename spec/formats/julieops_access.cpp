#include "spec/formats/julieops_access.h"

#include <array>
#include <set>
#include <vector>

#include "base/lookup.h"
#include "spec/formats/access.h"

namespace topickeeper::spec {
namespace {

constexpr std::string_view julieops_name = "julieops";

constexpr auto julieops_read_acls = std::to_array<AclTemplate>({{"topic", "describe read"}});
constexpr auto julieops_write_acls = std::to_array<AclTemplate>({{"topic", "describe write"}});
constexpr auto julieops_group_acls =
    std::to_array<AclTemplate>({{"group", "read", "*", "group", NamePattern::trailing_star}});
constexpr auto julieops_transaction_acls = std::to_array<AclTemplate>(
    {{"transactionalId", "describe write", "", "transactionId", NamePattern::trailing_star}});
constexpr auto julieops_idempotence_acls =
    std::to_array<AclTemplate>({{"cluster", "idempotentWrite", cluster_resource_name}});
constexpr auto julieops_streams_acls = std::to_array<AclTemplate>({
    {"topic", "all", "{}", "applicationId", NamePattern::prefixed},
    {"group", "read", "{}", "applicationId", NamePattern::prefixed},
});
constexpr auto julieops_exactly_once_acls = std::to_array<AclTemplate>(
    {{"transactionalId", "describe write", "{}", "applicationId", NamePattern::prefixed}});
constexpr auto julieops_connector_acls = std::to_array<AclTemplate>({
    {"topic", "read write", "connect-status", "status_topic"},
    {"topic", "read write", "connect-offsets", "offset_topic"},
    {"topic", "read write", "connect-configs", "configs_topic"},
    {"group", "read", "connect-cluster", "group"},
    {"cluster", "create", cluster_resource_name},
});
constexpr auto julieops_ksql_app_acls = std::to_array<AclTemplate>({
    {"topic", "all", "{}", "applicationId", NamePattern::prefixed},
    {"group", "all", "{}", "applicationId", NamePattern::prefixed},
});
constexpr auto julieops_schema_registry_acls = std::to_array<AclTemplate>({
    {"topic", "create describe describeConfigs read write", "_schemas", "topic"},
    {"topic", "describe", "__consumer_offsets", "consumer_offsets_topic"},
    {"group", "read", "schema-registry", "group"},
});
constexpr auto julieops_control_center_acls = std::to_array<AclTemplate>({
    {"group", "read", "{}", "", NamePattern::prefixed},
    {"group", "read", "{}-command", "", NamePattern::prefixed},
    {"group", "describe", "*"},
    {"topic", "create describe read write", "_confluent-monitoring"},
    {"topic", "create describe read write", "_confluent-command"},
    {"topic", "create describe read write", "_confluent-metrics"},
    {"topic", "create describe read write", "_confluent-controlcenter", "", NamePattern::prefixed},
    {"topic", "create", "*"},
    {"cluster", "describe describeConfigs", cluster_resource_name},
});
constexpr auto julieops_ksql_server_acls = std::to_array<AclTemplate>({
    {"topic", "all", "_confluent-ksql-{}", "", NamePattern::prefixed},
    {"topic", "all", "{}ksql_processing_log"},
    {"group", "all", "_confluent-ksql-{}", "", NamePattern::prefixed},
    {"cluster", "describeConfigs", cluster_resource_name},
});

// An item of a list of consumers, producers, applications or instances.
struct JulieopsUser {
  const Node* node;
  Located<std::string> principal;
  AclList acls{};
};

// JulieOps refuses unknown keys here. Tolerating a misspelt `group` would allow every group.
std::vector<JulieopsUser> read_julieops_users(const Node* list, NameList keys,
                                              ReadContext& context) {
  std::vector<JulieopsUser> users;
  for (const Node& item : as_items(list, context)) {
    if (!as_map(&item, context)) continue;
    for (const yaml::Entry& entry : item.entries()) {
      if (entry.key.text() != "metadata" && !contains(keys, entry.key.text()))
        report_unknown_field(entry.key, keys, Severity::error, context);
    }
    if (auto principal = require_name(item, "principal", context))
      users.push_back({&item, {std::move(*principal), context.at(*field(&item, "principal"))}});
  }
  return users;
}

void declare_julieops_user(const JulieopsUser& user, ReadContext& context,
                           Declarations& declarations) {
  declare_bindings(user.acls, user.principal, {.entity = {}}, context.collector, declarations);
}

void add_julieops_consumer_acls(JulieopsUser& consumer, ReadContext& context) {
  if (!consumer.acls.empty())
    add_acls(julieops_group_acls, "", *consumer.node, context, consumer.acls);
}

void add_julieops_producer_acls(JulieopsUser& producer, ReadContext& context) {
  const Node& node = *producer.node;
  const Node* transaction = field(&node, "transactionId");
  const Node* idempotence = field(&node, "idempotence");
  if (!transaction && !idempotence) return;
  if (producer.acls.empty()) {
    return context.collector.warning(
        context.at(node), {"this producer is not applied",
                           "for each topic, JulieOps uses only the first producer with a given "
                           "principal, so merge them"});
  }
  if (transaction) add_acls(julieops_transaction_acls, "", node, context, producer.acls);
  add_acls(julieops_idempotence_acls, "", node, context, producer.acls);
  if (idempotence && !read_boolean(*idempotence, context).value_or(true) && !transaction) {
    context.collector.warning(
        context.at(*idempotence),
        {"JulieOps allows IdempotentWrite even if 'idempotence' is false, and so does topickeeper",
         "to withhold it, remove the key"});
  }
}

// Reads `consumers` or `producers`. Those of the project apply to each of its topics.
void read_julieops_clients(std::string_view key, const Node* project,
                           std::span<const JulieopsTopic> topics, ReadContext& context,
                           Declarations& declarations) {
  const bool produces = key == "producers";
  const auto read = [&](const Node* owner) {
    const Node* list = field(owner, key);
    return produces
               ? read_julieops_users(list, {"principal", "transactionId", "idempotence"}, context)
               : read_julieops_users(list, {"principal", "group"}, context);
  };
  const auto declare = [&](std::vector<JulieopsUser>& clients) {
    for (JulieopsUser& client : clients) {
      (produces ? add_julieops_producer_acls : add_julieops_consumer_acls)(client, context);
      declare_julieops_user(client, context, declarations);
    }
  };
  std::vector<JulieopsUser> of_project = read(project);
  if (topics.empty() && !of_project.empty()) {
    return warn_not_applied(field(project, key),
                            fmt::format("the project has no topics, so its {} are", key), context);
  }
  for (const JulieopsTopic& topic : topics) {
    std::vector<JulieopsUser> of_topic = read(topic.node);
    std::set<std::string_view> principals;
    for (auto* clients : {&of_topic, &of_project}) {
      for (JulieopsUser& client : *clients) {
        if (produces && !principals.insert(client.principal.value).second) continue;
        add_acls(produces ? julieops_write_acls : julieops_read_acls, topic.name, *client.node,
                 context, client.acls);
      }
    }
    declare(of_topic);
  }
  declare(of_project);
}

void read_julieops_topic_access(const Node* project, std::span<const JulieopsTopic> topics,
                                ReadContext& context, Declarations& declarations) {
  for (const std::string_view key : {"consumers", "producers"}) {
    if (reads_access(julieops_name, context)) {
      read_julieops_clients(key, project, topics, context, declarations);
      continue;
    }
    for (const JulieopsTopic& topic : topics) {
      warn_access_not_read(field(topic.node, key), fmt::format("the ACLs of '{}' are", key),
                           julieops_name, context);
    }
  }
}

// Declares an application's own ACLs, and those for the topics that it reads and writes.
void declare_julieops_application(JulieopsUser& application, std::span<const AclTemplate> own,
                                  const std::string& prefix, ReadContext& context,
                                  Declarations& declarations) {
  const Node* topics = as_map(field(application.node, "topics"), context);
  check_keys(topics, {"read", "write"}, Severity::warning, context);
  for (const std::string_view operation : {"read", "write"})
    add_topic_acls(field(topics, operation), operation, context, application.acls);
  add_acls(own, prefix, *application.node, context, application.acls);
  declare_julieops_user(application, context, declarations);
}

// `connectors` and `ksql` are either a list, or a map that has the list under `access_control`.
const Node* julieops_access_control(const Node* section, ReadContext& context) {
  if (!section || section->kind() != Kind::map) return section;
  check_keys(section, {"access_control", "artefacts", "artifacts"}, Severity::warning, context);
  for (const std::string_view key : {"artefacts", "artifacts"})
    warn_not_applied(field(section, key), fmt::format("{} are", key), context);
  return field(section, "access_control");
}

void read_julieops_applications(const Node& project, const std::string& prefix,
                                ReadContext& context, Declarations& declarations) {
  for (JulieopsUser& streams :
       read_julieops_users(field(&project, "streams"),
                           {"principal", "topics", "applicationId", "exactlyOnce"}, context)) {
    const Node* exactly_once = field(streams.node, "exactlyOnce");
    if (exactly_once && read_boolean(*exactly_once, context).value_or(false))
      add_acls(julieops_exactly_once_acls, prefix, *streams.node, context, streams.acls);
    declare_julieops_application(streams, julieops_streams_acls, prefix, context, declarations);
  }
  for (JulieopsUser& connect :
       read_julieops_users(julieops_access_control(field(&project, "connectors"), context),
                           {"principal", "topics", "status_topic", "offset_topic", "configs_topic",
                            "group", "cluster_id", "connectors"},
                           context)) {
    warn_not_applied(field(connect.node, "connectors"), "role bindings for connectors are",
                     context);
    declare_julieops_application(connect, julieops_connector_acls, prefix, context, declarations);
  }
  for (JulieopsUser& ksql :
       read_julieops_users(julieops_access_control(field(&project, "ksql"), context),
                           {"principal", "topics", "applicationId", "ksqlDbId"}, context)) {
    declare_julieops_application(ksql, julieops_ksql_app_acls, prefix, context, declarations);
  }
}

void read_julieops_quota(const Node& node, ReadContext& context, Declarations& declarations) {
  if (!as_map(&node, context)) return;
  check_keys(&node, {"principal", "producer_byte_rate", "consumer_byte_rate", "request_percentage"},
             Severity::error, context);
  const Node* principal = field(&node, "principal");
  const bool is_default =
      principal && principal->kind() == Kind::scalar && principal->text().empty();
  const auto user =
      is_default ? std::string(default_entity) : require_quota_name(node, "principal", context);
  if (!user) return;
  if (user->starts_with("User:")) {
    context.collector.warning(
        context.at(*principal),
        {fmt::format("as in JulieOps, this quota is for a user whose name is '{}'", *user),
         "Kafka looks up quotas by the name without 'User:', so remove that to limit the user"});
  }
  declare_quota(node, {.user = user},
                {.producer_byte_rate = field(&node, "producer_byte_rate"),
                 .consumer_byte_rate = field(&node, "consumer_byte_rate"),
                 .request_percentage = field(&node, "request_percentage")},
                {.entity = {}}, context, declarations);
}

}  // namespace

void read_julieops_project_access(const Node& project, const std::string& prefix,
                                  std::span<const JulieopsTopic> topics, ReadContext& context,
                                  Declarations& declarations) {
  const bool is_read = reads_access(julieops_name, context);
  const NameList acl_keys = {"consumers", "producers", "streams", "connectors", "ksql"};
  for (const yaml::Entry& entry : project.entries()) {
    const std::string_view key = entry.key.text();
    if (key == "name" || key == "topics") continue;
    // The other keys are role bindings, or custom roles that are defined in a file of their own.
    const std::string what = fmt::format("a project's '{}' is", key);
    if (!contains(acl_keys, key)) {
      warn_not_applied(&entry.key, what, context);
    } else if (!is_read) {
      warn_access_not_read(&entry.key, what, julieops_name, context);
    }
  }
  read_julieops_topic_access(&project, topics, context, declarations);
  if (is_read) read_julieops_applications(project, prefix, context, declarations);
}

void read_julieops_special_access(std::span<const JulieopsTopic> topics, ReadContext& context,
                                  Declarations& declarations) {
  read_julieops_topic_access(nullptr, topics, context, declarations);
}

void read_julieops_platform(const Node* platform, ReadContext& context,
                            Declarations& declarations) {
  if (!reads_access(julieops_name, context)) {
    return warn_access_not_read(platform, "the ACLs and quotas of 'platform' are", julieops_name,
                                context);
  }
  check_keys(as_map(platform, context),
             {"kafka", "kafka_connect", "schema_registry", "control_center", "ksql"},
             Severity::warning, context);
  const auto component = [&](std::string_view key, NameList keys) {
    const Node* map = as_map(field(platform, key), context);
    check_keys(map, keys, Severity::error, context);
    warn_not_applied(field(map, "rbac"), "role bindings are", context);
    return map;
  };
  // `id_key` is a required field whose value is the templates' id.
  const auto read_instances = [&](const Node* map, NameList keys, std::string_view id_key,
                                  std::span<const AclTemplate> templates) {
    for (JulieopsUser& instance : read_julieops_users(field(map, "instances"), keys, context)) {
      const auto id = id_key.empty() ? "" : require_name(*instance.node, id_key, context);
      if (id) add_acls(templates, *id, *instance.node, context, instance.acls);
      declare_julieops_user(instance, context, declarations);
    }
  };
  const Node* kafka = component("kafka", {"instances", "rbac", "quotas"});
  warn_not_applied(field(kafka, "instances"), "the instances of 'kafka' are", context);
  for (const Node& quota : as_items(field(kafka, "quotas"), context))
    read_julieops_quota(quota, context, declarations);
  component("kafka_connect", {"rbac"});
  read_instances(component("schema_registry", {"instances", "rbac"}),
                 {"principal", "topic", "consumer_offsets_topic", "group"}, "",
                 julieops_schema_registry_acls);
  read_instances(component("control_center", {"instances"}), {"principal", "appId"}, "appId",
                 julieops_control_center_acls);
  read_instances(component("ksql", {"instances"}), {"principal", "ksqlDbId", "owner"}, "ksqlDbId",
                 julieops_ksql_server_acls);
}

}  // namespace topickeeper::spec
