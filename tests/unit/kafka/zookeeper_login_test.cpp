#include "kafka/auth/zookeeper_login.h"

#include <filesystem>

#include <gmock/gmock.h>
#include <unistd.h>

#include "base/os/files.h"

namespace topickeeper::kafka::auth {
namespace {

class ZooKeeperFiles : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string file(const std::string& name, std::string_view content) {
    if (content.empty()) return "";
    EXPECT_TRUE(write_file(folder_ / name, content));
    return folder_ / name;
  }

  Result<ZooKeeperLogin> load(std::string_view tls, std::string_view jaas) {
    return load_zookeeper_login(
        file("tls", tls), file("jaas", jaas), [](const std::string&) { return "provided"; }, files);
  }

  SourceFiles files;

 private:
  std::filesystem::path folder_ = testing::TempDir() + "zookeeper-" + std::to_string(::getpid());
};

TEST_F(ZooKeeperFiles, ABrokersOwnFilesServe) {
  const auto login = load(
      "ssl.keystore.location=/missing\nzookeeper.connect=a:1\nzookeeper.ssl.client.enable=TRUE",
      "/* a */ KafkaServer { a.B required; c.D optional e=\"};\"; };\n"
      "Client{ // b\n a.DigestLoginModule required username=u password=p;};");
  ASSERT_TRUE(login) << login.error().message;
  EXPECT_TRUE(login->tls);
  EXPECT_EQ(login->sasl.mechanism, "DIGEST-MD5");
  EXPECT_EQ(login->sasl.user, "u");
  EXPECT_FALSE(files.have_changed());
  file("jaas", "rotated");
  EXPECT_TRUE(files.have_changed());

  EXPECT_FALSE(load("zookeeper.ssl.client.enable=false", "").value().tls);
  EXPECT_EQ(load("", "Client { a.Krb5LoginModule required; };").value().sasl.mechanism, "GSSAPI");
}

TEST_F(ZooKeeperFiles, MistakesAreNamedWithoutShowingSecrets) {
  const std::string tls = "zookeeper.ssl.client.enable=true\n";
  const std::string module = "a.DigestLoginModule required username=u password=s3cret;";
  const std::vector<std::tuple<std::string, std::string, std::string_view>> cases = {
      {"zookeeper.ssl.keystore.password=s3cret", "", "set zookeeper.ssl.client.enable to true"},
      {tls + "zookeeper.ssl.keyStore.password=s3cret", "",
       "tls:2: zookeeper.ssl.keyStore.password is not supported; did you mean "
       "zookeeper.ssl.keystore.password?"},
      {tls + "zookeeper.ssl.ocsp.enable=true", "", "tls:2: zookeeper.ssl.ocsp.enable is not"},
      {tls + "zookeeper.ssl.truststore.location=/missing", "", "/missing"},
      {tls + "config.providers=env\nzookeeper.ssl.keystore.location=/${env:A}", "", "/provided"},
      {"", "KafkaClient { " + module + " };", "jaas: there must be a section Client with one"},
      {"", "Client { " + module + module + " };", "Client with one login module"},
      {"", module, "section 1 must start with NAME {"},
      {"", "A {}; Client { " + module, "section 2 must end with };"},
      {"", "Client { a.B required password=\"s3cret; };", "option (number 1) that is not"},
      {"", "Client { a.B required password=s3cret; };", "use DigestLoginModule"},
      {"", "Client { a.PlainLoginModule required password=s3cret; };", "needs a username"},
      {"", "Client { a.Krb5LoginModule required useKeyTab=true; };", "needs a keyTab"},
  };
  for (const auto& [properties, jaas, expected] : cases) {
    const auto login = load(properties, jaas);
    ASSERT_FALSE(login) << expected;
    EXPECT_THAT(login.error().message + "; " + login.error().hint,
                AllOf(testing::HasSubstr(expected), Not(testing::HasSubstr("s3cret"))));
  }
}

}  // namespace
}  // namespace topickeeper::kafka::auth
