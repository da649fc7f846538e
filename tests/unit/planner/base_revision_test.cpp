#include "planner/review/base_revision.h"

#include <gtest/gtest.h>

#include "tests/unit/support/builders.h"

namespace topickeeper::testing {
namespace {

TEST(BaseRevision, RefusalsAreMatchedByResourceRuleAndKey) {
  const Desired desired = declared("{name: a}, {name: b}");
  const PlanOptions options;
  const auto refusal = [](const char* topic, Rule rule, const char* key, const char* message) {
    return Refusal{.resource = topic_key(topic), .rule = rule, .message = message, .key = key};
  };
  const Plan base{.refusals = {refusal("a", Rule::policy, "partitions", "old")}};
  const Plan branch{.refusals = {refusal("a", Rule::policy, "partitions", "new"),
                                 refusal("a", Rule::policy, "name", "old"),
                                 refusal("a", Rule::busy, "partitions", "old"),
                                 refusal("b", Rule::policy, "partitions", "old")}};
  const Plan shown = with_origins({desired, options, branch}, {desired, options, base}, {});
  EXPECT_EQ(shown.origins->refusals,
            (std::vector{Origin::existing, Origin::branch, Origin::branch, Origin::branch}));
}

}  // namespace
}  // namespace topickeeper::testing
