#include <gmock/gmock.h>

#include "kafka/auth/jaas.h"
#include "kafka/auth/properties.h"

namespace topickeeper::kafka::auth {
namespace {

TEST(Properties, ReadAsJavaReadsThem) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"k=v", "v"},
      {"  k : v", "v"},
      {"k\tv", "v"},
      {"k = = v", "= v"},
      {"k", ""},
      {"k=1\nk=2", "2"},
      {"k=\"v\" # kept ", "\"v\" # kept "},
      {"# comment \\\nk=v", "v"},
      {"k=v\n! k=other", "v"},
      {"k=a\\\n   #b", "a#b"},
      {"k=a\\\r\n\tb\rother=c", "ab"},
      {"k=a\\\\\nb", "a\\"},
      {"k=a\\", "a"},
      {R"(\k=\t\n\q\=)", "\t\nq="},
      {R"(k=\u00e9\u20ac\ud83d\ude00)", "é€😀"},
      {"\xEF\xBB\xBFk=é€😀\r\n", "é€😀"},
      {"k=caf\xE9", "café"},
  };
  for (const auto& [text, value] : cases) {
    const auto properties = Properties::parse("f", text);
    ASSERT_TRUE(properties) << text;
    ASSERT_TRUE(properties->entries().contains("k")) << text;
    EXPECT_EQ(properties->entries().at("k").value, value) << text;
  }
}

TEST(Properties, AnEscapedSeparatorBelongsToTheKey) {
  EXPECT_EQ(Properties::parse("f", R"(a\=b\ c=d )")->get("a=b c"), "d");
}

TEST(Properties, ErrorsGiveTheLineAndNotItsText) {
  for (const std::string escape : {"\\u12", "\\uxyzw", "\\u-123", "\\ud83d", "\\ude00"}) {
    const auto properties = Properties::parse("f", "a=1\\\r\n2\r\n\r\nk=secret" + escape);
    ASSERT_FALSE(properties) << escape;
    EXPECT_EQ(properties.error().message, "f:4: malformed \\uXXXX escape");
  }
}

TEST(Properties, ABinaryFileIsNotTakenForAnEmptyOne) {
  EXPECT_FALSE(Properties::parse("f", std::string_view("\xFF\xFEk\0=\0v", 7)));
  EXPECT_FALSE(Properties::parse("f", std::string_view("\xFE\xED\xFE\xED\0\0\0\2", 8)));
}

TEST(Properties, ASecurityKeyThatJavaWouldIgnoreDrawsAWarning) {
  const auto warnings = [](const std::string& key) {
    return stray_property_warnings(Properties::parse("f", "acks=1\n" + key + "=SSL").value());
  };
  for (const char* key :
       {"\u00a0security.protocol", "\"security.protocol\"", "SECURITY.PROTOCOL"}) {
    EXPECT_THAT(warnings(key),
                testing::ElementsAre(testing::StartsWith("f:2: security.protocol has no effect")));
  }
  for (const char* key : {"security.protocol", "consumer.security.protocol", "1"})
    EXPECT_THAT(warnings(key), testing::IsEmpty());
}

TEST(Jaas, TakesQuotesEscapesAndComments) {
  const auto login = parse_jaas(R"(a.Module /* x; */ REQUIRED // y;
      bare=word double = "a\"b\\c;//" single='\t\101"' empty="";  )");
  ASSERT_TRUE(login) << login.error().message;
  EXPECT_EQ(login->class_name, "a.Module");
  const std::map<std::string, std::string> options{
      {"bare", "word"}, {"double", "a\"b\\c;//"}, {"single", "\tA\""}, {"empty", ""}};
  EXPECT_EQ(login->options, options);
}

TEST(Jaas, ErrorsQuoteNothing) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"", "must start with"},
      {"M password=\"secret\";", "must start with"},
      {"M required password=\"secret\"", "must end with a semicolon"},
      {"M required password=\"secret;", "(number 1)"},
      {"M required password=my secret;", "(number 2)"},
      {"M required password=a/secret;", "(number 2)"},
      {"M required; secret required;", "one login module"},
  };
  for (const auto& [text, cause] : cases) {
    const auto login = parse_jaas(text);
    ASSERT_FALSE(login) << text;
    EXPECT_THAT(login.error().message, testing::HasSubstr(cause));
    EXPECT_THAT(login.error().message, testing::Not(testing::HasSubstr("secret")));
  }
}

}  // namespace
}  // namespace topickeeper::kafka::auth
