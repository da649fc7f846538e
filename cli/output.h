#pragma once

#include <string>

#include "base/diagnostic.h"
#include "cli/command.h"
#include "report/review/review.h"

namespace topickeeper {

enum class Format { text, json, markdown, github };

struct OutputFlags {
  std::string name = "text";

  void declare(Flags& flags);
  Result<Format> format() const;
};

// For a command that declares --output but has no review to show.
void offer_only_text_and_json(Flags& flags);

// Text leaves out the diagnostics and outcomes, which are printed as they come.
void print_review(const Review& review, Format format);

// Prints what is wrong with the manifests, and fails if there are errors.
Result<void> report_diagnostics(const Diagnostics& diagnostics, Format format);

}  // namespace topickeeper
