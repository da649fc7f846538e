#include "spec/import.h"
#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

using testing::HasSubstr;

std::string kafka_topic(std::string_view group, std::string_view metadata, std::string_view spec) {
  return fmt::format("---\napiVersion: {}/v1\nkind: KafkaTopic\nmetadata: {{{}}}\nspec: {}\n",
                     group, metadata, spec);
}

std::string strimzi_topic(std::string_view metadata, std::string_view spec = "{}") {
  return kafka_topic("kafka.strimzi.io", metadata, spec);
}

std::string topicctl_topic(std::string_view spec) {
  return fmt::format(
      "meta: {{name: a, cluster: c, environment: e, region: r}}\n"
      "spec: {{Partitions: 1, replicationFactor: 2, {}}}",
      spec);
}

// Compares through the export, so it also shows that `import --from` keeps the meaning.
void expect_same_as_native(const LoadResult& loaded, const std::string& topics) {
  const LoadResult native = load_text("topics: [" + topics + "]");
  ASSERT_FALSE(has_errors(native.diagnostics)) << listed(native.diagnostics);
  EXPECT_EQ(outcome(loaded), outcome(native));
}

TEST(Formats, KeepTheirToolsMeaning) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {strimzi_topic("name: a", "{topicName: A_b, replicas: 2, config: {retention.ms: 6.048e8}}"),
       "{name: A_b, replicationFactor: 2, config: {retention.ms: 7d}}"},
      {strimzi_topic("name: a", "null"), "{name: a, state: unmanaged}"},
      {strimzi_topic("name: a, annotations: {strimzi.io/managed: 'false'}"),
       "{name: a, state: unmanaged}"},
      {strimzi_topic("name: a, annotations: {strimzi.io/pause-reconciliation: 'True'}"),
       "{name: a, paused: true}"},
      {"{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Pod}, {apiVersion: "
       "eventstreams.ibm.com/v1, kind: KafkaTopic, metadata: {name: a}, spec: {}}]}",
       "{name: a}"},
      {kafka_topic("platform.confluent.io", "name: a", "{partitionCount: 2}"),
       "{name: a, partitions: 2, ignoreConfigs: '*'}"},
      {kafka_topic("kafka.jikkou.io", "name: a", "{replicas: -1, configs: {retention: {ms: 5}}}"),
       "{name: a, config: {retention.ms: 5}}"},
      {kafka_topic("kafka.jikkou.io", "name: a, annotations: {jikkou.io/delete: true}", "{}"),
       "{name: a, state: absent}"},
      {topicctl_topic(
           "retentionMinutes: 60, placement: {strategy: static, staticAssignments: [[2, 1]]}"),
       "{name: a, replicaAssignment: [[2, 1]], config: {retention.ms: 1h}, ignoreConfigs: '*', "
       "labels: {cluster: c, environment: e, region: r}}"},
      {"{settings: {topics: {defaults: {replication: 3}}}, topics: {a: {partitions: 2}}}",
       "{name: a, partitions: 2, replicationFactor: 3}"},
      {"{site: s, context: c, projects: [{name: p, topics: [{name: t, dataType: avro, config: "
       "{num.partitions: '2'}}]}], special_topics: [{name: raw}]}",
       "{name: c.s.p.t.avro, partitions: 2}, {name: raw}"},
  };
  for (const auto& [text, native] : cases) expect_same_as_native(load_text(text), native);
}

TEST(Formats, TakeValuesFromOtherFiles) {
  const LoadResult loaded = load_manifests(
      {{"a.yaml", kafka_topic("kafka.jikkou.io", "name: a",
                              "{configMapRefs: [M], configs: {segment.ms: 1}}")},
       {"b.yaml",
        "{apiVersion: core.jikkou.io/v1, kind: ConfigMap, metadata: {name: M}, data: {segment.ms: "
        "2}}"},
       {"c.yaml", "{context: c, special_topics: [{name: b, plan: gold, config: {segment.ms: 1}}]}"},
       {"d.yaml", "plans: {gold: {config: {segment.ms: 2, num.partitions: 4}}}"},
       {"x/state.yaml",
        "settings: {files: {topics: more.yaml}, topics: {defaults: {replication: 3}, blacklist: "
        "{prefixed: [old]}}}"},
       {"x/more.yaml", "topics: {c: {partitions: 1}}"}},
      {});
  expect_same_as_native(loaded,
                        "{name: a, config: {segment.ms: 2}}, {name: b, partitions: 4, config: "
                        "{segment.ms: 1}}, {name: c, partitions: 1, replicationFactor: 3}");
  EXPECT_THAT(loaded.desired.never_pruned, testing::ElementsAre("old*"));
}

