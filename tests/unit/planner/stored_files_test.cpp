#include <fstream>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "cluster/snapshot.h"
#include "planner/saved_plan.h"

namespace topickeeper {
namespace {

// The frozen files were written against a real cluster, and never change. Fields may be added.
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

}  // namespace
}  // namespace topickeeper
