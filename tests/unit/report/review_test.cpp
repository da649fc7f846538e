#include "report/review/review.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "report/review/escape.h"

namespace topickeeper::review_tests {
namespace {

using review::code_span;
using review::escape_line;
using review::escape_sentence;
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

Plan varied_plan() {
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

TEST(ReviewMarkdown, GivesTheHeadlineThenTheDangersThenFoldsTheRest) {
  Plan plan = varied_plan();
  plan.snapshot_age = std::chrono::hours(3);
  const std::string text = review_markdown({.cluster = "prod", .plan = &plan});
  EXPECT_THAT(text, StartsWith("### Plan: 1 to add, 1 to change, 1 to destroy. 1 refused.\n"));
  expect_in_order(text, {"`prod`", "snapshot taken 3h", "Moves: 1 partition", "#### Refused",
                         "`t.yaml:3:2`", "#### Destroys data", "`old` will be **deleted**",
                         "records older than 1d will be deleted; 7d today", "#### Moves data",
                         "<details>", "\n+ ", "fresh will be created", "</details>"});
}

TEST(ReviewMarkdown, SetsExistingDriftApartButDoesNotFoldItsDangers) {
  Plan plan = varied_plan();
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

TEST(ReviewMarkdown, TheHeadlineCoversErrorsValidationAndApplies) {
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
  Plan plan = varied_plan();
  for (int i = 0; i < 2000; ++i) plan.changes.push_back(creation({fmt::format("t{}", i), 1, 1}));
  const std::string text = review_markdown({.plan = &plan});
  EXPECT_LE(text.size(), github_comment_limit);
  expect_in_order(text, {"2001 to add", "small cannot shrink", "**deleted**", "```diff",
                         "```\n\n</details>", "items left out to fit"});
}

TEST(ReviewMarkdown, KeepsWithinAnyLimit) {
  const Plan plan = varied_plan();
  const std::string whole = review_markdown({.plan = &plan});
  for (size_t limit = 0; limit < whole.size(); ++limit) {
    ASSERT_LE(review_markdown({.plan = &plan}, limit).size(), limit);
  }
  EXPECT_EQ(review_markdown({.plan = &plan}, whole.size()), whole);
}

TEST(ReviewEscaping, MentionsLinksAndMarkupGoInCodeSpans) {
  EXPECT_EQ(escape_sentence("ask @team, see #1 or GH-2 (now)."),
            "ask `@team`, see `#1` or `GH-2` (now).");
  EXPECT_EQ(escape_sentence("<b> www.example.com deadbeef *a*"),
            "`<b>` `www.example.com` `deadbeef` `*a*`");
  EXPECT_EQ(code_span("`a``b"), "`` `a`\\x60b ``");
}

TEST(ReviewEscaping, LinesAreVisibleValidUtf8WithNoCommands) {
  EXPECT_EQ(escape_line("é\xff\xc0\x80\xed\xa0\x80\xe2"), "é\\xff\\xc0\\x80\\xed\\xa0\\x80\\xe2");
  EXPECT_EQ(escape_line("a\u2028b"), "a\\u2028b");
  EXPECT_EQ(escape_line(" ::error::a ##[b]"), " :\\x3aerror::a ##\\x5bb]");
  EXPECT_EQ(escape_line("ééé", 3), "éé...");
}

TEST(ReviewEscaping, NoValueStartsALine) {
  const std::string value = "a\n/merge\r::stop-commands::x\n``` ##[error]\xff";
  const Plan plan{.changes = {creation({value, 1, 1, {}, {{value, value}}})},
                  .refusals = {{{}, Rule::policy, value, value, line_three_of("::a", "##[b]")}},
                  .warnings = {{{}, value}}};
  const Review review{.cluster = value, .plan = &plan};
  for (const std::string& text : {review_markdown(review), review_annotations(review)}) {
    for (const char* harmful : {"\n/", "\r", "\n::stop", "\n::a", "\n``` ", "##[", "\xff"}) {
      EXPECT_THAT(text, Not(HasSubstr(harmful)));
    }
  }
}

TEST(ReviewAnnotations, PointAtTheLineFromTheWorkspaceAndAreFollowedByText) {
  const Diagnostics diagnostics{
      {Severity::error, line_three_of("/checkout/topics/a,b.yaml"), "100% wrong", "fix it"},
      {Severity::note, line_three_of("/elsewhere/t.yaml"), "skipped"}};
  const std::string text =
      review_annotations({.diagnostics = diagnostics}, [](std::string_view path) {
        return std::string(path.starts_with("/checkout/") ? path.substr(10) : path);
      });
  EXPECT_THAT(text, StartsWith("::error file=topics/a%2Cb.yaml,line=3,col=2,title=topickeeper::"
                               "100%25 wrong%0Afix it\n::notice file=/elsewhere/t.yaml,"));
  EXPECT_THAT(text, HasSubstr("error: 100% wrong\n"));
}

TEST(ReviewAnnotations, ARefusalThatTheBranchDidNotCauseOnlyWarns) {
  Plan plan = varied_plan();
  EXPECT_THAT(review_annotations({.plan = &plan}), StartsWith("::error file=t.yaml,line=3"));
  plan.origins = {std::vector(3, Origin::branch), {Origin::existing}, {Origin::branch}};
  const std::string text = review_annotations({.plan = &plan});
  EXPECT_THAT(text, StartsWith("::warning file=t.yaml,line=3"));
  EXPECT_THAT(text, EndsWith("\n"));
}

}  // namespace
}  // namespace topickeeper::review_tests
