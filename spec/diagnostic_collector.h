#pragma once

#include <array>

#include "base/diagnostic.h"
#include "base/result.h"

namespace topickeeper::spec {

// Collects diagnostics, each once and no more than a bounded number. Warnings never crowd out
// errors.
class DiagnosticCollector {
 public:
  void error(Location where, Error problem);
  void warning(Location where, Error problem);
  void note(Location where, Error remark);
  void absorb(DiagnosticCollector other);

  bool has_errors() const { return topickeeper::has_errors(kept_); }

  // Whether further errors are dropped, so that working out a hint would be wasted.
  bool full() const { return dropped_error_; }

  // By file and position, with a closing note if some were dropped. They quote only what is known
  // to be ours.
  Diagnostics sorted() &&;

 private:
  void add(Diagnostic diagnostic);

  Diagnostics kept_;
  std::array<size_t, 3> kept_by_severity_{};
  bool dropped_ = false;
  bool dropped_error_ = false;
};

}  // namespace topickeeper::spec