TEST(Formats, ReportWhatIsWrongOrNotApplied) {
  const std::vector<std::tuple<std::string, bool, std::string>> cases = {
      {strimzi_topic("name: a", "{replica: 1}"), false, "5:8 unknown key 'replica' has no effect"},
      {topicctl_topic("placement: {strategy: in-rack}"), false, "'in-rack' is not applied"},
      {topicctl_topic("retentionMinutes: $KEEP"), true, "variables are not expanded"},
      {strimzi_topic("name: '{{ x }}'"), true, "unrendered"},
      {kafka_topic("ksflow.io", "name: a", "{}"), true, "group 'ksflow.io' is not applied"},
      {"{context: c, special_topics: [{name: a, plan: gold}]}", true, "plan 'gold' is not defined"},
      {"settings: {files: {topics: more.yaml}}", true, "more.yaml is not among the manifests"},
      {"topics: {name: a, partitions: 1}", true, "expected a list of topics"},
      {"topics: {a: {partitions: 1, replicationFactor: 1}}", true, "expected a list of topics"},
      {"{topics: [], settings: {topics: {}}}", true, "unknown key 'settings'"},
      {"{apiVersion: v1, kind: Pod}", true, "no manifests found"},
  };
  for (const auto& [text, fails, expected] : cases) {
    const LoadResult loaded = load_text(text);
    EXPECT_THAT(listed(loaded.diagnostics), HasSubstr(expected)) << text;
    EXPECT_EQ(has_errors(loaded.diagnostics), fails) << text;
  }
}

TEST(Formats, AClusterFileIsValidButIsNotAnEmptyListOfTopics) {
  const std::string text = "meta: {name: c}\nspec: {bootstrapAddrs: [localhost]}";
  EXPECT_EQ(outcome(load_text(text)), "topics: []\n");
  EXPECT_THAT(outcome(load_text(text, {})), HasSubstr("no manifests found"));
}

TEST(Formats, NeverQuoteAFileThatMayHoldASecret) {
  for (const char* text : {"{meta: {}, spec: {bootstrapAddrs: [a], sasl: {password: hunter2}}}",
                           "{apiVersion: v1, kind: Secret, stringData: {a: hunter2}}",
                           "{apiVersion: v1, kind: Secret, stringData: {a: hunter2]"}) {
    const Diagnostics found = load_text(text).diagnostics;
    ASSERT_FALSE(found.empty());
    for (const Diagnostic& one : found) EXPECT_EQ(source_line(one.where), "");
  }
}

TEST(Formats, ASelectorAppliesBeforeTheCheckForDuplicates) {
  const std::string text = strimzi_topic("name: a, labels: {on: x}", "{partitions: 1}") +
                           strimzi_topic("name: a, labels: {on: y}", "{partitions: 2}");
  EXPECT_THAT(outcome(load_text(text)), HasSubstr("already declared"));
  expect_same_as_native(load_text(text, {.selectors = {"on=y"}}),
                        "{name: a, partitions: 2, labels: {on: y}}");
  EXPECT_THAT(outcome(load_text(text, {.selectors = {"on=y", "on=x"}})), HasSubstr("no topic has"));
  EXPECT_THAT(outcome(load_text(text, {.selectors = {"on"}})), HasSubstr("LABEL=VALUE"));
}

