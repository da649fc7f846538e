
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
  for (const char c : escape_line(text)) {
    const bool plain = special.find(c) == std::string_view::npos;
    escaped += plain ? std::string(1, c) : url_encoded({&c, 1});
  }
  return escaped;
}

std::string annotation(const Diagnostic& diagnostic, std::string_view title,
                       const PathMapper& map_path) {
  const auto& [severity, where, message, hint] = diagnostic;
  std::string location;
  if (where.file) {
    const std::string path = map_path ? map_path(where.path()) : std::string(where.path());
    location = fmt::format("file={},", command_escaped(path, "%:,"));
    if (where.line > 0) location += fmt::format("line={},", where.line);
    if (where.line > 0 && where.column > 0) location += fmt::format("col={},", where.column);
  }
  return fmt::format("::{} {}title={}::{}{}\n",
                     severity == Severity::note ? "notice" : to_string(severity), location,
                     command_escaped(title, "%:,"), command_escaped(message, "%"),
                     hint.empty() ? "" : "%0A" + command_escaped(hint, "%"));
}

std::string plan_annotations(const Plan& plan, const PathMapper& map_path) {
  std::string text;
  for (const auto& [owner, errors] : plan.stopped_owners) {
    const bool existing = plan.origins && plan.origins->stopped_owners.contains(owner);
    for (Diagnostic error : errors) {
      if (existing) error.severity = Severity::warning;
      text += annotation(error, "Stops the owner " + owner, map_path);
    }
  }
  for (size_t i = 0; i < plan.refusals.size(); ++i) {
    const Refusal& refusal = plan.refusals[i];
    const bool existing = plan.origins && plan.origins->refusals.at(i) == Origin::existing;
    text += annotation(
        {existing ? Severity::warning : Severity::error, refusal.where, refusal.message,
         refusal.hint},
        fmt::format("Refused{} ({})", existing ? " already" : "", to_string(refusal.rule)),
        map_path);
  }
  for (const Action& action : plan.actions()) {
    if (!std::holds_alternative<DeleteTopic>(action)) continue;
    text += annotation({Severity::warning, {}, summarise(action)}, "Destroys data", map_path);
  }
  for (const Warning& warning : plan.warnings)
    text += annotation({Severity::warning, {}, warning.message}, "topickeeper", map_path);
  return text;
}

std::string plain_text(const Review& review) {
  std::string text = diagnostics_text(review.diagnostics, {});
  if (!review.plan) return text;
  const Plan& plan = *review.plan;
  for (const auto& [owner, errors] : plan.stopped_owners) text += diagnostics_text(errors, {});
  if (review.validation_only) {
    for (const Warning& warning : plan.warnings)
      text += fmt::format("warning: {}\n", printable(warning.message));
    for (const Refusal& refusal : plan.refusals) text += refusal_text(refusal, {});
    return text;
  }
  text += plan_text(plan, {});
  return review.outcomes.empty() ? text : text + outcomes_text(plan, review.outcomes, {});
}

}  // namespace
}  // namespace topickeeper::review

namespace topickeeper {

std::string review_annotations(const Review& review, const PathMapper& map_path) {
  using namespace topickeeper::review;
  std::string text;
  for (const Diagnostic& diagnostic : review.diagnostics)
    text += annotation(diagnostic, "topickeeper", map_path);
  if (review.plan) text += plan_annotations(*review.plan, map_path);
  // GitHub shows only ten annotations of a kind, so the log also gets the full text.
  const std::string plain = plain_text(review);
  for (const std::string_view line : split(plain, '\n')) text += escape_line(line, SIZE_MAX) + "\n";
  text.pop_back();
  return text;
}

}  // namespace topickeeper
