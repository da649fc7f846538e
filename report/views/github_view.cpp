#include "report/view.h"

namespace topickeeper {
namespace {

// Workflow commands for GitHub Actions, which annotate the lines of the manifests.
class GitHubView : public View {
 public:
  explicit GitHubView(const ViewOptions& options)
      : View(options.printer), path_in_checkout_(options.path_in_checkout) {}

  void show_review(const Review& review) override {
    printer_.result(review_annotations(review, path_in_checkout_));
  }

  // The runner also obeys workflow commands on standard error, so diagnostics are printed only as
  // part of the review, where they are escaped.
  void show_diagnostics(const Diagnostics& /*diagnostics*/) override {}

 private:
  PathMapper path_in_checkout_;
};

}  // namespace

std::unique_ptr<View> make_github_view(const ViewOptions& options) {
  return std::make_unique<GitHubView>(options);
}

}  // namespace topickeeper
