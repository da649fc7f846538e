#include <gtest/gtest.h>

#include "base/units.h"

namespace topickeeper {
namespace {

TEST(DateTime, ATimeIsInUtcUnlessItHasAZone) {
  for (const char* text : {"2001-09-09T01:46:40.000", "2001-09-09T01:46:40Z",
                           "2001-09-09T03:46:40.000+02", "2001-09-09T00:16:40.000-01:30"}) {
    EXPECT_EQ(parse_datetime(text).value(), 1'000'000'000'000) << text;
  }
  for (const char* text : {"", "2001-09-09", "2001-02-30T00:00:00", "2001-09-09T01:46:40+",
                           "2001-09-09T01:46:40.5", "1969-12-31T23:59:59.999"}) {
    EXPECT_FALSE(parse_datetime(text)) << text;
  }
}

TEST(DateTime, AFractionOfZeroMayHaveAnyLength) {
  EXPECT_EQ(parse_datetime("1970-01-01T00:00:01.00Z"), 1000);
  EXPECT_EQ(parse_datetime("1970-01-01T01:00:01.000000+01:00"), 1000);
  EXPECT_FALSE(parse_datetime("1970-01-01T00:00:01.123456Z"));
}

TEST(DateTime, ADurationIsWrittenAsInJava) {
  EXPECT_EQ(parse_iso_duration("PT30M"), 1'800'000);
  EXPECT_EQ(parse_iso_duration("P1DT0H0M1S"), 86'401'000);
  for (const char* text : {"", "P", "P1M", "30M", "PT5", "PT-5S"})
    EXPECT_FALSE(parse_iso_duration(text)) << text;
}

}  // namespace
}  // namespace topickeeper
