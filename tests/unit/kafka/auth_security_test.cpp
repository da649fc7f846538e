#include <filesystem>

#include <gmock/gmock.h>
#include <unistd.h>

#include "base/lookup.h"
#include "base/os/files.h"
#include "kafka/auth/security.h"

namespace topickeeper::kafka::auth {
namespace {

using testing::HasSubstr;

class ClientProperties : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string file(const std::string& name, std::string_view content) {
    EXPECT_TRUE(write_file(folder_ / name, content));
    return folder_ / name;
  }

  Result<std::shared_ptr<const Security>> load(std::string_view text) {
    return load_security(file("client.properties", text), [this](const std::string& name) {
      return value_in(variables, name).value_or("");
    });
  }

  std::string refusal(std::string_view text) {
    const auto security = load(text);
    return security ? "accepted" : security.error().message + "; " + security.error().hint;
  }

  static std::string first_message(const Security& security, const std::string& host = "broker") {
    const auto exchange = security.sasl().begin({host, Clock::now() + std::chrono::seconds(30)});
    return exchange ? (*exchange)->respond("").value().value() : exchange.error().message;
  }

  std::map<std::string, std::string> variables = {{"AWS_EC2_METADATA_DISABLED", "true"},
                                                  {"HOME", "/nonexistent"}};

