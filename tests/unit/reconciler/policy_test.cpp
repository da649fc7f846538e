#include <gmock/gmock.h>

#include "tests/unit/support/owners.h"
#include "tests/unit/support/planning.h"

namespace topickeeper::testing {
namespace {

class PolicyKeys : public PlanningTest {
 protected:
  std::string refusal(const std::string& policy, const std::string& topic) {
    options.settings.policies = settings_from("policy: " + policy).common.policies;
    options.settings.defaults = {1, 1};
    const Plan planned = plan("topics: [" + topic + "]");
    return planned.refusals.empty() ? "" : planned.refusals.front().message;
  }
};

TEST_F(PolicyKeys, EachJudgesWhatIsNewOrChanged) {
  overrides()["segment.ms"] = an_hour;
  const std::string labels = "{requiredLabels: [contact]}";
  const std::string one_of = "{config: {cleanup.policy: {oneOf: [compact, 'compact,delete']}}}";
  const std::string required = "{config: {segment.ms: {required: true}}}";
  const std::string short_retention = "{config: {retention.ms: {max: 1d}}}";
  const std::vector<std::array<std::string, 3>> cases = {
      {labels, "{name: n}", "it must have the label 'contact'"},
      {labels, "{name: n, labels: {contact: ' '}}", "it must have the label 'contact'"},
      {labels, "{name: n, labels: {contact: a}}", ""},
      {labels, "{name: t, partitions: 2}", ""},
      {one_of, "{name: n, config: {cleanup.policy: [delete, compact]}}", ""},
      {one_of, "{name: n, config: {cleanup.policy: delete}}",
       "cleanup.policy delete is not one of compact or compact,delete"},
      {required, "{name: n}", "it must set segment.ms"},
      {required, "{name: t}", "it must set segment.ms"},
      {required, "{name: t, config: {segment.ms: 2h}}", ""},
      {short_retention, "{name: n}",
       "retention.ms 7d is above the max of 1d, and is the default that it would inherit"},
      {short_retention, "{name: n, config: {retention.ms: 1h}}", ""},
      {short_retention, "{name: t, partitions: 2}", ""},
  };
  for (const auto& [policy, topic, why] : cases) {
    const std::string refused = refusal(policy, topic);
    EXPECT_EQ(refused.substr(refused.empty() ? 0 : refused.find(": ") + 2), why) << policy << topic;
  }
}

TEST_F(PolicyKeys, ADefaultThatIsNotKnownRefusesNoNewTopic) {
  cluster.static_configs.clear();
  EXPECT_EQ(refusal("{config: {retention.ms: {max: 1d}}}", "{name: n}"), "");
}

}  // namespace
}  // namespace topickeeper::testing
