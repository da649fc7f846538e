#include <filesystem>

#include "base/encoding.h"
#include "base/text.h"
#include "report/review/escape.h"
#include "report/review/review.h"
#include "report/text/diagnostics.h"
#include "report/text/plan.h"

namespace topickeeper::review {
namespace {

std::string command_escaped(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : inert_line(text)) {
    const bool plain = special.find(c) == std::string_view::npos;
    escaped += plain ? std::string(1, c) : url_encoded({&c, 1});
  }
  return escaped;
}

std::string path_in(const std::string& workspace, std::string_view path) {
  namespace fs = std::filesystem;
  if (workspace.empty()) return std::string(path);
  std::error_code ignored;
  const fs::path root = fs::weakly_canonical(fs::absolute(workspace, ignored), ignored);
  const fs::path relative =
      fs::weakly_canonical(fs::absolute(path, ignored), ignored).lexically_relative(root);
  return relative.empty() || *relative.begin() == ".." ? std::string(path) : relative.string();
}

std::string annotation(const Diagnostic& about, std::string_view title,
                       const std::string& workspace) {
  const auto& [severity, where, message, hint] = about;
  std::string place;
  if (where.file) {
    place = fmt::format("file={},", command_escaped(path_in(workspace, where.path()), "%:,"));
    if (where.line > 0) place += fmt::format("line={},", where.line);
    if (where.line > 0 && where.column > 0) place += fmt::format("col={},", where.column);
  }
  return fmt::format("::{} {}title={}::{}{}\n",
                     severity == Severity::note ? "notice" : to_string(severity), place,
                     command_escaped(title, "%:,"), command_escaped(message, "%"),
                     hint.empty() ? "" : "%0A" + command_escaped(hint, "%"));
}

std::string plan_annotations(const Plan& plan, const std::string& workspace) {
  std::string text;
  for (size_t i = 0; i < plan.refusals.size(); ++i) {
    const Refusal& refusal = plan.refusals[i];
    const bool existing = plan.origins && plan.origins->refusals.at(i) == Origin::existing;
    text += annotation(
        {existing ? Severity::warning : Severity::error, refusal.where, refusal.message,
         refusal.hint},
        fmt::format("Refused{} ({})", existing ? " already" : "", to_string(refusal.rule)),
        workspace);
  }
  for (const Action& action : plan.actions()) {
    if (!std::holds_alternative<DeleteTopic>(action)) continue;
    text += annotation({Severity::warning, {}, summarise(action)}, "Destroys data", workspace);
  }
  for (const Warning& warning : plan.warnings) {
    text += annotation({Severity::warning, {}, warning.message}, "topickeeper", workspace);
  }
  return text;
}

std::string plain_text(const Review& review) {
  std::string text = diagnostics_text(review.diagnostics, {});
  if (!review.plan) return text;
  const Plan& plan = *review.plan;
  if (review.validation_only) {
    for (const Warning& warning : plan.warnings) {
      text += fmt::format("warning: {}\n", printable(warning.message));
    }
    for (const Refusal& refusal : plan.refusals) text += refusal_text(refusal, {});
    return text;
  }
  text += plan_text(plan, {});
  return review.outcomes.empty() ? text : text + outcomes_text(plan, review.outcomes, {});
}

}  // namespace
}  // namespace topickeeper::review

namespace topickeeper {

std::string review_annotations(const Review& review, const std::string& workspace) {
  using namespace topickeeper::review;
  std::string text;
  for (const Diagnostic& diagnostic : review.diagnostics) {
    text += annotation(diagnostic, "topickeeper", workspace);
  }
  if (review.plan) text += plan_annotations(*review.plan, workspace);
  // GitHub shows only ten annotations of a kind, so the log gets everything.
  const std::string plain = plain_text(review);
  for (const std::string_view line : split(plain, '\n')) text += inert_line(line, SIZE_MAX) + "\n";
  text.pop_back();
  return text;
}

}  // namespace topickeeper
