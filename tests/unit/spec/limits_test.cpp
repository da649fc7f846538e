#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

using testing::HasSubstr;

const std::string long_text(200'000, 'x');

std::string repeated(int count, const std::string& before, const std::string& after) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format("{}{}{}", before, i, after);
  return text;
}

TEST(Limits, CountWhatTopicsInheritFromDefaults) {
  const std::string defaults = "defaults: {labels: {a: " + long_text + "}}\ntopics:\n";
  EXPECT_FALSE(has_errors(load_text(defaults + repeated(10, "- name: t", "\n")).diagnostics));
  expect_mistakes({{defaults + repeated(20'000, "- name: t", "\n"),
                    "3:3 the manifests inherit more than the limit of 4000000 values"}});
}

TEST(Limits, CountWhatTopicsInheritAcrossFiles) {
  Diagnostics diagnostics;
  const SettingsFile settings = parse_settings(
      {"topickeeper.yaml", "profiles: {big: {labels: {a: " + long_text + "}}}"}, {}, diagnostics);
  std::vector<SourceFile> files;
  for (const std::string name : {"a", "b"})
    files.push_back(
        {name + ".yaml", "topics:\n" + repeated(700, "- {profile: big, name: " + name, "}\n")});
  EXPECT_THAT(listed(load_manifests(files, {.settings = settings}).diagnostics),
              HasSubstr("inherit more than the limit"));
}

TEST(Limits, CountTheReplicasOfAllTopics) {
  expect_mistakes({
      {"topics: [{name: a, partitions: 100000, replicationFactor: 32767}]",
       "1:17 with 'a', the topics pass the limit of 10000000 replicas in all"},
      {"topics:\n" + repeated(101, "- {partitions: 100000, name: t", "}\n"), "101:30 with 't99'"},
  });
  EXPECT_FALSE(has_errors(
      load_text("topics: [{name: a, partitions: 100000, replicationFactor: 100}]").diagnostics));
}

}  // namespace
}  // namespace topickeeper::spec_test
