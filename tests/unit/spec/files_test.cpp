#include "base/os/files.h"

#include <cstdlib>
#include <filesystem>

#include "base/lookup.h"
#include "spec/source/disk_tree.h"
#include "spec/source/globs.h"
#include "spec/source/search.h"
#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

class ManifestFolder : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(::mkdtemp(root_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root_); }

  std::string path(const std::string& name) const { return root_ + "/" + name; }

  std::string write(const std::string& name, std::string_view text) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    EXPECT_TRUE(write_file(path(name), text));
    return path(name);
  }

 private:
  std::string root_ = testing::TempDir() + "manifests-XXXXXX";
};

TEST_F(ManifestFolder, ReadsEachManifestOnce) {
  const std::string a = write("a.yml", "topics: [{name: a}]");
  write("sub/b.JSON", R"({"topics": [{"name": "b"}]})");
  for (const char* skipped :
       {".hidden/c.yaml", ".d.yaml", "notes.txt", "sub/topickeeper.yaml", "own.yaml"})
    write(skipped, "wrong");
  std::filesystem::create_symlink("..", path("sub/loop"));
  std::filesystem::create_symlink("self", path("self"));
  std::filesystem::create_symlink("a.yml", path("again.yaml"));
  EXPECT_EQ(
      outcome(load_manifests({.paths = {path(""), a}, .settings = {.path = path("own.yaml")}})),
      "topics:\n  - name: a\n  - name: b\n");
}

TEST_F(ManifestFolder, WarnsOfTemplatesThatItDoesNotRead) {
  write("a.yaml", "topics: []");
  for (const char* name : {"b.yaml.j2", "c.yml.tpl", "_helpers.tpl"}) write(name, "{{ topics }}");
  const Diagnostics found = load_manifests({.paths = {path("")}}).diagnostics;
  ASSERT_EQ(found.size(), 2U) << listed(found);
  EXPECT_THAT(listed(found), testing::HasSubstr("this template is not read"));
  EXPECT_FALSE(has_errors(found));
}

TEST_F(ManifestFolder, GlobsAndExcludeLeaveOutOtherProgramsFiles) {
  write("services/a/topics.yaml", "topics: [{name: a}]");
  write("services/a/application.yml", "spring: {}\nserver: {port: 1}");
  write("services/b/deep/topics.yaml", "topics: [{name: b}]");
  write("services/.c/topics.yaml", "wrong");
  const auto load = [&](const std::string& settings) {
    Diagnostics diagnostics;
    const SettingsFile file = parse_settings({path("topickeeper.yaml"), settings}, {}, diagnostics);
    EXPECT_EQ(listed(diagnostics), "");
    const LoadResult loaded = load_manifests({.settings = file});
    EXPECT_FALSE(loaded.desired.incomplete);
    return outcome(loaded);
  };
  const std::string only_a = "topics:\n  - name: a\n";
  const std::string both = only_a + "  - name: b\n";
  EXPECT_EQ(load("manifests: [services]"),
            "1:1 this is not a manifest: it has no 'topics' (if it is another program's file, list "
            "it under 'exclude' in topickeeper.yaml)\n");
  EXPECT_EQ(load("{manifests: [services], exclude: ['**/application.yml']}"), both);
  EXPECT_EQ(load("manifests: ['services/*/topics.yaml']"), only_a);
  EXPECT_EQ(load("manifests: ['**/topics.y*ml']"), both);
  EXPECT_EQ(load("{manifests: ['**/topics.yaml'], exclude: [services/b/]}"), only_a);
  EXPECT_THAT(load("manifests: ['services/*/none.yaml']"),
              testing::HasSubstr("nothing matches it"));
}

std::string labelled_topic(std::string_view name, std::string_view cluster) {
  return fmt::format(
      "{{apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, metadata: {{name: {}, labels: "
      "{{strimzi.io/cluster: {}}}}}, spec: {{}}}}",
      name, cluster);
}

TEST_F(ManifestFolder, AKustomizationIsReadUnderEachOfItsNames) {
  write("patch.yaml", labelled_topic("a", "prod"));
  for (const char* name : {"Kustomization", "kustomization.yml", "kustomization.yaml"}) {
    write(name, "patches: [{path: patch.yaml}]");
    EXPECT_THAT(outcome(load_manifests({.paths = {path("")}})),
                testing::HasSubstr("render it first"));
    std::filesystem::remove(path(name));
  }
  EXPECT_THAT(outcome(load_text("[{op: replace, path: /spec/replicas, value: 3}]")),
              testing::HasSubstr("list it under 'exclude'"));
}

