#include <filesystem>
#include <map>

#include <gmock/gmock.h>
#include <unistd.h>

#include "base/os/files.h"
#include "integrations/pull_request/comment.h"
#include "integrations/pull_request/post.h"

namespace topickeeper::pull_request_tests {
namespace {

using review::CommentMarker;
using ::testing::HasSubstr;
using ::testing::StartsWith;

Environment environment_of(std::map<std::string, std::string> variables) {
  return [variables = std::move(variables)](const std::string& name) {
    return variables.contains(name) ? variables.at(name) : "";
  };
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

TEST(CommentMarker, NoRunTakesAnotherOwnersComment) {
  using enum CommentMarker::Match;
  const std::string released = "<!-- topickeeper:prod -->\n### No changes.";
  const CommentMarker nobody{"prod"};
  const CommentMarker pay{"prod", "pay"};
  const CommentMarker all{"prod", "*"};
  EXPECT_EQ(nobody.match(released), own);
  EXPECT_EQ(pay.match(released), unclaimed);
  EXPECT_EQ(all.match(released), unclaimed);
  EXPECT_EQ(pay.match(pay.text() + "### x"), own);
  EXPECT_EQ(nobody.match(all.text() + "### x"), own);
  for (const CommentMarker& other :
       {nobody, all, CommentMarker{"prod", "pay,shop"}, CommentMarker{"dev", "pay"}})
    EXPECT_EQ(other.match(pay.text() + "### x"), none);
  EXPECT_EQ(pay.match(all.text() + "### x"), none);
}

TEST(GitHubCheckout, OnlyAPathInsideItBecomesRelative) {
  const Environment job = environment_of({{"GITHUB_WORKSPACE", "/checkout"}});
  EXPECT_EQ(path_in_github_checkout("/checkout/topics/a.yaml", job), "topics/a.yaml");
  EXPECT_EQ(path_in_github_checkout("/elsewhere/t.yaml", job), "/elsewhere/t.yaml");
  EXPECT_EQ(path_in_github_checkout("/checkout/t.yaml", environment_of({})), "/checkout/t.yaml");
}

}  // namespace
}  // namespace topickeeper::pull_request_tests