TEST(Formats, ResourcesForTwoClustersNeedASelector) {
  const auto confluent = [](const std::string& cluster) {
    return kafka_topic("platform.confluent.io", "name: " + cluster,
                       "{kafkaClusterRef: {name: " + cluster + "}}");
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {strimzi_topic("name: dev, labels: {strimzi.io/cluster: dev}") +
           strimzi_topic("name: prod, labels: {strimzi.io/cluster: prod}"),
       "strimzi.io/cluster=dev"},
      {confluent("dev") + confluent("prod"), "kafkaClusterRef=dev"},
      {kafka_topic("platform.confluent.io", "name: a, namespace: dev",
                   "{kafkaClusterRef: {name: kafka}}") +
           kafka_topic("platform.confluent.io", "name: b, namespace: dev",
                       "{kafkaClusterRef: {name: kafka, namespace: prod}}"),
       "kafkaClusterNamespace=dev"},
      {topicctl_topic("placement: {strategy: any}") +
           "\n---\nmeta: {name: b, cluster: d, environment: e, region: r}\n"
           "spec: {partitions: 1, replicationFactor: 1, placement: {strategy: any}}",
       "cluster=c"},
      {topicctl_topic("placement: {strategy: any}") +
           "\n---\nmeta: {name: b, cluster: c, environment: prod, region: r}\n"
           "spec: {partitions: 1, replicationFactor: 1, placement: {strategy: any}}",
       "environment=e"},
  };
  for (const auto& [text, selector] : cases) {
    EXPECT_THAT(listed(load_text(text, {}).diagnostics), HasSubstr("--selector " + selector));
    EXPECT_EQ(listed(load_text(text).diagnostics), "") << "validate checks every cluster";
    const LoadResult selected = load_text(text, {.selectors = {selector}});
    EXPECT_EQ(listed(selected.diagnostics), "");
    EXPECT_EQ(selected.desired.topics.size(), 1U);
  }
}

TEST(Formats, AKustomizationThatAltersATopicMustBeRenderedFirst) {
  const std::vector<std::pair<std::string, bool>> cases = {
      {"resources: [../base]", false},
      {"{resources: [../base], namespace: prod}", false},
      {"{resources: [../base], patches: [{path: pod.yaml}]}", false},
      {"{resources: [../base], patches: [{patch: x, target: {kind: Deployment}}]}", false},
      {"{resources: [pod.yaml], namePrefix: a-}", false},
      {"{resources: [../base], patches: [{path: patch.yaml}]}", true},
      {"patchesStrategicMerge: [./patch.yaml]", true},
      {"{resources: [../base], patches: [{path: unread.patch}]}", true},
      {"{resources: [../base], patches: [{path: unread.patch, target: {kind: Pod}}]}", false},
      {"{resources: [../base], patchesStrategicMerge: ['{kind: Pod}']}", false},
      {"{resources: [../base], patches: [{patch: 'kind: KafkaTopic'}]}", true},
      {"{resources: [../base], patchesJson6902: [{path: x, target: {kind: Kafka.*}}]}", true},
      {"{resources: [../base], replacements: [{targets: [{select: {name: a}}]}]}", true},
      {"{apiVersion: kustomize.config.k8s.io/v1, kind: Kustomization, bases: [../base], "
       "namePrefix: a-}",
       true},
  };
  for (const auto& [text, alters] : cases) {
    const LoadResult loaded =
        load_manifests({{"base/kustomization.yaml", "resources: [../topics/a.yaml]"},
                        {"topics/a.yaml", strimzi_topic("name: a")},
                        {"prod/kustomization.yaml", text},
                        {"prod/patch.yaml", strimzi_topic("name: b", "{replicas: 3}")},
                        {"prod/pod.yaml", "{apiVersion: v1, kind: Pod}"}},
                       {});
    EXPECT_EQ(has_errors(loaded.diagnostics), alters) << text;
    EXPECT_EQ(testing::Value(listed(loaded.diagnostics), HasSubstr("render it first")), alters);
  }
}

TEST(Formats, WhatDeclaresATopicOrUserAndIsNotReadDrawsAWarning) {
  const std::vector<std::pair<std::string, Severity>> cases = {
      {"{apiVersion: cluster.redpanda.com/v1alpha2, kind: Topic}", Severity::warning},
      {"{apiVersion: cluster.redpanda.com/v1alpha2, kind: User}", Severity::warning},
      {"{apiVersion: kafka.jikkou.io/v1, kind: KafkaUser}", Severity::warning},
      {"{apiVersion: aiven.io/v1alpha1, kind: KafkaACL}", Severity::warning},
      {"{apiVersion: aiven.io/v1alpha1, kind: ServiceUser}", Severity::warning},
      {"{apiVersion: aiven.io/v1alpha1, kind: KafkaQuota}", Severity::warning},
      {"{apiVersion: kafka.aiven.io/v1beta1, kind: KafkaTopicAclEntry}", Severity::warning},
      {"{apiVersion: kafka.jikkou.io/v1beta1, kind: KafkaAuthorizationList}", Severity::warning},
      {"{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {source: {kustomize: "
       "{namePrefix: a-}}}}",
       Severity::warning},
      {"{apiVersion: v1, kind: ResourceQuota}", Severity::note},
      {"{asyncapi: 2.6.0, channels: {orders: {}}, components: {}}", Severity::warning},
      {"{apiVersion: template.openshift.io/v1, kind: Template, objects: [{kind: KafkaTopic}]}",
       Severity::warning},
      {"{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {patches: [{patch: "
       "'kind: KafkaUser'}]}}",
       Severity::warning},
      {"{resources: {}, provisioning: {topics: [{name: a, partitions: 1}]}}", Severity::warning},
      {"{apiVersion: v1, kind: Secret, metadata: {ownerReferences: [{kind: KafkaUser}]}}",
       Severity::note},
      {"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {names: {kind: "
       "KafkaTopic}}}",
       Severity::note},
      {"{apiVersion: user.openshift.io/v1, kind: User}", Severity::note},
      {"{openapi: 3.0.0, components: {schemas: {}}}", Severity::note},
  };
  for (const auto& [text, severity] : cases) {
    const Diagnostics found = load_text("topics: []\n---\n" + text).diagnostics;
    ASSERT_EQ(found.size(), 1U) << text;
    EXPECT_EQ(found.front().severity, severity) << text;
    EXPECT_THAT(found.front().message, testing::Not(HasSubstr("kustomization")));
  }
}

