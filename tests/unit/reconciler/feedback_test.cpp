#include "reconciler/server/feedback.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "base/lookup.h"
#include "base/os/files.h"
#include "base/text.h"

namespace topickeeper::feedback_test {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using enum CommitStatus::State;

Result<CommitStatusApi> api_for(const std::string& url, const ByName<std::string>& variables) {
  return CommitStatusApi::find(
      url, [&](const std::string& name) { return value_in(variables, name).value_or(""); },
      "topickeeper");
}

std::vector<nlohmann::json> drain(RequestQueue& queue, Instant now) {
  std::vector<nlohmann::json> bodies;
  for (; const auto request = queue.next(now); queue.finish())
    bodies.push_back(nlohmann::json::parse(request->value().body));
  return bodies;
}

TEST(CommitStatuses, TheAddressComesFromTheGitUrlOrTheVariables) {
  const ByName<std::string> tokens = {{"GITHUB_TOKEN", "a"}, {"GITLAB_TOKEN", "b"}};
  const auto url_for = [](const std::string& git_url, const ByName<std::string>& variables) {
    const auto api = api_for(git_url, variables);
    return api ? api->request_for({"c0"})->url : api.error().message;
  };
  EXPECT_EQ(url_for("git@github.com:acme/topics.git", tokens),
            "https://api.github.com/repos/acme/topics/statuses/c0");
  EXPECT_EQ(url_for("https://me:secret@gitlab.com/a/b/c.git?x=1", tokens),
            "https://gitlab.com/api/v4/projects/a%2Fb%2Fc/statuses/c0");
  EXPECT_EQ(url_for("ssh://git@git.example:22/a/b",
                    {{"GITHUB_API_URL", "https://git.example/api/v3/"}, {"GH_TOKEN", "a"}}),
            "https://git.example/api/v3/repos/a/b/statuses/c0");
  EXPECT_THAT(url_for("https://git.example/a/b", tokens), HasSubstr("cannot tell the API"));
  EXPECT_THAT(url_for("https://github.com/a/b", {}), HasSubstr("needs a token"));
}

TEST(CommitStatuses, OnlyARevisionThatTheClusterMatchesIsApplied) {
  const auto of = [](DaemonStatus status) {
    status.revision = "c1";
    return *commit_status_of(status);
  };
  const auto drifting = [](Drift::State state) {
    return DaemonStatus{.drift = {{topic_key("a"), state, "why", {}, "pay"}}};
  };
  EXPECT_EQ(of({.applied_revision = "c1", .drift = drifting(Drift::State::failing).drift}).state,
            applied);
  for (const auto state : {Drift::State::applying, Drift::State::paused,
                           Drift::State::delete_pending, Drift::State::waiting})
    EXPECT_EQ(of(drifting(state)).state, pending);
  EXPECT_EQ(of({.cluster_problem = "down"}).state, pending);
  EXPECT_EQ(of(drifting(Drift::State::failing)), (CommitStatus{"c1", failed, "pay: why"}));
  EXPECT_EQ(of({.refusals = {{topic_key("a"), Rule::boundary, "no"}}}),
            (CommitStatus{"c1", failed, "no [boundary]"}));
  EXPECT_EQ(of({.owners = {{.name = "pay", .problem = "bad"}}}),
            (CommitStatus{"c1", failed, "pay: bad"}));
  EXPECT_EQ(of({.rejected_revision = "c2", .source_problem = "c2: bad"}),
            (CommitStatus{"c2", failed, "bad"}));
}

TEST(CommitStatuses, EachIsSentOnceAndNoneIsLeftPending) {
  CommitStatusQueue queue(*api_for("https://gitlab.com/a/b", {{"GITLAB_TOKEN", "b"}}));
  for (const CommitStatus& status : std::vector<CommitStatus>{{"c1", pending},
                                                              {"c1", pending},
                                                              {"c2", failed},
                                                              {"c2", applied},
                                                              {"c2", applied},
                                                              {"c3", applied}})
    queue.update(status);
  EXPECT_THAT(
      transformed(drain(queue, {}),
                  [](const nlohmann::json& body) { return body["state"].get<std::string>(); }),
      ElementsAre("pending", "canceled", "failed", "success", "success"));
}

TEST(Notifications, AConditionIsToldOnceHoweverItsTextChanges) {
  const DaemonStatus first{.drift = {{topic_key("a"), Drift::State::failing, "try 1"}}};
  DaemonStatus second{.drift = {{topic_key("a"), Drift::State::failing, "try 2"}}};
  EXPECT_EQ(new_events({}, first).size(), 1U);
  EXPECT_THAT(new_events(first, second), IsEmpty());
  second.drift.push_back(
      {topic_key("b"), Drift::State::delete_pending, "declared absent", WallTime()});
  EXPECT_THAT(new_events(first, second).at(0).message,
              HasSubstr("topic b will be deleted at 1970"));
}

TEST(Notifications, UsersTextStaysText) {
  const auto body = nlohmann::json::parse(
      notification_json({.events = {{.message = "<!channel> @here <http://a|b>\nFailed: x"}}}));
  const auto text = body["text"].get<std::string>();
  EXPECT_THAT(text,
              AllOf(HasSubstr("&lt;!channel&gt;"), Not(HasSubstr("<")), Not(HasSubstr("@here"))));
  EXPECT_EQ(std::ranges::count(text, '\n'), 1);
  EXPECT_EQ(body["mrkdwn"], false);
}

TEST(Notifications, AreGroupedAndRateLimitedAndNoEventIsLost) {
  const std::string file = ::testing::TempDir() + "url-" + random_id();
  ASSERT_TRUE(write_file(file, "http://127.0.0.1:1/hook\n"));
  NotificationQueue queue(file);
  int messages = 0;
  int64_t events = 0;
  for (int second = 0; second < 400; ++second) {
    const Instant now = Instant() + 1h + std::chrono::seconds(second);
    if (second < 300) queue.add(std::vector<Event>(10), {}, now);
    for (const nlohmann::json& body : drain(queue, now)) {
      ++messages;
      events += count_of(body["events"]) + body["omitted"].get<int64_t>();
    }
  }
  EXPECT_EQ(messages, 15);
  EXPECT_EQ(events, 3000);
  std::remove(file.c_str());
}

}  // namespace
}  // namespace topickeeper::feedback_test
