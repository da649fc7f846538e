#include "spec/diagnostic_collector.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "spec/limits.h"
#include "spec/redaction/messages.h"

namespace topickeeper::spec {
namespace {

auto place_of(const Diagnostic& found) {
  return std::tuple(found.where.path(), found.where.line, found.where.column);
}

// Messages quote the file, whose values can be of any length and hold anything.
std::string fit_for_a_line(std::string_view text) {
  constexpr size_t kept_at_each_end = 300;
  if (text.size() <= 3 * kept_at_each_end) return printable(text);
  const auto character_start = [&](size_t at) {
    while (at > 0 && (text[at] & 0xc0) == 0x80) --at;
    return at;
  };
  return printable(fmt::format("{}...{}", text.substr(0, character_start(kept_at_each_end)),
                               text.substr(character_start(text.size() - kept_at_each_end))));
}

}  // namespace

void DiagnosticCollector::error(Location where, Error problem) {
  add({Severity::error, std::move(where), std::move(problem.message), std::move(problem.hint)});
}

void DiagnosticCollector::warning(Location where, Error problem) {
  add({Severity::warning, std::move(where), std::move(problem.message), std::move(problem.hint)});
}

void DiagnosticCollector::note(Location where, Error remark) {
  add({Severity::note, std::move(where), std::move(remark.message), std::move(remark.hint)});
}

void DiagnosticCollector::absorb(DiagnosticCollector other) {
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
  diagnostic.message = fit_for_a_line(diagnostic.message);
  diagnostic.hint = fit_for_a_line(diagnostic.hint);
  // A mistake in defaults or behind an anchor is met once for each topic that uses it.
  const bool known = std::ranges::any_of(kept_, [&](const Diagnostic& earlier) {
    return place_of(earlier) == place_of(diagnostic) && earlier.message == diagnostic.message;
  });
  if (known) return;
  ++count;
  kept_.push_back(std::move(diagnostic));
}

Diagnostics DiagnosticCollector::sorted() && {
  std::ranges::stable_sort(kept_, {}, place_of);
  std::ranges::for_each(kept_, hide_unknown_text);
  if (dropped_) {
    Diagnostic& note = kept_.emplace_back();
    note.severity = Severity::note;
    note.message = "there are more problems than are shown";
  }
  return std::move(kept_);
}

}  // namespace topickeeper::spec
