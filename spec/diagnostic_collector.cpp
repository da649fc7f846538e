#include "spec/diagnostic_collector.h"

#include <algorithm>
#include <tuple>

#include "base/shorten.h"
#include "base/text.h"
#include "spec/limits.h"
#include "spec/redaction/redact.h"

namespace topickeeper::spec {
namespace {

auto sort_key_of(const Diagnostic& found) {
  return std::tuple(found.where.path(), found.where.line, found.where.column);
}

// Messages quote values from the file, which may be very long or contain control characters.
std::string shorten_and_escape(std::string_view text) { return printable(shortened(text)); }

}  // namespace

void DiagnosticCollector::error(Location where, Error problem) {
  add({Severity::error, std::move(where), std::move(problem.message), std::move(problem.hint)});
}

void DiagnosticCollector::warning(Location where, Error problem) {
  add({Severity::warning, std::move(where), std::move(problem.message), std::move(problem.hint)});
}

void DiagnosticCollector::note(Location where, Error message) {
  add({Severity::note, std::move(where), std::move(message.message), std::move(message.hint)});
}

void DiagnosticCollector::merge(DiagnosticCollector other) {
  for (Diagnostic& diagnostic : other.kept_) add(std::move(diagnostic));
  dropped_ = dropped_ || other.dropped_;
  dropped_error_ = dropped_error_ || other.dropped_error_;
}

void DiagnosticCollector::add(Diagnostic diagnostic) {
  size_t& count = kept_by_severity_[static_cast<size_t>(diagnostic.severity)];
  if (count == max_diagnostics) {
    dropped_ = true;
    dropped_error_ = dropped_error_ || diagnostic.severity == Severity::error;
    return;
  }
  diagnostic.message = shorten_and_escape(diagnostic.message);
  diagnostic.hint = shorten_and_escape(diagnostic.hint);
  // A mistake in defaults or behind an anchor is found once for each topic that uses it.
  const bool known = std::ranges::any_of(kept_, [&](const Diagnostic& earlier) {
    return sort_key_of(earlier) == sort_key_of(diagnostic) && earlier.message == diagnostic.message;
  });
  if (known) return;
  ++count;
  kept_.push_back(std::move(diagnostic));
}

Diagnostics DiagnosticCollector::sorted() && {
  std::ranges::stable_sort(kept_, {}, sort_key_of);
  std::ranges::for_each(kept_, redact_message);
  if (dropped_) kept_.push_back({Severity::note, {}, "there are more problems than are shown"});
  return std::move(kept_);
}

}  // namespace topickeeper::spec