 private:
  std::filesystem::path folder_ = testing::TempDir() + "properties-" + std::to_string(::getpid());
};

TEST_F(ClientProperties, OtherProgramsSettingsAreLeftAlone) {
  const auto security =
      load("security.protocol=ssl \nacks=all\nsasl.login.refresh.window.factor=1");
  ASSERT_TRUE(security) << security.error().message;
  EXPECT_EQ((*security)->protocol(), "SSL");
  EXPECT_EQ((*security)->sasl().mechanism, "");
  EXPECT_EQ(load_security("", {}).value()->protocol(), "PLAINTEXT");
}

TEST_F(ClientProperties, UnsupportedSettingsAreRefusedWithoutShowingSecrets) {
  const std::string tls = "security.protocol=SSL\n";
  const std::string sasl = "security.protocol=SASL_SSL\n";
  const std::string plain = sasl + "sasl.mechanism=PLAIN\nsasl.jaas.config=";
  const std::string user = "a.PlainLoginModule required username=u password=s3cret";
  const std::string oauth = sasl + "sasl.mechanism=OAUTHBEARER\n";
  const std::string trust = tls + "ssl.truststore.location=";
  const std::vector<std::pair<std::string, std::string_view>> cases = {
      {"security.protocol=TLS", ":1: unknown security.protocol"},
      {"ssl.key.password=s3cret", ":1: ssl.key.password has no effect without security.protocol"},
      {tls + "ssl.keystore.pasword=s3cret", "did you mean ssl.keystore.password?"},
      {tls + "ssl.engine.factory.class=X", ":2: ssl.engine.factory.class is not supported"},
      {tls + "ssl.keystore.type=PKCS11", "use PEM, PKCS12 or JKS"},
      {tls + "ssl.enabled.protocols=TLSv1.1", "neither TLSv1.2 nor TLSv1.3"},
      {tls + "ssl.cipher.suites=TLS_NONSENSE", "a suite that OpenSSL lacks"},
      {tls + "ssl.endpoint.identification.algorithm=none", "must be https, or empty"},
      {tls + "config.providers=env\nssl.key.password=s3cret${env:UNSET}",
       ":3: the variable UNSET is not set"},
      {tls + "config.providers=vault\nssl.key.password=${vault:s3cret:a}",
       "provider vault is not supported"},
      {trust + "/nonexistent", ":2: cannot read /nonexistent"},
      {trust + "a\\\nssl.truststore.password=s3cret", "runs on into another property"},
      {trust + file("junk", "s3cret"), "is neither PEM nor PKCS12"},
      {trust + file("empty", ""), "is neither PEM nor PKCS12"},
      {trust + file("a.jks", "\xFE\xED\xFE\xED"), "is a damaged JKS store"},
      {trust + file("a.jceks", "\xCE\xCE\xCE\xCE"), "a.p12' -deststoretype PKCS12"},
      {trust + file("cut", "-----BEGIN CERTIFICATE-----\ns3cret"), "damaged certificate"},
      {trust + "a\nssl.truststore.certificates=b", "not both"},
      {tls + "ssl.truststore.certificates=s3cret", "holds no certificate"},
      {tls + "ssl.keystore.key=-----BEGIN PRIVATE KEY-----s3cret-----END ", "damaged private key"},
      {sasl, "its default, Kerberos, needs sasl.kerberos.service.name"},
      {sasl + "sasl.mechanism=NTLM", ":2: the SASL mechanism NTLM is not supported"},
      {plain + user, ":3: sasl.jaas.config must end with a semicolon"},
      {plain + user + " tokenauth=true;", "delegation tokens"},
      {plain + "a.PlainLoginModule required password=s3cret;", "needs a username and a password"},
      {plain + "a.Custom required password=s3cret;", "login module in sasl.jaas.config is not"},
      {oauth, "needs an https, http or file URL"},
      {oauth + "sasl.oauthbearer.token.endpoint.url=https://s3cret", "needs a clientId"},
      {oauth + "sasl.login.callback.handler.class=a.Custom", "not supported with OAUTHBEARER"},
      {oauth + "sasl.login.callback.handler.class=a.JaasClientOauthLoginCallbackHandler",
       "needs oauth.token.endpoint.uri"},
      {oauth + "sasl.oauthbearer.jwt.retriever.class=a.JwtBearerJwtRetriever", "not supported"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(refusal(text), AllOf(HasSubstr(cause), Not(HasSubstr("s3cret")))) << text;
  }
}

TEST_F(ClientProperties, HintsListTheSupportedMechanisms) {
  const std::string sasl = "security.protocol=SASL_SSL\n";
  EXPECT_THAT(refusal(sasl + "sasl.mechanism=NTLM"),
              HasSubstr("SCRAM-SHA-512, OAUTHBEARER, AWS_MSK_IAM or GSSAPI, or"));
  EXPECT_THAT(
      refusal(sasl + "sasl.mechanism=PLAIN\nsasl.jaas.config=a.Custom required;"),
      HasSubstr("PlainLoginModule, ScramLoginModule, OAuthBearerLoginModule, IAMLoginModule"));
}

TEST_F(ClientProperties, OnlyTheProvidersThatAreListedAreResolved) {
  using namespace std::string_literals;
  variables["NAME"] = "from-${env:NAME}";
  const std::string login =
      "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.jaas.config=a.PlainLoginModule "
      "required "
      "username='${env:NAME}' password='${secrets:" +
      file("secrets", "key=value") + ":key}';\n";
  EXPECT_THAT(first_message(*load(login).value()), HasSubstr("${secrets:"));
  EXPECT_EQ(
      first_message(
          *load(
               login +
               "config.providers=env, secrets\nconfig.providers.secrets.class=a.FileConfigProvider")
               .value()),
      "\0from-${env:NAME}\0value"s);
}

TEST_F(ClientProperties, ANewConnectionUsesARotatedPasswordButNeverLessSecurity) {
  const auto with_password = [](const std::string& password) {
    return "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.jaas.config=a."
           "PlainLoginModule required username=u password=" +
           password + ";";
  };
  const auto security = load(with_password("old")).value();
  for (const std::string& text : {with_password("new"), std::string(), with_password("'cut")}) {
    file("client.properties", text);
    EXPECT_FALSE(security->connect({"127.0.0.1", 0}, Clock::now()));
    EXPECT_THAT(first_message(*security), testing::EndsWith("new"));
  }
}

TEST_F(ClientProperties, AnMskLoginSignsForTheBrokersRegionWithTheFirstSourceThatIsSetUp) {
  const std::string host = "b-1.a.b.c2.kafka.eu-west-1.amazonaws.com";
  const auto message = [&](const std::string& options, const std::string& to) {
    return first_message(*load("security.protocol=SASL_SSL\nsasl.mechanism=AWS_MSK_IAM\nsasl.jaas."
                               "config=a.IAMLoginModule required " +
                               options + ";")
                              .value(),
                         to);
  };
  EXPECT_EQ(message("", host), "no AWS credentials were found");
  variables["AWS_SHARED_CREDENTIALS_FILE"] = file(
      "credentials", "[default]\r\naws_access_key_id = FILE\r\naws_secret_access_key = s3cret\r\n");
  EXPECT_THAT(message("", host),
              AllOf(testing::ContainsRegex("FILE/[0-9]+/eu-west-1/kafka-cluster/"),
                    Not(HasSubstr("s3cret"))));
  variables.insert({{"AWS_ACCESS_KEY_ID", "ENV"}, {"AWS_SECRET_ACCESS_KEY", "s3cret"}});
  EXPECT_THAT(message("", host), HasSubstr("ENV/"));
  EXPECT_THAT(message("awsProfileName=default", host), HasSubstr("FILE/"));
  EXPECT_EQ(message("awsProfileName=other", host), "the AWS profile other has no credentials");
  EXPECT_THAT(message("", "kafka.example"), HasSubstr("does not tell the AWS region"));
}

class Scram : public ClientProperties {
 protected:
  std::unique_ptr<auth::SaslExchange> begin(const std::string& mechanism) {
    const auto security =
        load("security.protocol=SASL_PLAINTEXT\nsasl.mechanism=" + mechanism +
             "\nsasl.jaas.config=a.ScramLoginModule required username=user password=pencil;");
    return security.value()->sasl().begin({"broker", Instant::max()}).value();
  }
};

TEST_F(Scram, AServerThatCannotProveItselfIsRefused) {
  const auto exchange = begin("SCRAM-SHA-256");
  const std::string first = exchange->respond("").value().value();
  ASSERT_THAT(first, testing::StartsWith("n,,n=user,r="));
  const std::string nonce = first.substr(first.find("r="));
  const auto proof = exchange->respond(nonce + "server,s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096");
  ASSERT_THAT(proof.value().value(), HasSubstr(",p="));
  const auto end = exchange->respond("v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
  ASSERT_FALSE(end);
  EXPECT_FALSE(end.error().is_retriable());
}

TEST_F(Scram, AnEmptyLastMessageIsNoProof) {
  const auto exchange = begin("SCRAM-SHA-512");
  const std::string first = exchange->respond("").value().value();
  ASSERT_TRUE(exchange->respond(first.substr(first.find("r=")) + "server,s=c2FsdA==,i=4096"));
  EXPECT_FALSE(exchange->respond(""));
}

}  // namespace
}  // namespace topickeeper::kafka::auth
