#include <gmock/gmock.h>

#include "base/lookup.h"
#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

std::vector<std::string> entities_in(const std::string& text, const LoadRequest& request = {}) {
  const LoadResult loaded = load_text(text, request);
  EXPECT_EQ(listed(loaded.diagnostics), "");
  return transformed(loaded.desired.entities,
                     [](const EntitySpec& spec) { return to_string(spec.resource); });
}

TEST(Roles, ExpandToTheirBindings) {
  EXPECT_THAT(entities_in("acls: [{principal: 'User:a', role: consumer, topic: t, group: g}]"),
              UnorderedElementsAre("acl allow User:a read on topic t",
                                   "acl allow User:a describe on topic t",
                                   "acl allow User:a read on group g"));
  EXPECT_THAT(
      entities_in("acls: [{principal: 'User:a', role: producer, topic: t, transactionalId: x}]"),
      UnorderedElementsAre(
          "acl allow User:a write on topic t", "acl allow User:a describe on topic t",
          "acl allow User:a create on topic t", "acl allow User:a write on transactionalId x",
          "acl allow User:a describe on transactionalId x"));
  EXPECT_THAT(entities_in("acls: [{principal: 'User:a', role: streams, applicationId: app}]"),
              ::testing::IsSupersetOf({"acl allow User:a create on topic app- (prefixed)",
                                       "acl allow User:a read on group app"}));
  EXPECT_EQ(entities_in("acls: [{principal: ['User:a', 'User:b'], topic: [t, u], host: [192.0.2.1, "
                        "192.0.2.2], operations: read}]")
                .size(),
            8U);
}

TEST(Access, MistakesSayWhatIsWrong) {
  const std::string many = fmt::format("[{}a]", [] {
    std::string names;
    for (int i = 0; i < 101; ++i) names += fmt::format("'User:{}', ", i);
    return names;
  }());
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"acls: [{principal: 'User:a', role: consumer, topic: t}]",
       "the role consumer needs 'group'"},
      {"acls: [{principal: 'User:a', role: producer, topic: t, group: g}]",
       "the role producer takes no 'group'"},
      {"acls: [{principal: 'User:a', role: streams, applicationId: a, topic: t}]",
       "the role streams takes no 'topic'"},
      {"acls: [{principal: 'User:a', role: producer, topic: t, permission: deny}]",
       "a role cannot be denied"},
      {"acls: [{principal: 'User:a', role: producer, topic: t, operations: read}]",
       "both 'role' and 'operations'"},
      {"acls: [{principal: 'User:a', role: produser, topic: t}]", "did you mean 'producer'?"},
      {"acls: [{principal: [], role: producer, topic: t}]", "found an empty list"},
      {"acls: [{principal: 'User:a', applicationId: a, operations: read}]",
       "goes with 'role: streams'"},
      {"acls: [{principal: " + many + ", role: producer, topic: " + many + "}]",
       "the limit of 10000 combinations"},
      {"quotas: [{ip: localhost, config: {connection_creation_rate: 1}}]", "is not an IP address"},
      {"quotas: [{ip: 192.0.2.1, config: {producer_byte_rate: 1}}]",
       "only the quota connection_creation_rate"},
      {"quotas: [{user: a, config: {connection_creation_rate: 1}}]", "only an IP address"},
      {"quotas: [{user: a, clusters: {dev: {config: {producer_byte_rate: lots}}}}]", "lots"},
      {"scramUsers: [{name: a, mechanism: SCRAM-SHA-512}]", "lacks 'passwordSecret'"},
      {"scramUsers: [{name: a, mechanism: PLAIN, passwordSecret: a}]", "unknown mechanism"},
      {"scramUsers: [{name: a, mechanism: SCRAM-SHA-512, passwordSecret: ../a}]",
       "the name of a file"},
  };
  for (const auto& [text, expected] : cases) {
    const LoadResult loaded = load_text(text);
    EXPECT_THAT(listed(loaded.diagnostics), HasSubstr(expected));
    EXPECT_EQ(loaded.diagnostics.size(), 1U) << listed(loaded.diagnostics);
  }
}

TEST(Access, APasswordWrittenByMistakeIsNeverShown) {
  for (const char* key : {"password", "passwordSecret"}) {
    const LoadResult loaded = load_text(fmt::format(
        "scramUsers:\n  - name: a\n    mechanism: SCRAM-SHA-512\n    {}: hunter2!\n", key));
    ASSERT_TRUE(has_errors(loaded.diagnostics));
    EXPECT_THAT(listed(loaded.diagnostics), Not(HasSubstr("hunter2")));
    for (const Diagnostic& found : loaded.diagnostics)
      EXPECT_THAT(std::string(source_line(found.where)), Not(HasSubstr("hunter2")));
  }
}

