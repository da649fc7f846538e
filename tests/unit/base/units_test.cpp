#include "base/units.h"

#include <vector>

#include <gmock/gmock.h>

namespace topickeeper {
namespace {

using Spellings = std::vector<std::pair<std::string, std::string>>;

// Each is paired with its number, or with the end of its error.
void expect_parsed(Result<int64_t> (*parse)(std::string_view), const Spellings& spellings) {
  for (const auto& [text, expected] : spellings) {
    const auto number = parse(text);
    if (number) {
      EXPECT_EQ(std::to_string(*number), expected) << text;
    } else {
      EXPECT_EQ(number.error().message, fmt::format("'{}' is {}", text, expected));
    }
  }
}

TEST(Units, WholeNumbersAreExact) {
  expect_parsed(parse_whole_number, {{"+12", "12"},
                                     {"010", "10"},
                                     {" 12.0\n", "12"},
                                     {"1_000", "1000"},
                                     {"6.048e+08", "604800000"},
                                     {"-9223372036854775808", "-9223372036854775808"},
                                     {"9007199254740993.0", "9007199254740993"},
                                     {"0e999999", "0"},
                                     {"9223372036854775808", "too large for 64 bits"},
                                     {"1e999999", "too large for 64 bits"},
                                     {"1e-999999", "not a whole number"},
                                     {"1.5", "not a whole number"},
                                     {"1,000", "not a whole number"},
                                     {"0x10", "not a whole number"},
                                     {"", "not a whole number"}});
}

TEST(Units, Durations) {
  expect_parsed(parse_duration_ms, {{"7d", "604800000"},
                                    {"1w", "604800000"},
                                    {"1h30m", "5400000"},
                                    {"1h 30 m", "5400000"},
                                    {"1.5h", "5400000"},
                                    {"500ms", "500"},
                                    {"-1", "-1"},
                                    {"1M", "not a duration"},
                                    {"1h30", "not a duration"},
                                    {"1m1h", "not a duration"},
                                    {"-1d", "not a duration"},
                                    {"", "not a duration"},
                                    {"0.5ms", "not a whole number of milliseconds"},
                                    {"99999999999w", "too large for 64 bits"}});
}

TEST(Units, Sizes) {
  expect_parsed(parse_size, {{"10GiB", "10737418240"},
                             {"10 gb", "10000000000"},
                             {"1.5Ki", "1536"},
                             {"7B", "7"},
                             {"10G", "not a size"},
                             {"0.1KiB", "not a whole number of bytes"},
                             {"8192PiB", "too large for 64 bits"}});
}

TEST(Units, ExactFormsParseBack) {
  EXPECT_EQ(exact_duration(604'800'000), "7d");
  EXPECT_EQ(exact_duration(5'400'000), "1h30m");
  EXPECT_EQ(exact_size(int64_t{10} << 30), "10GiB");
  EXPECT_EQ(exact_size(1'048'588), "1048588");
  for (const int64_t number : std::vector<int64_t>{-2, 0, 1, 1000, 1024, 90'061'001, INT64_MAX}) {
    EXPECT_EQ(parse_duration_ms(exact_duration(number)).value(), number);
    EXPECT_EQ(parse_size(exact_size(number)).value(), number);
  }
}

TEST(Units, RoughForms) {
  EXPECT_EQ(rough_duration(200'456), "3m20s");
  EXPECT_EQ(rough_duration(90'061'001), "1d1h");
  EXPECT_EQ(rough_size(1'500'000'000), "1.4 GiB");
  EXPECT_EQ(rough_size(1'048'575), "1.0 MiB");
  EXPECT_EQ(rough_count(1'234'567), "1.2M");
  EXPECT_EQ(rough_count(999), "999");
}

}  // namespace
}  // namespace topickeeper
