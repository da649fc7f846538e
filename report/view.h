#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"
#include "planner/commands/configs.h"
#include "report/listing/groups.h"
#include "report/listing/health.h"
#include "report/listing/topics.h"
#include "report/printer.h"
#include "report/review/review.h"
#include "spec/desired.h"

namespace topickeeper {

enum class Approval { given, ask };

// Prints the results of commands in one output format.
//
// A format has to implement only `show_review`. The defaults of the other methods keep standard
// output to that one document, and print listings as Kafka's tools do.
class View {
 public:
  explicit View(Printer& printer) : printer_(printer) {}
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  virtual ~View() = default;

  // A plan, a plan with its outcomes, or the errors that prevented a plan.
  virtual void show_review(const Review& review) = 0;

  // Problems in manifests or flags, as soon as they are found. Errors also go to `show_review`.
  virtual void show_diagnostics(const Diagnostics& diagnostics);

  virtual void show_validation(const Review& review, const Desired& desired);

  // Instructions for undoing the change that is about to be made.
  virtual void show_rollback(std::string_view text);
  virtual void show_plan_to_apply(const Plan& plan, Approval approval);
  // `success` is the command's own confirmation, for the case that everything was applied.
  virtual void show_outcomes(const Plan& plan, std::span<const Outcome> outcomes,
                             const std::optional<std::string>& success);

  virtual void list_topics(std::span<const std::string> names, const State& state);
  virtual void describe_topics(std::span<const std::string> names, const State& state,
                               const TopicFilters& filters);
  virtual void describe_configs(const ConfigListing& listing);
  virtual void list_acls(std::span<const AclBinding> acls);
  virtual void list_pauses(std::span<const PauseEntry> pauses);

  virtual void list_groups(const std::set<std::string>& names);
  // Whether `describe_groups` uses the log end offsets, which take extra requests to read.
  virtual bool shows_lag(GroupDetail detail) const;
  virtual void describe_groups(std::span<const ConsumerGroup> groups, GroupDetail detail,
                               const LogOffsets& ends);
  // Each group holds its new offsets.
  virtual void show_offset_reset(std::span<const ConsumerGroup> groups, ResetMode mode);

  virtual void list_brokers(std::span<const BrokerSummary> brokers);
  virtual void show_findings(std::span<const Finding> findings, const std::set<BrokerId>& stopping);
  virtual void show_inventory(const Inventory& inventory);

 protected:
  Printer& printer_;
};

struct ViewOptions {
  Printer& printer;
  PathMapper path_in_checkout{};
};

std::unique_ptr<View> make_text_view(const ViewOptions& options);
std::unique_ptr<View> make_json_view(const ViewOptions& options);
std::unique_ptr<View> make_markdown_view(const ViewOptions& options);
std::unique_ptr<View> make_github_view(const ViewOptions& options);

struct OutputFormat {
  std::string_view name;
  std::unique_ptr<View> (*make_view)(const ViewOptions&);
  bool has_listings = false;  // whether commands such as `topics` and `brokers` offer it
};

// The values of --output. The first is the default.
std::span<const OutputFormat> output_formats();

}  // namespace topickeeper
