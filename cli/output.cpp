#include "cli/output.h"

#include <algorithm>

#include "base/text.h"
#include "cli/terminal.h"
#include "report/json/plan.h"
#include "report/text/plan.h"

namespace topickeeper {

void OutputFlags::declare(Flags& flags) {
  flags.push_back(
      with_choices({"--output", "FORMAT", "text (default), json, markdown or github", &name, true},
                   {"text", "json", "markdown", "github"}));
}

void offer_only_text_and_json(Flags& flags) {
  Flag& output = *std::ranges::find(flags, "--output", &Flag::name);
  output.help = "text (default) or json";
  output.choices = {"text", "json"};
}

Result<Format> OutputFlags::format() const {
  if (name == "text") return Format::text;
  if (name == "json") return Format::json;
  if (name == "markdown") return Format::markdown;
  if (name == "github") return Format::github;
  return fail("--output must be text, json, markdown or github, not '{}'", name);
}

void print_review(const Review& review, Format format) {
  switch (format) {
    case Format::text:
      return print_result(review.plan ? plan_text(*review.plan, result_style()) : "");
    case Format::json:
      return print_result(review.plan ? plan_json(*review.plan, review.outcomes)
                                      : diagnostics_json(review.diagnostics));
    case Format::markdown:
      return print_result(review_markdown(review));
    case Format::github:
      return print_result(review_annotations(review, environment("GITHUB_WORKSPACE")));
  }
}

Result<void> report_diagnostics(const Diagnostics& diagnostics, Format format) {
  // The runner reads standard error too, and the annotations repeat them in a form that is safe.
  if (format != Format::github) print_diagnostics(diagnostics);
  const auto errors = std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity);
  if (errors == 0) return {};
  print_review({.diagnostics = diagnostics}, format);
  return fail("found {}; nothing was planned or changed", counted(errors, "error"));
}

}  // namespace topickeeper
