#include <algorithm>

#include "base/text.h"
#include "cluster/resources/entities.h"
#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

using testing::HasSubstr;
using AccessLines = std::vector<std::string>;

LoadResult load_access(std::vector<SourceFile> files,
                       std::vector<std::string> formats = {"jikkou", "kafka-gitops", "julieops"},
                       std::vector<std::string> selectors = {}) {
  LoadRequest request{.check_every_cluster = true, .selectors = std::move(selectors)};
  request.settings.common.access_formats = std::move(formats);
  return load_manifests(std::move(files), request);
}

std::string presence_suffix(const EntitySpec& entity) {
  if (entity.presence == Presence::present) return "";
  return entity.presence == Presence::absent ? " absent" : " unmanaged";
}

// A line for each quota, and one for the operations that a principal has on one resource.
AccessLines access_lines(const LoadResult& loaded) {
  ByName<std::vector<std::string>> grouped;
  for (const EntitySpec& entity : loaded.desired.entities) {
    if (const auto acl = acl_binding(entity.resource)) {
      grouped[fmt::format("{} {} {}{}{}{}{}", acl->principal, acl->type, acl->name,
                          acl->prefixed ? " prefixed" : "", acl->allow ? "" : " deny",
                          acl->host == "*" ? "" : " from " + acl->host, presence_suffix(entity))]
          .push_back(acl->operation);
      continue;
    }
    auto& values = grouped[to_string(entity.resource) + presence_suffix(entity)];
    for (const auto& [key, value] : entity.config.values) values.push_back(key + "=" + value.value);
  }
  AccessLines lines;
  for (auto& [subject, words] : grouped) {
    std::ranges::sort(words);
    lines.push_back(subject + ": " + join(words, " "));
  }
  return lines;
}

// `warnings` has a part of each expected diagnostic.
void expect_access(const LoadResult& loaded, const AccessLines& lines,
                   const AccessLines& warnings = {}) {
  const std::string found = listed(loaded.diagnostics);
  EXPECT_FALSE(has_errors(loaded.diagnostics)) << found;
  EXPECT_THAT(access_lines(loaded), testing::UnorderedElementsAreArray(lines));
  EXPECT_EQ(loaded.diagnostics.size(), warnings.size()) << found;
  for (const std::string& warning : warnings) EXPECT_THAT(found, HasSubstr(warning));
}

void expect_access(const std::string& text, const AccessLines& lines,
                   const AccessLines& warnings = {}) {
  expect_access(load_access({{"t.yaml", text}}), lines, warnings);
}

std::string jikkou_resource(std::string_view kind, std::string_view rest) {
  return fmt::format("---\n{{apiVersion: kafka.jikkou.io/v1, kind: {}, {}}}\n", kind, rest);
}

std::string jikkou_principal(std::string_view spec) {
  return jikkou_resource("KafkaPrincipalAuthorization",
                         fmt::format("metadata: {{name: 'User:a'}}, spec: {{{}}}", spec));
}

std::string jikkou_acls(std::string_view pattern = "LITERAL", std::string_view type = "ALLOW") {
  return fmt::format(
      "acls: [{{resource: {{type: topic, pattern: t, patternType: {}}}, type: {}, operations: "
      "[READ]}}]",
      pattern, type);
}

std::string julieops_project(std::string_view keys) {
  return fmt::format("{{context: c, projects: [{{name: p, {}}}]}}", keys);
}

TEST(FormatAccess, IsReadOnlyForTheListedFormats) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"jikkou", jikkou_principal(jikkou_acls())},
      {"jikkou", jikkou_resource("KafkaClientQuotaList", "items: [{spec: {type: USERS_DEFAULT}}]")},
      {"kafka-gitops", "users: {a: {principal: 'User:a', roles: [writer]}}"},
      {"julieops", julieops_project("topics: [{name: t}], consumers: [{principal: 'User:a'}]")},
      {"julieops", julieops_project("topics: [{name: t, producers: [{principal: 'User:a'}]}]")},
      {"julieops", "{context: c, platform: {kafka: {quotas: [{principal: a}]}}}"},
  };
  for (const auto& [format, text] : cases) {
    std::vector<std::string> others = {"jikkou", "kafka-gitops", "julieops"};
    std::erase(others, format);
    expect_access(load_access({{"t.yaml", text}}, others), {},
                  {fmt::format("not applied (to apply ACLs and quotas, list {} under accessFormats "
                               "in topickeeper.yaml)",
                               format)});
    const LoadResult loaded = load_access({{"t.yaml", text}}, {format});
    EXPECT_EQ(listed(loaded.diagnostics), "");
    EXPECT_FALSE(loaded.desired.entities.empty()) << text;
  }
}

