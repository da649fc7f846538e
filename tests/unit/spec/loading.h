#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "spec/export.h"
#include "spec/load.h"

namespace topickeeper::spec_test {

inline LoadResult load_text(std::string text,
                            const LoadRequest& request = {.check_every_cluster = true}) {
  return load_manifests({{"t.yaml", std::move(text)}}, request);
}

// "line:column message (hint)", one a line.
inline std::string listed(const Diagnostics& diagnostics) {
  std::string lines;
  for (const Diagnostic& found : diagnostics) {
    lines += fmt::format("{}:{} {} ({})\n", found.where.line, found.where.column, found.message,
                         found.hint);
  }
  return lines;
}

// The topics in one spelling, or what was found wrong.
inline std::string outcome(const LoadResult& loaded) {
  return has_errors(loaded.diagnostics) ? listed(loaded.diagnostics) : to_manifest(loaded.desired);
}

// Texts that each have one error, with the start of its listing.
using Mistakes = std::vector<std::pair<std::string, std::string>>;

inline void expect_mistakes(const Mistakes& mistakes) {
  for (const auto& [text, expected] : mistakes) {
    const LoadResult loaded = load_text(text);
    EXPECT_THAT(outcome(loaded), testing::StartsWith(expected)) << text.substr(0, 200);
    EXPECT_EQ(loaded.diagnostics.size(), 1U) << listed(loaded.diagnostics);
  }
}

}  // namespace topickeeper::spec_test