TEST(Formats, WhatAKustomizationIncludesAndIsNotReadDrawsAWarning) {
  const LoadResult loaded = load_manifests(
      {{"prod/kustomization.yaml",
        "resources:\n- a.yaml\n- ../base\n- https://example.com/more\nhelmCharts:\n- name: c"},
       {"prod/a.yaml", strimzi_topic("name: a")}},
      {});
  std::vector<int> lines;
  for (const Diagnostic& found : loaded.diagnostics) {
    if (found.severity == Severity::warning) lines.push_back(found.where.line);
  }
  EXPECT_THAT(lines, testing::ElementsAre(3, 4, 6)) << listed(loaded.diagnostics);
}

TEST(Formats, AnOverlayOnItsOwnMustBeRendered) {
  EXPECT_THAT(listed(load_manifests({{"kustomization.yaml", "resources: [../a]"}}, {}).diagnostics),
              HasSubstr("kustomize build"));
}

TEST(Formats, ATopicThatItsKustomizationDoesNotListDrawsAWarning) {
  Diagnostics found = load_manifests({{"prod/kustomization.yaml", "resources: [a.yaml]"},
                                      {"prod/a.yaml", strimzi_topic("name: a")},
                                      {"prod/retired.yaml", strimzi_topic("name: b")},
                                      {"other/c.yaml", strimzi_topic("name: c")}},
                                     {})
                          .diagnostics;
  std::erase_if(found, [](const Diagnostic& one) { return one.severity == Severity::note; });
  ASSERT_EQ(found.size(), 1U) << listed(found);
  EXPECT_EQ(found.front().where.path(), "prod/retired.yaml");
  EXPECT_EQ(found.front().severity, Severity::warning);
}

TEST(Formats, AManifestWithAStrayKeyIsNotTakenForAnotherProgramsFile) {
  expect_mistakes({{"{acls: [], resources: {}}", "1:12 unknown key 'resources'"},
                   {"{quotas: [], components: [a]}", "1:14 unknown key 'components'"}});
}

TEST(Formats, ANullInJsonIsNotAName) {
  expect_mistakes(
      {{R"({"topics": [{"name": null}]})", "1:22 expected a topic name, found no value"}});
  EXPECT_EQ(load_text("topics: [{name: null}]").desired.topics.at(0).name, "null");
}

TEST(Formats, JikkousOldestKeysAreRead) {
  expect_same_as_native(
      load_text("{apiVersion: kafka.jikkou.io/v1, kind: KafkaTopicList, spec: {topics: [{name: a, "
                "replication_factor: 2, config_map_refs: [M]}]}}\n---\n"
                "{apiVersion: core.jikkou.io/v1, kind: ConfigMap, metadata: {name: M}, data: "
                "{segment.ms: 2}}"),
      "{name: a, replicationFactor: 2, config: {segment.ms: 2}}");
}

TEST(Formats, OnlyOperatorsNeedACutover) {
  EXPECT_THAT(cutover_advice(load_text(strimzi_topic("name: a")).desired),
              HasSubstr("strimzi.io/managed"));
  EXPECT_EQ(cutover_advice(load_text("topics: [{name: a}]").desired), "");
}

}  // namespace
}  // namespace topickeeper::spec_test