TEST(FormatAccess, AloneIsNotAnEmptyListOfTopics) {
  for (const std::string& text :
       {jikkou_principal(jikkou_acls()), std::string("users: {a: {principal: 'User:a'}}"),
        std::string("{context: c, platform: {kafka: {quotas: [{principal: a}]}}}")}) {
    EXPECT_THAT(load_access({{"t.yaml", text}}).desired.never_pruned, testing::ElementsAre("*"));
  }
}

TEST(FormatAccess, JikkouAclsAndRoles) {
  const std::string principal = jikkou_principal(R"(roles: [R], acls: [
    {resource: {type: TRANSACTIONAL_ID, pattern: x-, patternType: prefixed}, type: deny,
     operations: [WRITE, DESCRIBE], host: 10.0.0.1},
    {resource: {type: cluster, pattern: kafka-cluster, patternType: LITERAL}, type: ALLOW,
     operations: [IDEMPOTENT_WRITE]}])");
  const std::string roles =
      jikkou_resource("KafkaPrincipalRole", "metadata: {name: R}, spec: {" + jikkou_acls() + "}") +
      jikkou_resource("KafkaPrincipalRole",
                      "metadata: {name: Unused}, spec: {" + jikkou_acls("PREFIXED") + "}");
  expect_access(load_access({{"a.yaml", principal}, {"b.yaml", roles}}),
                {"User:a transactionalId x- prefixed deny from 10.0.0.1: describe write",
                 "User:a cluster kafka-cluster: idempotentWrite", "User:a topic t: read"});
  expect_access(jikkou_principal(jikkou_acls("MATCH")), {}, {"an ACL with MATCH is not applied"});
}

TEST(FormatAccess, JikkouItemsInheritAnnotationsAndLabels) {
  const std::string text =
      jikkou_resource("KafkaPrincipalRole", "metadata: {name: R}, spec: {" + jikkou_acls() + "}") +
      jikkou_resource("KafkaPrincipalAuthorizationList", R"(
    metadata: {annotations: {jikkou.io/delete: true}, labels: {on: x}}, items: [
    {metadata: {name: 'User:a'}, spec: {roles: [R]}},
    {metadata: {name: 'User:b', annotations: {jikkou.io/delete: false}}, spec: {roles: [R]}},
    {metadata: {name: 'User:c', annotations: {jikkou.io/ignore: true}}, spec: {roles: [R]}},
    {metadata: {name: 'User:d', annotations: {jikkou.io/delete: false}, labels: {on: y}},
     spec: {roles: [R]}}])");
  expect_access(
      load_access({{"t.yaml", text}}, {"jikkou"}, {"on=x"}),
      {"User:a topic t absent: read", "User:b topic t: read", "User:c topic t unmanaged: read"},
      {"only the ACLs that are listed here are deleted"});
}

