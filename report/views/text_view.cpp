
#include "report/text/diagnostics.h"
#include "report/text/plan.h"
#include "report/view.h"

namespace topickeeper {
namespace {

class TextView : public View {
 public:
  using View::View;

  void show_review(const Review& review) override {
    if (review.plan) printer_.result(plan_text(*review.plan, printer_.result_style()));
  }

  void show_validation(const Review& review, const Desired& desired) override {
    printer_.diagnostics(review.diagnostics);
    if (!review.plan) return;
    for (const Warning& warning : review.plan->warnings) printer_.warning(warning.message);
    for (const Refusal& refusal : review.plan->refusals)
      printer_.result(refusal_text(refusal, printer_.result_style()));
    if (review.plan->refusals.empty())
      printer_.result(fmt::format("Valid: {}.\n", describe_contents(desired)));
  }

  void show_rollback(std::string_view text) override { printer_.result(text); }

  void show_plan_to_apply(const Plan& plan, Approval /*approval*/) override {
    show_review({.plan = &plan});
  }

  void show_outcomes(const Plan& plan, std::span<const Outcome> outcomes,
                     const std::optional<std::string>& success) override {
    if (success && plan.refusals.empty() && std::ranges::none_of(outcomes, &Outcome::is_error)) {
      if (const auto unconfirmed = unconfirmed_summary(outcomes)) printer_.warning(*unconfirmed);
      printer_.result(*success);
    } else if (!outcomes.empty()) {
      printer_.result(outcomes_text(plan, outcomes, printer_.result_style()));
    }
  }
};

}  // namespace

std::unique_ptr<View> make_text_view(const ViewOptions& options) {
  return std::make_unique<TextView>(options.printer);
}

}  // namespace topickeeper
