#include <gmock/gmock.h>

#include "cluster/resources/scram_user.h"
#include "report/json/plan.h"
#include "tests/unit/support/planning.h"

namespace topickeeper::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class ScramUsers : public PlanningTest {
 protected:
  ScramUsers() {
    cluster.intercept = [this](const Write& write, const auto& make) {
      if (const auto* alter = std::get_if<AlterConfig>(&write); alter && alter->password)
        written.push_back(*alter->password);
      return make();
    };
  }

  static std::string user(const std::string& more = "") {
    return "scramUsers: [{name: a, mechanism: SCRAM-SHA-512, passwordSecret: file" + more + "}]";
  }

  std::vector<Outcome> apply_with(const std::string& password, const Plan& planned) {
    return cluster.run(planned, {.read_secret = [&](const std::string&) -> Result<std::string> {
                         return password;
                       }});
  }

  const ResourceKey key = key_of(ScramUser{"a", "SCRAM-SHA-512"});
  std::vector<std::string> written;
};

TEST_F(ScramUsers, APasswordIsWrittenOnCreationAndWhenItsVersionChanges) {
  apply_with("first", plan(user()));
  apply_with("unused", plan(user()));
  apply_with("second", save(user(", passwordVersion: 2")).plan);
  EXPECT_EQ(planned(user(", passwordVersion: 2")), "");
  cluster.entity_configs.clear();
  apply_with("third", plan(user(", passwordVersion: 2")));
  EXPECT_THAT(written, ElementsAre("first", "second", "third"));
  for (const auto& [name, data] : cluster.state.store_entries)
    EXPECT_THAT(data, Not(HasSubstr("third")));
}

TEST_F(ScramUsers, OneThatExistsKeepsItsPasswordUntilTheVersionChanges) {
  cluster.entity_configs[key] = scram_credential_set;
  EXPECT_THAT(warnings(user()), HasSubstr("keeps its password"));
  apply_with("unused", plan(user()));
  EXPECT_EQ(warnings(user()), "");
  apply_with("new", plan(user(", passwordVersion: 2")));
  EXPECT_THAT(written, ElementsAre("new"));
}

TEST_F(ScramUsers, ARotationIsNotLostWithTheStoredVersion) {
  cluster.entity_configs[key] = scram_credential_set;
  apply_with("new", plan(user(", passwordVersion: 2")));
  EXPECT_THAT(written, ElementsAre("new"));
}

TEST_F(ScramUsers, ARotationThatFailsIsPlannedAgain) {
  apply_with("first", plan(user()));
  const std::string rotated = user(", passwordVersion: 2");
  EXPECT_THAT(cluster.run(plan(rotated)).at(0).detail, HasSubstr("--secrets-dir"));
  cluster.intercept = [](const Write&, const auto&) {
    return WriteOutcome{WriteOutcome::Kind::retry, "lost"};
  };
  EXPECT_TRUE(apply_with("second", plan(rotated)).at(0).is_error());
  EXPECT_THAT(plan_json(plan(rotated)), HasSubstr("write-password"));
}

TEST_F(ScramUsers, OurOwnLoginIsNotRemovedWithoutConsent) {
  apply_with("first", plan(user()));
  cluster.state.principal = "User:a";
  EXPECT_EQ(plan(user(", state: absent")).refusals.at(0).rule, Rule::lockout);
  apply(user(", state: absent, allow: [lockout]"));
  EXPECT_THAT(cluster.entity_configs[key], IsEmpty());
  EXPECT_THAT(cluster.state.store_entries, IsEmpty());
}

}  // namespace
}  // namespace topickeeper::testing