TEST_F(ManifestFolder, OwnersMustNotBeLabelledForDifferentClusters) {
  write("a.yaml", labelled_topic("a", "dev"));
  write("b.yaml", labelled_topic("b", "prod"));
  write("c.yaml", "topics: [{name: c}]");
  Diagnostics diagnostics;
  const SettingsFile file =
      parse_settings({path("topickeeper.yaml"),
                      "owners: {a: {manifests: a.yaml, topics: a}, b: {manifests: b.yaml, topics: "
                      "b}, c: {manifests: c.yaml, topics: c}}"},
                     {}, diagnostics);
  const LoadResult mixed = load_manifests({.settings = file});
  EXPECT_EQ(outcome(mixed), "topics:\n  - name: c\n");
  for (const char* owner : {"a", "b"}) {
    EXPECT_THAT(listed(mixed.desired.owners.at(owner).errors),
                testing::HasSubstr("--selector strimzi.io/cluster=dev"));
  }
  for (const LoadRequest& request :
       {LoadRequest{.settings = file, .selectors = {"strimzi.io/cluster=prod"}},
        LoadRequest{.paths = {path("b.yaml")}, .settings = file}}) {
    EXPECT_THAT(transformed(load_manifests(request).desired.topics,
                            [](const TopicSpec& topic) { return topic.name; }),
                testing::ElementsAre("b"));
  }
}

TEST_F(ManifestFolder, AnOwnersGlobCountsForWhatItMatches) {
  write("services/pay-a/topics.yaml", "topics: [{name: pay.a}]");
  write("services/pay-a/application.yml", "spring: {}");
  write("services/pay-b/topics.yaml", "topics: [{name: pay.b}]");
  write("services/ship-a/deep/topics.yaml", "topics: [{name: ship.a}]");
  write("services/other/topics.yaml", "topics: [{name: other}]");
  Diagnostics diagnostics;
  const SettingsFile file =
      parse_settings({path("topickeeper.yaml"),
                      "owners: {pay: {manifests: 'services/pay-*/topics.yaml', topics: 'pay.*'}, "
                      "ship: {manifests: 'services/ship-*/**/topics.yaml', topics: 'ship.*'}}"},
                     {}, diagnostics);
  ASSERT_EQ(listed(diagnostics), "");
  const auto load = [&](const std::string& given) {
    return load_manifests({.paths = {path(given)}, .settings = file});
  };
  EXPECT_EQ(outcome(load("services/pay-a")), "topics:\n  - name: pay.a\n");
  EXPECT_TRUE(load("services/pay-a").desired.owners.at("pay").incomplete);
  EXPECT_EQ(outcome(load("services/ship-a/")), "topics:\n  - name: ship.a\n");
  EXPECT_EQ(load("services").desired.topics.size(), 3U);
  EXPECT_THAT(outcome(load("services/other")), testing::HasSubstr("not among the manifests"));
}

TEST(PathGlobs, OverlapIfSomePathIsCoveredByBoth) {
  const std::vector<std::tuple<std::string, std::string, bool>> cases = {
      {"s/a", "s/ab", false},
      {"s/a", "./s/a/b", true},
      {"s/a-*", "s/b-*", false},
      {"s/a-*", "s/*-b", true},
      {"s/*-a", "s/*-b", false},
      {"s/a?", "s/?b", true},
      {"s/a?", "s/a", false},
      {"s/a*", "s/a/x.yaml", true},
      {"s/*/a.yaml", "s/*/b.yaml", false},
      {"s/*/a.yaml", "s/x", true},
      {"s/**/a.yaml", "s/x/y", true},
      {"s/**/a.yaml", "t/**/a.yaml", false},
  };
  for (const auto& [a, b, overlap] : cases) {
    EXPECT_EQ(spec::path_globs_overlap(a, b), overlap) << a << " and " << b;
    EXPECT_EQ(spec::path_globs_overlap(b, a), overlap) << b << " and " << a;
  }
}

