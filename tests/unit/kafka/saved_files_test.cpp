// Every file of credentials reads the same however an editor or a shell has saved it.
#include <filesystem>

#include <gmock/gmock.h>

#include "base/os/files.h"
#include "base/os/temporary_folder.h"
#include "kafka/auth/aws/profiles.h"
#include "kafka/auth/tls.h"
#include "kafka/auth/zookeeper_login.h"

namespace topickeeper::kafka::auth {
namespace {

struct SavedAs {
  std::string name;
  std::string byte_order_mark{};
  std::string line_end = "\n";
  bool is_utf16 = false;
};

class SavedFile : public testing::TestWithParam<SavedAs> {
 protected:
  // `text` is ASCII.
  std::string save(const std::string& name, std::string_view text) const {
    std::string bytes = GetParam().byte_order_mark;
    for (const char written : text) {
      for (const char c : written == '\n' ? GetParam().line_end : std::string(1, written))
        bytes += GetParam().is_utf16 ? std::string{c, '\0'} : std::string{c};
    }
    std::string path = std::filesystem::path(folder_.path()) / name;
    EXPECT_TRUE(write_file(path, bytes));
    return path;
  }

 private:
  TemporaryFolder folder_ = TemporaryFolder::create("saved-file-").value();
};

TEST_P(SavedFile, Secret) { EXPECT_EQ(read_secret_file(save("secret", "s3cret\n")), "s3cret"); }

TEST_P(SavedFile, Properties) {
  const auto properties = Properties::read(save("client.properties", "a=1\\\n 2\n# c\nb=3\n"));
  EXPECT_EQ(properties.value().get("a"), "12");
  EXPECT_EQ(properties.value().get("b"), "3");
}

TEST_P(SavedFile, Jaas) {
  SourceFiles files;
  const std::string path =
      save("jaas", "Client { // a\n a.DigestLoginModule required username=u password=p;\n};\n");
  EXPECT_EQ(load_zookeeper_login("", path, process_variable, files).value().sasl.user, "u");
}

TEST_P(SavedFile, AwsProfile) {
  const std::string path =
      save("aws", "[a]\nregion = r\t# c\n[profile\ta]\nrole_arn=x\n[b]\nc=d\n");
  EXPECT_EQ(aws::read_profile("a", [&](const std::string&) { return std::string(path); }),
            (ConfigMap{{"region", "r"}, {"role_arn", "x"}}));
}

TEST_P(SavedFile, Pem) {
  const auto pem_of = [](const std::string& path) {
    const auto properties = Properties::parse("f", "ssl.truststore.location=" + path);
    return certificates_as_pem(load_trust_store(properties.value()).value());
  };
  const std::string pem = pem_of(TOPICKEEPER_SOURCE_DIR "/tests/fuzz/seeds/jks/trust.jks");
  EXPECT_THAT(pem, testing::StartsWith("-----BEGIN CERTIFICATE-----"));
  EXPECT_EQ(pem_of(save("ca.pem", pem)), pem);
}

INSTANTIATE_TEST_SUITE_P(, SavedFile,
                         testing::Values(SavedAs{"Clean"},
                                         SavedAs{"Notepad", "\xEF\xBB\xBF", "\r\n"},
                                         SavedAs{"PowerShell", "\xFF\xFE", "\r\n", true},
                                         SavedAs{"CarriageReturns", "", "\r"}),
                         [](const auto& tested) { return tested.param.name; });

TEST(SecretFile, RandomBytesStayAsTheyAre) {
  const TemporaryFolder folder = TemporaryFolder::create("saved-file-").value();
  const std::string path = std::filesystem::path(folder.path()) / "secret";
  ASSERT_TRUE(write_file(path, "\x80\r\xFF"));
  EXPECT_EQ(read_secret_file(path), "\x80\r\xFF");
}

}  // namespace
}  // namespace topickeeper::kafka::auth
