#include "base/glob_index.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace topickeeper {
namespace {

std::vector<std::string> all_words(std::string_view letters, size_t longest) {
  std::vector<std::string> words = {""};
  for (size_t i = 0; words[i].size() < longest; ++i) {
    for (const char letter : letters) words.push_back(words[i] + letter);
  }
  return words;
}

TEST(GlobIndex, FindsWhatTryingEachGlobFinds) {
  std::vector<std::string> globs = all_words("a\xe9*?", 4);
  globs.emplace_back("a*");  // twice
  const GlobIndex index(globs);
  for (const std::string& name : all_words("a\xe9*?", 4)) {
    std::vector<size_t> expected;
    for (size_t i = 0; i < globs.size(); ++i) {
      if (matches_glob(globs[i], name)) expected.push_back(i);
    }
    ASSERT_EQ(index.matching(name), expected) << name;
  }
  EXPECT_THAT(GlobIndex().matching("a"), testing::IsEmpty());
}

TEST(GlobIndex, FindsTheGlobsThatAgreeWithAPrefix) {
  const std::vector<std::string> globs = {"shop.eu", "pay.*", "*.eu", "sh?p", "shop", "shop.*"};
  EXPECT_THAT(GlobIndex(globs).agreeing_with("shop."), testing::ElementsAre(0, 2, 3, 5));
}

}  // namespace
}  // namespace topickeeper