TEST_F(ManifestFolder, FindingNothingOrFailingToLookIsAnError) {
  const LoadRequest request{.paths = {path("")}};
  write("empty.yaml", "# later\n");
  EXPECT_THAT(outcome(load_manifests(request)), testing::HasSubstr("no manifests found in"));
  write("none.yaml", "topics: []");
  EXPECT_EQ(outcome(load_manifests(request)), "topics: []\n");
  std::filesystem::create_symlink("gone", path("broken.yaml"));
  EXPECT_THAT(outcome(load_manifests(request)),
              testing::HasSubstr("cannot read " + path("broken.yaml")));
  EXPECT_THAT(outcome(load_manifests({})), testing::HasSubstr("no manifests were given"));
}

TEST_F(ManifestFolder, DuplicatesAcrossManyFilesNameBothPlaces) {
  for (int i = 10; i < 50; ++i)
    write(fmt::format("{}.yaml", i), fmt::format("topics: [{{name: t{}}}]", i % 39));
  const Diagnostics found = load_manifests({.paths = {path("")}}).diagnostics;
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(to_string(found[0].where), path("49.yaml:1:17"));
  EXPECT_EQ(found[0].message, "topic 't10' is already declared at " + path("10.yaml:1:17"));
}

TEST_F(ManifestFolder, ALongListIsReadWholeAndEachMistakeInItShownOnce) {
  std::string text = "defaults: {partitions: 3}\ntopics:\n";
  for (int i = 0; i < 2001; ++i) text += fmt::format("  - name: t{:04}\n", i);
  write("a.yaml", text);
  const LoadResult loaded = load_manifests({.paths = {path("")}});
  ASSERT_EQ(loaded.desired.topics.size(), 2001U);
  for (int i = 0; i < 2001; ++i) {
    EXPECT_EQ(to_string(loaded.desired.topics[i].where), path(fmt::format("a.yaml:{}:11", i + 3)));
    EXPECT_EQ(loaded.desired.topics[i].partitions->value, 3);
  }

  write("a.yaml", text + "  - {name: t0000}\n  - {name: u, partitions: none}\n");
  const Diagnostics found = load_manifests({.paths = {path("")}}).diagnostics;
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].message, "topic 't0000' is already declared at " + path("a.yaml:3:11"));
  EXPECT_EQ(found[1].where.line, 2005);
}

TEST_F(ManifestFolder, ClustersOverrideTheCommonSettings) {
  write("all/a.yaml", "topics: [{name: a}]");
  write("prod/b.yaml", "topics: [{name: b}]");
  Diagnostics found;
  const SettingsFile file = load_settings(DiskTree(), write("topickeeper.yaml", R"(
clusters:
  prod: {manifests: prod, kafkaVersion: 2.8, zookeeperAuthFile: auth, defaults: {partitions: 6}, allow: []}
manifests: [all]
allow: [min-isr]
defaults: {replicationFactor: 3}
)"),
                                          found);
  ASSERT_EQ(listed(found), "");
  const Settings& prod = file.clusters.at("prod");
  EXPECT_EQ(prod.kafka_version, (KafkaVersion{2, 8}));
  EXPECT_EQ(prod.zookeeper_auth_file, path("auth"));
  EXPECT_EQ(prod.defaults.partitions, 6);
  EXPECT_EQ(prod.defaults.replication_factor, 3);
  EXPECT_TRUE(prod.allow.empty());
  EXPECT_TRUE(file.common.allow.contains(Rule::min_isr));
  EXPECT_EQ(outcome(load_manifests({.settings = file, .cluster = "prod"})),
            "topics:\n  - name: b\n");
  EXPECT_EQ(load_manifests({.settings = file, .check_every_cluster = true}).desired.topics.size(),
            2U);
}

TEST_F(ManifestFolder, MistakesInSettings) {
  const Mistakes mistakes = {
      {"throttle: fast", "1:11 expected bytes a second, such as 50MiB, or unlimited; found 'fast'"},
      {"protcet: []", "1:1 unknown key 'protcet' (did you mean 'protect'?)"},
      {"clusters: {a: {clusters: {}}}", "1:16 'clusters' cannot be set in a cluster's settings"},
      {"kafkaVersion: latest", "1:15 'latest' is not a Kafka version"},
      {"clusterId: ''", "1:12 expected a cluster id, found empty text"},
      {"allow: []\n---\nallow: []", "3:1 this file must be a single document"},
  };
  for (const auto& [text, expected] : mistakes) {
    Diagnostics found;
    load_settings(DiskTree(), write("topickeeper.yaml", text), found);
    EXPECT_THAT(listed(found), testing::StartsWith(expected));
  }
}

}  // namespace
}  // namespace topickeeper::spec_test