TEST(FormatAccess, JikkouQuotas) {
  const LoadResult loaded =
      load_access({{"t.yaml", jikkou_resource("KafkaClientQuotaList", R"(items: [
    {spec: {type: USER, entity: {user: a},
            configs: {producerByteRate: 1024, consumerByteRate: 2048.0, requestPercentage: 0.5}}},
    {spec: {type: USERS_DEFAULT, entity: {user: b}, configs: {producerByteRate: 1}}},
    {spec: {type: USER_CLIENT, entity: {user: a, clientId: c}, configs: {producerByteRate: 2}}},
    {spec: {type: USER_ALL_CLIENTS, entity: {user: a}, configs: {producerByteRate: 3}}},
    {spec: {type: clients_default, configs: {producerByteRate: 4}}},
    {metadata: {annotations: {jikkou.io/delete: true}},
     spec: {type: CLIENT, entity: {clientId: c}}}])")}});
  expect_access(
      loaded,
      {"quota of user a: consumer_byte_rate=2048 producer_byte_rate=1024 request_percentage=0.5",
       "quota of user <default>: producer_byte_rate=1",
       "quota of user a client c: producer_byte_rate=2",
       "quota of user a client <default>: producer_byte_rate=3",
       "quota of client <default>: producer_byte_rate=4", "quota of client c absent: "},
      {"with the type USERS_DEFAULT, 'user' is not applied"});
  const EntitySpec* quota = loaded.desired.find(key_of(QuotaEntity{.user = "a"}));
  ASSERT_NE(quota, nullptr);
  EXPECT_THAT(quota->config.ignored, testing::ElementsAre("controller_mutation_rate"));
}

TEST(FormatAccess, GitopsApplicationsAndStreams) {
  const std::string all = "alter alterConfigs create delete describe describeConfigs read write";
  expect_access(
      R"(
services:
  a: {type: application, principal: 'User:a', produces: [out], consumes: [in]}
  b: {type: application, principal: 'User:b', group-id: g, consumes: [in]}
  c: {type: application, principal: 'User:c', group-id: g, produces: [out], consumes: []}
  d: {type: kafka-streams, principal: 'User:d', produces: [out], consumes: [in]}
  e: {type: kafka-streams, principal: 'User:e', application-id: id}
  idle: {type: application})",
      {"User:a topic out: write", "User:a topic in: read", "User:a group a: read",
       "User:b topic in: read", "User:b group g: read", "User:c topic out: write",
       "User:d topic out: write", "User:d topic in: read", "User:d topic d prefixed: " + all,
       "User:d group d: delete describe read", "User:d cluster kafka-cluster: describeConfigs",
       "User:e topic id prefixed: " + all, "User:e group id: delete describe read",
       "User:e cluster kafka-cluster: describeConfigs"});
}

TEST(FormatAccess, GitopsConnect) {
  expect_access(R"(
settings: {services: {acls: {describeTopicEnabled: true}}}
services:
  k:
    type: kafka-connect
    principal: User:k
    storage-topics: {offset: offsets}
    produces: [log]
    connectors: {sink: {consumes: [in]}, source: {produces: [out]}})",
                {"User:k topic connect-configs-k: read write", "User:k topic offsets: read write",
                 "User:k topic connect-status-k: read write", "User:k group k: read",
                 "User:k topic log: describe write", "User:k topic in: describe read",
                 "User:k group connect-sink: read", "User:k topic out: describe write"});
}

TEST(FormatAccess, GitopsUsersAndCustomAcls) {
  expect_access(R"(
services: {s: {type: application}}
users:
  a: {principal: 'User:a', roles: [reader, Writer]}
  b: {principal: 'User:b', roles: [operator]}
customServiceAcls:
  s:
    x: {name: t, type: TOPIC, pattern: PREFIXED, principal: 'User:s', host: 10.0.0.1,
        operation: ALTER_CONFIGS, permission: DENY}
customUserAcls:
  a:
    x: {name: g, type: GROUP, pattern: LITERAL, operation: DELETE}
    y: {name: g, type: GROUP, pattern: LITERAL, operation: READ, principal: 'User:other'}
  undeclared:
    x: {name: g, type: GROUP, pattern: LITERAL, operation: READ, principal: 'User:u'})",
                {"User:a topic *: read write", "User:a group *: read", "User:a group g: delete",
                 "User:other group g: read", "User:b cluster kafka-cluster: describe",
                 "User:b topic *: describe describeConfigs", "User:b group *: describe read",
                 "User:s topic t prefixed deny from 10.0.0.1: alterConfigs"},
                {"these ACLs of 'undeclared' are not applied"});
}

TEST(FormatAccess, GitopsJoinsTheFilesThatAStateFileNames) {
  const std::string state = R"(
settings:
  files: {services: ./more/services.yaml, users: users.yaml}
  services: {acls: {describeTopicEnabled: true}}
services: {s: {type: application, principal: 'User:replaced', produces: [t]}}
customUserAcls: {u: {x: {name: g, type: GROUP, pattern: LITERAL, operation: READ}}})";
  const std::string services = R"(
