#include "report/review/review.h"

#include <filesystem>
#include <map>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/os/files.h"
#include "base/text.h"
#include "report/review/escape.h"

namespace topickeeper::review_tests {
namespace {

using review::code;
using review::inert_line;
using review::prose;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

Location line_three_of(const std::string& path, const std::string& line = "name: a") {
  return {std::make_shared<SourceFile>(SourceFile{path, "\n\n" + line + "\n"}), 3, 2};
}

ResourceChange creation(const CreateTopic& create) {
  return {topic_key(create.topic), ChangeKind::create, {create}};
}

Plan eventful_plan() {
  return {.changes = {creation({"fresh", 2, 1}),
                      {topic_key("moved"),
                       ChangeKind::update,
                       {Reassign{"moved", {}, {{0, {1}, {2}}}}}},
                      {topic_key("old"), ChangeKind::remove, {DeleteTopic{"old", {}, 3}}}},
          .refusals = {{topic_key("small"), Rule::partition_shrink, "small cannot shrink", "keep 4",
                        line_three_of("t.yaml")}},
          .warnings = {{topic_key("cut"), "records older than 1d will be deleted; 7d today",
                        Rule::data_loss}}};
}

void expect_in_order(const std::string& text, std::initializer_list<std::string_view> pieces) {
  size_t at = 0;
  for (const std::string_view piece : pieces) {
    at = text.find(piece, at);
    ASSERT_NE(at, std::string::npos) << "no " << piece << " in its place in\n" << text;
  }
}

Environment environment_of(std::map<std::string, std::string> variables) {
  return [variables = std::move(variables)](const std::string& name) {
    return variables.contains(name) ? variables.at(name) : "";
  };
}

TEST(ReviewMarkdown, GivesTheVerdictThenTheDangersThenFoldsTheRest) {
  Plan plan = eventful_plan();
  plan.snapshot_age = std::chrono::hours(3);
  const std::string text = review_markdown({.cluster = "prod", .plan = &plan});
  EXPECT_THAT(text, StartsWith("### Plan: 1 to add, 1 to change, 1 to destroy. 1 refused.\n"));
  expect_in_order(text, {"`prod`", "snapshot taken 3h", "Moves: 1 partition", "#### Refused",
                         "`t.yaml:3:2`", "#### Destroys data", "`old` will be **deleted**",
                         "records older than 1d will be deleted; 7d today", "#### Moves data",
                         "<details>", "\n+ ", "fresh will be created", "</details>"});
}

TEST(ReviewMarkdown, SetsExistingDriftApartButDoesNotFoldItsDangers) {
  Plan plan = eventful_plan();
  plan.origins = {{Origin::branch, Origin::existing, Origin::existing},
                  {Origin::existing},
                  {Origin::existing},
                  {"dropped"}};
  const std::string text = review_markdown({.plan = &plan});
  EXPECT_THAT(text, StartsWith("### Plan: 1 to add, 0 to change, 0 to destroy.\n"));
  expect_in_order(text, {"`dropped`", "#### Existing drift that destroys data", "`old`",
                         "Changes from this branch (1)", "Refused without this branch too (1)",
                         "Existing drift (2)"});
}

TEST(ReviewMarkdown, TheVerdictCoversErrorsValidationAndApplies) {
  const Diagnostics broken{{Severity::error, line_three_of("t.yaml"), "unknown key"}};
  EXPECT_THAT(review_markdown({.diagnostics = broken}), StartsWith("### No plan: 1 error."));
  EXPECT_THAT(review_markdown({.validation_only = true}),
              StartsWith("### The manifests are valid"));
  const Plan plan{.changes = {creation({"fresh", 2, 1})}};
  const std::vector<Outcome> outcomes{{Outcome::Kind::failed, "no leader"}};
  expect_in_order(review_markdown({.plan = &plan, .outcomes = outcomes}),
                  {"### Apply incomplete", "**Failed:**", "no leader"});
}

TEST(ReviewMarkdown, DropsTheLeastImportantDetailToFitAndSaysSo) {
  Plan plan = eventful_plan();
  for (int i = 0; i < 2000; ++i) plan.changes.push_back(creation({fmt::format("t{}", i), 1, 1}));
  const std::string text = review_markdown({.plan = &plan});
  EXPECT_LE(text.size(), github_comment_limit);
  expect_in_order(text, {"2001 to add", "small cannot shrink", "**deleted**", "```diff",
                         "```\n\n</details>", "items left out to fit"});
}

TEST(ReviewMarkdown, KeepsWithinAnyLimit) {
  const Plan plan = eventful_plan();
  const std::string whole = review_markdown({.plan = &plan});
  for (size_t limit = 0; limit < whole.size(); ++limit) {
    ASSERT_LE(review_markdown({.plan = &plan}, limit).size(), limit);
  }
  EXPECT_EQ(review_markdown({.plan = &plan}, whole.size()), whole);
}

TEST(ReviewEscaping, WhatAForgeWouldActOnGoesInCodeSpans) {
  EXPECT_EQ(prose("ask @team, see #1 or GH-2 (now)."), "ask `@team`, see `#1` or `GH-2` (now).");
  EXPECT_EQ(prose("<b> www.example.com deadbeef *a*"), "`<b>` `www.example.com` `deadbeef` `*a*`");
  EXPECT_EQ(code("`a``b"), "`` `a`\\x60b ``");
}

TEST(ReviewEscaping, LinesAreVisibleValidUtf8WithNoCommands) {
  EXPECT_EQ(inert_line("é\xff\xc0\x80\xed\xa0\x80\xe2"), "é\\xff\\xc0\\x80\\xed\\xa0\\x80\\xe2");
  EXPECT_EQ(inert_line("a\u2028b"), "a\\u2028b");
  EXPECT_EQ(inert_line(" ::error::a ##[b]"), " :\\x3aerror::a ##\\x5bb]");
  EXPECT_EQ(inert_line("ééé", 3), "éé...");
}

TEST(ReviewEscaping, NoValueStartsALine) {
  const std::string value = "a\n/merge\r::stop-commands::x\n``` ##[error]\xff";
  const Plan plan{.changes = {creation({value, 1, 1, {}, {{value, value}}})},
                  .refusals = {{{}, Rule::policy, value, value, line_three_of("::a", "##[b]")}},
                  .warnings = {{{}, value}}};
  const Review review{.cluster = value, .plan = &plan};
  for (const std::string& text : {review_markdown(review), review_annotations(review, "")}) {
    for (const char* harmful : {"\n/", "\r", "\n::stop", "\n::a", "\n``` ", "##[", "\xff"}) {
      EXPECT_THAT(text, Not(HasSubstr(harmful)));
    }
  }
}

TEST(ReviewAnnotations, PointAtTheLineFromTheWorkspaceAndAreFollowedByText) {
  const Diagnostics diagnostics{
      {Severity::error, line_three_of("/checkout/topics/a,b.yaml"), "100% wrong", "fix it"},
      {Severity::note, line_three_of("/elsewhere/t.yaml"), "skipped"}};
  const std::string text = review_annotations({.diagnostics = diagnostics}, "/checkout");
  EXPECT_THAT(text, StartsWith("::error file=topics/a%2Cb.yaml,line=3,col=2,title=topickeeper::"
                               "100%25 wrong%0Afix it\n::notice file=/elsewhere/t.yaml,"));
  EXPECT_THAT(text, HasSubstr("error: 100% wrong\n"));
}

TEST(ReviewAnnotations, ARefusalThatTheBranchDidNotCauseOnlyWarns) {
  Plan plan = eventful_plan();
  EXPECT_THAT(review_annotations({.plan = &plan}, ""), StartsWith("::error file=t.yaml,line=3"));
  plan.origins = {std::vector(3, Origin::branch), {Origin::existing}, {Origin::branch}};
  const std::string text = review_annotations({.plan = &plan}, "");
  EXPECT_THAT(text, StartsWith("::warning file=t.yaml,line=3"));
  EXPECT_THAT(text, EndsWith("\n"));
}

TEST(PostReview, IsAnErrorOutsideCi) {
  const auto posted = post_review({}, environment_of({{"GITHUB_TOKEN", "secret"}}));
  ASSERT_FALSE(posted);
  EXPECT_THAT(posted.error().hint, HasSubstr("GITHUB_API_URL"));
}

TEST(PostReview, AddsToTheJobSummaryWhenThereIsNoPullRequest) {
  const std::string path = fmt::format("{}summary-{}", ::testing::TempDir(), getpid());
  ASSERT_TRUE(write_file(path, "earlier\n"));
  const Plan plan;
  const auto posted = post_review({.plan = &plan}, environment_of({{"GITHUB_STEP_SUMMARY", path}}));
  EXPECT_THAT(posted.value_or(""), HasSubstr("job summary"));
  EXPECT_THAT(read_file(path, 1000).value_or(""), StartsWith("earlier\n### No changes."));
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace topickeeper::review_tests
