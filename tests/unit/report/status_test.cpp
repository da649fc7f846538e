#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "report/json/plan.h"
#include "report/status/json.h"
#include "report/status/page.h"

namespace topickeeper {
namespace {

using testing::HasSubstr;
using testing::Not;

nlohmann::json parsed_status(const DaemonStatus& status,
                             const std::vector<RecentChange>& changes = {}) {
  return nlohmann::json::parse(status_json(status, changes));
}

AppliedChange corrected_retention() {
  return {.at = WallTime(std::chrono::seconds(86400)),
          .action = AlterConfig{.resource = topic_key("orders"),
                                .changes = {{"retention.ms", "1", "2"}, {"segment.ms", "3", {}}}},
          .outcome = {.kind = Outcome::Kind::done},
          .revision = "abc",
          .cause = ChangeCause::drift};
}

TEST(StatusJson, StartsWithNullsAndEmptyLists) {
  const auto status = parsed_status({});
  EXPECT_EQ(status.at("version"), 1);
  EXPECT_EQ(status.at("sync"), "starting");
  EXPECT_TRUE(status.at("cluster").at("error").is_null());
  EXPECT_TRUE(status.at("revision").at("error").is_null());
  for (const char* list : {"drift", "refusals", "warnings", "changes", "brokers"}) {
    EXPECT_EQ(status.at(list), nlohmann::json::array()) << list;
  }
}

TEST(StatusJson, ListsDriftAndChanges) {
  const Drift drift{topic_key("old"), Drift::State::delete_pending, "undeclared", WallTime()};
  const auto status = parsed_status({.drift = {drift}}, {to_recent_change(corrected_retention())});
  EXPECT_EQ(status.at("drift"), R"([{"topic": "old", "state": "delete-pending",
    "detail": "undeclared", "until": "1970-01-01T00:00:00Z"}])"_json);
  EXPECT_EQ(status.at("changes"), R"json([{"at": "1970-01-02T00:00:00Z", "type": "alter-config",
    "topic": "orders", "summary": "change retention.ms, segment.ms on topic orders",
    "values": "retention.ms: 1 -> 2, segment.ms: 3 -> (unset)", "result": "done", "detail": null,
    "cause": "drift", "revision": "abc"}])json"_json);
}

TEST(StatusJson, HasRefusalsAsAPlanDoes) {
  const Refusal refusal{topic_key("orders"), Rule::data_loss, "not \xff UTF-8", "allow it"};
  EXPECT_EQ(parsed_status({.revision_title = "\xff", .refusals = {refusal}}).at("refusals"),
            nlohmann::json::parse(plan_json({.refusals = {refusal}})).at("refusals"));
}

TEST(RecentChanges, StaySmallAndNeverCallAnUnfinishedMoveDone) {
  const Reassign reassign{.topic = "big", .moves = std::vector<Move>(5000, {0, {1}, {2}})};
  const auto change =
      to_recent_change({.action = reassign, .outcome = {Outcome::Kind::in_progress}});
  EXPECT_LT(change.values.size(), 500);
  EXPECT_EQ(to_string(change.result), "started");
  EXPECT_EQ(truncated("aé", 2), "a…");
}

TEST(StatusPage, KeepsAllForeignTextAsText) {
  const std::string text = "<i a=\"'&{}";
  const ResourceKey key = topic_key(text);
  const Location where{std::make_shared<SourceFile>(SourceFile{text, ""}), 1, 1};
  const std::vector<RecentChange> changes = {{{}, text, key, text, text, {}, text, text, text}};
  const DaemonStatus status{.cluster_id = text,
                            .owner = text,
                            .revision = text,
                            .revision_title = text,
                            .source_problem = text,
                            .cluster_problem = text,
                            .election_problem = text,
                            .drift = {{key, Drift::State::paused, text}},
                            .refusals = {{key, Rule::policy, text, text, where}},
                            .warnings = {{key, text}},
                            .brokers = {{.rack = text}}};
  const std::string page = status_page(status, changes);
  EXPECT_THAT(page, Not(HasSubstr("<i ")));
  EXPECT_THAT(page, HasSubstr("&#60;i a=&#34;&#39;&#38;{}"));
}

TEST(StatusPage, CutsLongListsButShowsConflictsFirst) {
  DaemonStatus status{.drift = std::vector<Drift>(9999, {topic_key("queued")})};
  status.drift.push_back({topic_key("contested"), Drift::State::conflict});
  const std::string page = status_page(status, {});
  EXPECT_LT(page.size(), 20000);
  EXPECT_THAT(page, HasSubstr("contested"));
  EXPECT_THAT(page, HasSubstr("and 9950 more"));
}

TEST(StatusPage, ShowsMovesAndLoads) {
  const std::string page = status_page({.moves = {.partitions = 8, .partitions_done = 2},
                                        .brokers = {{1, "a", false, {10, 4}, {7, 4}}}},
                                       {});
  EXPECT_THAT(page, HasSubstr("2 of 8 partitions moved"));
  EXPECT_THAT(page, HasSubstr("10 → 7"));
  EXPECT_THAT(page, HasSubstr(">down<"));
}

}  // namespace
}  // namespace topickeeper
