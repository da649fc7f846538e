#include "base/diagnostic.h"

#include <gtest/gtest.h>

namespace topickeeper {
namespace {

TEST(SourceLine, CountsCharactersFromAnySampleOfTheIndex) {
  const auto file = std::make_shared<SourceFile>();
  for (int line = 1; line <= 300; ++line) {
    for (int column = 1; column <= line; ++column) file->text += "é";
    file->text += fmt::format("<{}>\n", line);
  }
  index_text(*file);
  ASSERT_GT(file->index.size(), 100U);
  for (int line = 1; line <= 300; ++line) {
    EXPECT_EQ(source_line({file, line}, line), fmt::format("é<{}>", line));
    EXPECT_EQ(source_line({file, line}, line, 2), "é<");
    EXPECT_EQ(source_line({file, line}, line + 7), "");
  }
  EXPECT_EQ(source_line({file, 301}), "");
}

}  // namespace
}  // namespace topickeeper
