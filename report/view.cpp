#include "report/view.h"

#include "base/text.h"
#include "report/listing/acls.h"
#include "report/listing/configs.h"
#include "report/listing/pauses.h"
#include "report/text/plan.h"

namespace topickeeper {

std::span<const OutputFormat> output_formats() {
  static constexpr auto formats = std::to_array<OutputFormat>({
      {.name = "text", .make_view = make_text_view, .has_listings = true},
      {.name = "json", .make_view = make_json_view, .has_listings = true},
      {.name = "markdown", .make_view = make_markdown_view},
      {.name = "github", .make_view = make_github_view},
  });
  return formats;
}

void View::show_diagnostics(const Diagnostics& diagnostics) { printer_.diagnostics(diagnostics); }

void View::show_validation(const Review& review, const Desired& /*desired*/) {
  show_review(review);
}

void View::show_rollback(std::string_view text) { printer_.message(text); }

void View::show_plan_to_apply(const Plan& plan, Approval approval) {
  if (approval == Approval::ask) printer_.message(plan_text(plan, printer_.message_style()));
}

void View::show_outcomes(const Plan& plan, std::span<const Outcome> outcomes,
                         const std::optional<std::string>& /*success*/) {
  show_review({.plan = &plan, .outcomes = outcomes});
}

void View::list_topics(std::span<const std::string> names, const State& state) {
  printer_.result(topic_list_text(names, state));
}

void View::describe_topics(std::span<const std::string> names, const State& state,
                           const TopicFilters& filters) {
  printer_.result(topic_description_text(names, state, filters));
}

void View::describe_configs(const ConfigListing& listing) {
  printer_.result(config_listing_text(listing));
}

void View::list_acls(std::span<const AclBinding> acls) { printer_.result(acl_listing_text(acls)); }

void View::list_pauses(std::span<const PauseEntry> pauses) { printer_.result(pauses_text(pauses)); }

void View::list_groups(const std::set<std::string>& names) {
  for (const std::string& name : names) printer_.result(printable(name) + "\n");
}

bool View::shows_lag(GroupDetail detail) const { return detail == GroupDetail::offsets; }

void View::describe_groups(std::span<const ConsumerGroup> groups, GroupDetail detail,
                           const LogOffsets& ends) {
  for (const ConsumerGroup& group : groups) {
    if (group.members.empty()) {
      printer_.message(
          fmt::format("\nConsumer group '{}' has no active members.\n", printable(group.name)));
    }
    printer_.result(group_text(group, detail, ends));
  }
}

void View::show_offset_reset(std::span<const ConsumerGroup> groups, ResetMode /*mode*/) {
  if (!groups.empty()) printer_.result(new_offsets_text(groups));
}

void View::list_brokers(std::span<const BrokerSummary> brokers) {
  printer_.result(brokers_text(brokers));
}

void View::show_findings(std::span<const Finding> findings, const std::set<BrokerId>& stopping) {
  printer_.result(findings_text(findings, stopping, printer_.result_style()));
}

void View::show_inventory(const Inventory& inventory) {
  printer_.result(inventory_text(inventory));
}

}  // namespace topickeeper
