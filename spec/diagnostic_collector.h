#pragma once

#include <array>

#include "base/diagnostic.h"
#include "base/result.h"

namespace topickeeper::spec {

// Collects diagnostics without duplicates. Each severity has its own limit, so many warnings cannot
// hide an error.
class DiagnosticCollector {
 public:
  void error(Location where, Error problem);
  void warning(Location where, Error problem);
  void note(Location where, Error message);
  void merge(DiagnosticCollector other);

  bool has_errors() const { return topickeeper::has_errors(kept_); }

  // Whether further errors are dropped, so there is no point in working out a hint.
  bool full() const { return dropped_error_; }

  // Sorted by file and position, with a final note if some were dropped. Text that might be a
  // secret is redacted.
  Diagnostics sorted() &&;

 private:
  void add(Diagnostic diagnostic);

  Diagnostics kept_;
  std::array<size_t, 3> kept_by_severity_{};
  bool dropped_ = false;
  bool dropped_error_ = false;
};

}  // namespace topickeeper::spec
