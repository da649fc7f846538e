#include "report/json/document.h"
#include "report/json/plan.h"
#include "report/listing/acls.h"
#include "report/listing/configs.h"
#include "report/listing/pauses.h"
#include "report/view.h"

namespace topickeeper {
namespace {

class JsonView : public View {
 public:
  using View::View;

  void show_review(const Review& review) override {
    printer_.result(review.plan ? plan_json(*review.plan, review.outcomes)
                                : diagnostics_json(review.diagnostics));
  }

  void show_validation(const Review& review, const Desired& desired) override {
    printer_.result(
        validation_json(desired, review.diagnostics, review.plan ? *review.plan : Plan()));
  }

  void list_topics(std::span<const std::string> names, const State& state) override {
    printer_.result(topic_list_json(names, state));
  }

  void describe_topics(std::span<const std::string> names, const State& state,
                       const TopicFilters& filters) override {
    printer_.result(topic_description_json(names, state, filters));
  }

  void describe_configs(const ConfigListing& listing) override {
    printer_.result(config_listing_json(listing));
  }

  void list_acls(std::span<const AclBinding> acls) override {
    printer_.result(acl_listing_json(acls));
  }

  void list_pauses(std::span<const PauseEntry> pauses) override {
    printer_.result(pauses_json(pauses));
  }

  void list_groups(const std::set<std::string>& names) override {
    printer_.result(json_document({{"groups", names}}));
  }

  bool shows_lag(GroupDetail /*detail*/) const override { return true; }

  void describe_groups(std::span<const ConsumerGroup> groups, GroupDetail /*detail*/,
                       const LogOffsets& ends) override {
    printer_.result(groups_json(groups, ends));
  }

  void show_offset_reset(std::span<const ConsumerGroup> groups, ResetMode mode) override {
    printer_.result(new_offsets_json(groups, mode));
  }

  void list_brokers(std::span<const BrokerSummary> brokers) override {
    printer_.result(brokers_json(brokers));
  }

  void show_findings(std::span<const Finding> findings,
                     const std::set<BrokerId>& /*stopping*/) override {
    printer_.result(findings_json(findings));
  }

  void show_inventory(const Inventory& inventory) override {
    printer_.result(inventory_json(inventory));
  }
};

}  // namespace

std::unique_ptr<View> make_json_view(const ViewOptions& options) {
  return std::make_unique<JsonView>(options.printer);
}

}  // namespace topickeeper