TEST(Access, EntitiesDifferByClusterAndAreWrittenBackAsRead) {
  const std::string text = R"(
acls: [{principal: "User:a", topic: t, operations: read, description: why, clusters: {dev: {principal: "User:dev"}}}]
quotas:
  - {user: a, config: {producer_byte_rate: 1, consumer_byte_rate: 2}, clusters: {dev: {config: {producer_byte_rate: null}}}}
  - {ip: "2001:db8::1", config: {connection_creation_rate: 10}, clusters: {prod: {state: absent}}}
scramUsers: [{name: a, mechanism: SCRAM-SHA-512, passwordSecret: a, clusters: {dev: {passwordVersion: 3}}}]
)";
  EXPECT_THAT(entities_in(text, {.cluster = "dev"}),
              ElementsAre("quota of IP 2001:db8::1", "quota of user a",
                          "acl allow User:dev read on topic t", "user a (SCRAM-SHA-512)"));
  const std::string written = outcome(load_text(text, {.cluster = "dev"}));
  EXPECT_THAT(written, ::testing::AllOf(HasSubstr("passwordVersion: 3"),
                                        Not(HasSubstr("producer_byte_rate"))));
  EXPECT_EQ(outcome(load_text(written)), written);
  EXPECT_THAT(outcome(load_text(text, {})), HasSubstr("--cluster is required"));
}

TEST(Profiles, BeatTheDefaultsAndTheTopicBeatsThem) {
  Diagnostics diagnostics;
  const std::string settings = R"(
clusters: {dev: {}, prod: {}}
profiles:
  changelog: {replicationFactor: 3, config: {cleanup.policy: compact, segment.ms: 1h}, clusters: {dev: {replicationFactor: 1}}}
)";
  LoadRequest request{.settings = parse_settings({"topickeeper.yaml", settings}, {}, diagnostics),
                      .cluster = "dev"};
  EXPECT_EQ(listed(diagnostics), "");
  const std::string text = R"(
defaults: {replicationFactor: 2, config: {cleanup.policy: delete, retention.ms: 1d}}
topics: [{name: a, profile: changelog, config: {segment.ms: null}}]
)";
  EXPECT_EQ(outcome(load_text(text, request)),
            "topics:\n  - name: a\n    replicationFactor: 1\n    config:\n      cleanup.policy: "
            "compact\n      retention.ms: 1d\n");
  request.cluster = "prod";
  EXPECT_THAT(outcome(load_text(text, request)), HasSubstr("replicationFactor: 3"));
  EXPECT_THAT(outcome(load_text("topics: [{name: a, profile: changelg}]", request)),
              HasSubstr("did you mean 'changelog'?"));
}

TEST(OwnerSettings, MistakesSayWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{owner: a, owners: {a: {manifests: a}}}", "'owner' cannot be used together with 'owners'"},
      {"{owners: {a: {manifests: a}}, clusters: {dev: {manifests: b}}}",
       "'manifests' cannot be used together"},
      {"owners: {}", "names no owner"},
      {"owners: {a: {topics: a}}", "has no 'manifests'"},
      {"owners: {'a,b': {manifests: a}}", "cannot be an owner's name"},
      {"owners: {a: {manifests: a, mayAllow: boundary}}", "nothing lifts the rule 'boundary'"},
      {"owners: {a: {manifests: a, principals: a-*}}", "is not Type:name"},
      {"owners: {a: {manifests: ./teams/a}, ab: {manifests: teams-b}, root: {manifests: teams/, "
       "admin: true}}",
       "the manifests of 'a' are among those of 'root'"},
      {"owners: {a: {manifests: 's/*/t.yaml'}, b: {manifests: s/b/u.yaml}, c: {manifests: s/c}}",
       "the manifests of 'c' are among those of 'a'"},
  };
  for (const auto& [text, expected] : cases) {
    Diagnostics diagnostics;
    parse_settings({"topickeeper.yaml", text}, {}, diagnostics);
    EXPECT_THAT(listed(diagnostics), HasSubstr(expected));
    EXPECT_EQ(diagnostics.size(), 1U) << listed(diagnostics);
  }
}

}  // namespace
}  // namespace topickeeper::spec_test
