#include <gtest/gtest.h>

#include "kafka/auth/aws/endpoints.h"

namespace topickeeper::kafka::auth::aws {
namespace {

// These URLs are only parsed.
TEST(AwsEndpoints, PlainHttpMayLeadOnlyToLoopbackOrTheAgents) {
  for (const char* url :
       {"https://credentials.example/a", "http://127.0.0.1:8080/a", "http://127.8.9.10/",
        "HTTP://LocalHost/", "http://[::1]:80/", "http://169.254.170.2/v2/a",
        "http://169.254.170.23/v1/credentials", "http://[fd00:ec2::23]/v1/credentials"}) {
    EXPECT_TRUE(check_container_url(url)) << url;
  }
  for (const char* url :
       {"http://credentials.example/?s3cret", "http://192.0.2.1/", "http://169.254.170.20/",
        "http://127.0.0.1.example/", "http://localhost.example/", "http://[2001:db8::1]/",
        "http://169.254.170.2:s3cret@credentials.example/", "ftp://127.0.0.1/", "127.0.0.1/a"}) {
    const auto checked = check_container_url(url);
    ASSERT_FALSE(checked) << url;
    EXPECT_EQ(checked.error().message.find("s3cret"), std::string::npos);
  }
}

TEST(AwsEndpoints, AnExpiryKeepsItsZoneWhateverItsFraction) {
  for (const char* text :
       {"2001-09-09T01:46:40Z", "2001-09-09T01:46:40.5Z", "2001-09-09T01:46:40.123456",
        "2001-09-09T03:46:40.123456+02:00", "2001-09-08T20:46:40.123-05:00"}) {
    EXPECT_EQ(parse_expiry(text).value(), 1'000'000'000'000) << text;
  }
  EXPECT_FALSE(parse_expiry(""));
}

TEST(AwsEndpoints, AnStsErrorHasItsCodeAndMessageButNoToken) {
  const auto error = [](const std::string& message) {
    return sts_error("<ErrorResponse><Error><Type>Sender</Type><Code>Denied</Code><Message>" +
                         message + "</Message></Error></ErrorResponse>",
                     "s3cret+/=");
  };
  EXPECT_EQ(error("Role &apos;a&apos; may not &lt;b&gt;"), "Denied: Role 'a' may not <b>");
  EXPECT_EQ(error("s3cret+/= or s3cret%2B%2F%3D"), "Denied: *** or ***");
  EXPECT_EQ(error("Wrong signature.\n\nThe request was ..."), "Denied: Wrong signature.");
  EXPECT_EQ(error(""), "Denied");
  EXPECT_EQ(sts_error("<html>s3cret</html>", "s3cret"), "");
}

}  // namespace
}  // namespace topickeeper::kafka::auth::aws