services: {s: {type: application, principal: 'User:s', produces: [t]}}
users: {stray: {principal: 'User:stray', roles: [writer]}})";
  expect_access(load_access({{"x/more/services.yaml", services},
                             {"x/state.yaml", state},
                             {"x/users.yaml", "users: {u: {principal: 'User:u'}}"}}),
                {"User:s topic t: describe write", "User:u group g: read"},
                {"these ACLs of 's' are not applied", "these ACLs of 'stray' are not applied"});
}

TEST(FormatAccess, GitopsMayNameAFileWithNoEntries) {
  expect_access(load_access({{"state.yaml", "settings: {files: {users: users.yaml}}"},
                             {"users.yaml", "users: {}"}}),
                {});
}

TEST(FormatAccess, JulieopsConsumersAndProducers) {
  expect_access(
      R"(
context: c
projects:
  - name: p
    consumers: [{principal: 'User:a'}, {principal: 'User:b', group: 'g*', metadata: {k: v}}]
    producers:
      - {principal: 'User:c', transactionId: 'tx*'}
      - {principal: 'User:d'}
      - {principal: 'User:d', transactionId: second}
    topics:
      - {name: t, dataType: avro, consumers: [{principal: 'User:e', group: g}]}
      - {name: u}
special_topics: [{name: raw, producers: [{principal: 'User:f', idempotence: false}]}])",
      {"User:a topic c.p.t.avro: describe read", "User:a topic c.p.u: describe read",
       "User:a group *: read", "User:b topic c.p.t.avro: describe read",
       "User:b topic c.p.u: describe read", "User:b group g prefixed: read",
       "User:c topic c.p.t.avro: describe write", "User:c topic c.p.u: describe write",
       "User:c transactionalId tx prefixed: describe write",
       "User:c cluster kafka-cluster: idempotentWrite", "User:d topic c.p.t.avro: describe write",
       "User:d topic c.p.u: describe write", "User:e topic c.p.t.avro: describe read",
       "User:e group g: read", "User:f topic raw: describe write",
       "User:f cluster kafka-cluster: idempotentWrite"},
      {"9:9 this producer is not applied", "even if 'idempotence' is false"});
  expect_access(julieops_project("consumers: [{principal: 'User:a'}]"), {},
                {"the project has no topics, so its consumers are not applied"});
}

TEST(FormatAccess, JulieopsApplications) {
  expect_access(
      R"(
context: c
projects:
  - name: p
    streams:
      - {principal: 'User:a', topics: {read: [in], write: [out]}}
      - {principal: 'User:b', topics: {read: [in]}, applicationId: id, exactlyOnce: true}
    connectors:
      artefacts: [{name: sink}]
      access_control:
        - {principal: 'User:c', status_topic: status, topics: {write: [out]}, connectors: [sink]}
    ksql: [{principal: 'User:d', topics: {read: [in]}}]
    rbac: [{ResourceOwner: [{principal: 'User:e'}]}]
    custom: [{principal: 'User:f'}])",
      {"User:a topic in: read", "User:a topic out: write", "User:a topic c.p. prefixed: all",
       "User:a group c.p. prefixed: read", "User:b topic in: read", "User:b topic id prefixed: all",
       "User:b group id prefixed: read", "User:b transactionalId id prefixed: describe write",
       "User:c topic status: read write", "User:c topic connect-offsets: read write",
       "User:c topic connect-configs: read write", "User:c group connect-cluster: read",
       "User:c cluster kafka-cluster: create", "User:c topic out: write", "User:d topic in: read",
       "User:d topic c.p. prefixed: all", "User:d group c.p. prefixed: all"},
      {"artefacts are not applied", "role bindings for connectors are not applied",
       "'rbac' is not applied ()", "'custom' is not applied ()"});
}

