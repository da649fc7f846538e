#include <filesystem>

#include "base/os/files.h"
#include "base/os/temporary_folder.h"
#include "spec/source/disk_tree.h"
#include "spec/source/search.h"
#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

constexpr std::string_view manifest_that_differs = R"(
defaults: {replicationFactor: 3, clusters: {b: {replicationFactor: 1}}}
topics:
  - {name: shared, profile: compact, partitions: 6, clusters: {c: {partitions: 2}}}
  - {name: split, partitions: 1, onlyOn: [a, c]}
  - {name: split, partitions: 2, onlyOn: [b, b]}
quotas:
  - user: alice
    onlyOn: [b, c]
    config: {producer_byte_rate: 1}
    clusters: {c: {config: {producer_byte_rate: 2}}, d: {config: {producer_byte_rate: 3}}}
acls:
  - {principal: "User:a", role: producer, topic: shared, clusters: {d: {topic: split}, e: {state: absent}}}
---
topics: [{name: plain}]
)";

TEST(ClusterLoader, GivesEachClusterWhatALoadOfItsOwnGives) {
  const auto folder = TemporaryFolder::create("topickeeper-test-");
  const auto at = [&](const char* name) { return std::filesystem::path(folder->path()) / name; };
  ASSERT_TRUE(write_file(at("t.yaml"), manifest_that_differs));
  ASSERT_TRUE(write_file(at("other.yaml"), "topics: [{name: other}]"));
  for (const std::string layout :
       {"manifests: [{}]", "owners: {{o: {{admin: true, manifests: [{}]}}}}"}) {
    const auto reading = [&](const char* file) { return fmt::format(fmt::runtime(layout), file); };
    ASSERT_TRUE(write_file(
        at("topickeeper.yaml"),
        reading("t.yaml") + "\nprofiles: {compact: {clusters: {d: {config: {retention.ms: 1}}}}}" +
            "\nclusters: {a: {}, b: {}, c: {}, cc: {" + reading("other.yaml") +
            "}, d: {}, e: {}}"));
    const DiskTree tree;
    Diagnostics diagnostics;
    LoadRequest request{.settings = load_settings(tree, at("topickeeper.yaml"), diagnostics)};
    ASSERT_EQ(listed(diagnostics), "");
    ClusterLoader loader;
    std::set<std::string> outcomes;
    for (const auto& [name, settings] : request.settings.clusters) {
      request.cluster = name;
      const std::string expected = outcome(load_manifests(request));
      EXPECT_EQ(outcome(*loader.load(tree, request)), expected) << name;
      outcomes.insert(expected);
    }
    EXPECT_EQ(outcomes.size(), request.settings.clusters.size());
  }
}

}  // namespace
}  // namespace topickeeper::spec_test
