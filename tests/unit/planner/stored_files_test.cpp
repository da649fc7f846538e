#include <fstream>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "cluster/snapshot/snapshot.h"
#include "planner/review/saved_plan.h"

namespace topickeeper {
namespace {

// The stored files were written against a real cluster and never change. Decoding and encoding one
// may add fields, but must keep every existing one.
template <typename Decode>
void expect_to_open_whole(const std::string& name, Decode decode) {
  const auto frozen =
      nlohmann::json::parse(std::ifstream(TOPICKEEPER_SOURCE_DIR "/tests/e2e/stored/" + name));
  const auto opened = decode(frozen.dump());
  ASSERT_TRUE(opened) << opened.error().message;
  for (const auto& change : nlohmann::json::diff(frozen, nlohmann::json::parse(encode(*opened))))
    EXPECT_EQ(change.at("op"), "add") << change;
}

TEST(StoredFiles, ASnapshotOfVersion1OpensWhole) {
  expect_to_open_whole("snapshot-1-full.json", decode_snapshot);
}

TEST(StoredFiles, APlanOfVersion1OpensWhole) {
  expect_to_open_whole("plan-1-full.json", decode_saved_plan);
}

TEST(StoredFiles, AFieldThatIsMissingGetsItsDefault) {
  const auto snapshot = decode_snapshot(
      R"({"version": 1, "kind": "snapshot", "taken": 5, "state": {"cluster_id": "c",
          "brokers": [[1, {}]], "topics": {"t": {"assignment": [[1]], "config": {}}}}})");
  ASSERT_TRUE(snapshot) << snapshot.error().message;
  EXPECT_EQ(snapshot->state.topics.at("t"), TopicState{.assignment = {{1}}});
  EXPECT_EQ(snapshot->state.defaults.value_on(1, "log.retention.ms"), std::nullopt);
}

TEST(StoredFiles, APlanOfVersion1KeepsItsConsentAndItsVerbs) {
  const auto frozen = nlohmann::json::parse(
      std::ifstream(TOPICKEEPER_SOURCE_DIR "/tests/e2e/stored/plan-1-full.json"));
  const Plan plan = decode_saved_plan(frozen.dump()).value().plan;
  EXPECT_EQ(plan.changes.at(0).kind, ChangeKind::create);
  EXPECT_EQ(plan.changes.at(2).kind, ChangeKind::remove);
  EXPECT_EQ(std::get<AlterConfig>(plan.changes.at(4).actions.at(0)).accepted_losses,
            (std::vector<DataLoss>{{"retention.ms", "604800000", "86400000"}}));
}

}  // namespace
}  // namespace topickeeper