TEST(FormatAccess, JulieopsPlatform) {
  expect_access(
      R"(
context: c
platform:
  kafka:
    rbac: {Operator: [{principal: 'User:o'}]}
    quotas:
      - {principal: a, producer_byte_rate: 1024, request_percentage: 50.0}
      - {principal: 'User:b', consumer_byte_rate: 1}
      - {principal: '', consumer_byte_rate: 2}
  schema_registry: {instances: [{principal: 'User:r', group: g}]}
  control_center: {instances: [{principal: 'User:c', appId: app}]}
  ksql: {instances: [{principal: 'User:k', ksqlDbId: db_, owner: 'User:o'}]})",
      {"quota of user a: producer_byte_rate=1024 request_percentage=50",
       "quota of user User:b: consumer_byte_rate=1",
       "quota of user <default>: consumer_byte_rate=2",
       "User:r topic _schemas: create describe describeConfigs read write",
       "User:r topic __consumer_offsets: describe", "User:r group g: read",
       "User:c group app prefixed: read", "User:c group app-command prefixed: read",
       "User:c group *: describe", "User:c topic _confluent-monitoring: create describe read write",
       "User:c topic _confluent-command: create describe read write",
       "User:c topic _confluent-metrics: create describe read write",
       "User:c topic _confluent-controlcenter prefixed: create describe read write",
       "User:c topic *: create", "User:c cluster kafka-cluster: describe describeConfigs",
       "User:k topic _confluent-ksql-db_ prefixed: all", "User:k topic db_ksql_processing_log: all",
       "User:k group _confluent-ksql-db_ prefixed: all",
       "User:k cluster kafka-cluster: describeConfigs"},
      {"role bindings are not applied", "a user whose name is 'User:b'"});
}

TEST(FormatAccess, ReportsEachMistakeOnce) {
  const std::string custom = "{services: {s: {type: application}}, customServiceAcls: {s: {x: ";
  const Mistakes mistakes = {
      {jikkou_principal("roles: [R]"), "role 'R' is not defined"},
      {jikkou_principal(jikkou_acls("MATCH", "DENY")), "a DENY ACL with MATCH"},
      {jikkou_principal(jikkou_acls("LITERAL", "null")), "'type' is required"},
      {jikkou_principal(jikkou_acls("ANY")), "unknown patternType 'ANY'"},
      {jikkou_resource("KafkaPrincipalAuthorisation", "spec: {}"), "unknown kind"},
      {jikkou_resource("KafkaClientQouta", "spec: {}"), "did you mean 'KafkaClientQuota'"},
      {jikkou_resource("KafkaClientQuotaList", "spec: {}"), "'items' is required"},
      {jikkou_resource("KafkaClientQuota", "spec: {type: USER_CLIENT}"), "'entity' is required"},
      {jikkou_resource("KafkaClientQuota", "spec: {type: USER, entity: {user: <default>}}"),
       "is not the default quota"},
      {"{settings: {ccloud: {enabled: true}}, users: {a: {roles: [reader]}}}", "Confluent Cloud"},
      {"users: {a: {roles: [reader]}}", "'a' has no 'principal'"},
      {"users: {a: {principal: a, roles: [reader, writer]}}", "1:24 the principal 'a' is not"},
      {"users: {a: {principal: 'User:a', roles: [admin]}}", "unknown role 'admin'"},
      {"services: {s: {type: kafka-streams, principal: 'User:a', group-id: g}}", "unknown key"},
      {"settings: {files: {users: u.yaml}}", "u.yaml is not among the manifests"},
      {"settings: {files: {user: u.yaml}}", "unknown key 'user'"},
      {custom + "{name: t, type: TOPIC, pattern: LITERAL, operation: READ}}}}",
       "'principal' is required"},
      {custom + "{name: c, type: CLUSTER, pattern: LITERAL, operation: ALL, principal: 'U:a'}}}}",
       "the cluster is called kafka-cluster"},
      {julieops_project("topics: [{name: t}], consumers: [{principal: 'User:a', grup: g}]"),
       "unknown key 'grup'"},
      {julieops_project("streams: [{principal: 'User:a', applicationId: ''}]"), "cannot be empty"},
      {julieops_project("streams: [{principal: 'User:{{ a }}'}]"), "unrendered"},
      {"{context: c, platform: {control_center: {instances: [{principal: 'User:a'}]}}}",
       "'appId' is required"},
  };
  for (const auto& [text, expected] : mistakes) {
    const Diagnostics found = load_access({{"t.yaml", text}}).diagnostics;
    EXPECT_TRUE(has_errors(found)) << text;
    EXPECT_THAT(listed(found), HasSubstr(expected)) << text;
    EXPECT_EQ(found.size(), 1U) << listed(found);
  }
}

}  // namespace
}  // namespace topickeeper::spec_test
