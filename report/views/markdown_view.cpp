#include "report/view.h"

namespace topickeeper {
namespace {

class MarkdownView : public View {
 public:
  using View::View;

  void show_review(const Review& review) override { printer_.result(review_markdown(review)); }
};

}  // namespace

std::unique_ptr<View> make_markdown_view(const ViewOptions& options) {
  return std::make_unique<MarkdownView>(options.printer);
}

}  // namespace topickeeper
