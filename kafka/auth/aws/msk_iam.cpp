#include <nlohmann/json.hpp>

#include "base/encoding.h"
#include "base/text.h"
#include "kafka/auth/aws/credentials.h"
#include "kafka/auth/oauth.h"

// Amazon MSK's IAM login. Its proof is a signed request for kafka-cluster:Connect, sent either as
// JSON under the mechanism AWS_MSK_IAM or as a URL in an OAUTHBEARER token.
namespace topickeeper::kafka::auth {
namespace {

constexpr const char* msk_failure_hint =
    "check the IAM identity's kafka-cluster:Connect permission, the region and this machine's "
    "clock";

// "eu-west-1" for "b-1.name.abc.c2.kafka.eu-west-1.amazonaws.com". Empty for a custom domain.
std::string region_in_host(const std::string& host) {
  const size_t end = host.rfind(".amazonaws.com");
  if (end == std::string::npos) return "";
  const std::string before = host.substr(0, end);
  return before.substr(before.rfind('.') + 1);
}

// Thread-safe.
class MskSigner {
 public:
  explicit MskSigner(const SaslConfig& config)
      : environment_(config.environment),
        profile_(config.option("awsProfileName")),
        role_{config.option("awsRoleArn"), config.option("awsRoleSessionName"),
              config.option("awsRoleExternalId")},
        sts_region_(config.option("awsStsRegion")) {}

  Result<std::string> payload(const LoginRequest& request) {
    return region_for(request.host)
        .and_then(
            [&](const std::string& region) { return sign(request.host, region, request.deadline); })
        .map([&](const aws::Query& query) {
          nlohmann::json fields = {
              {"version", "2020_10_22"}, {"host", request.host}, {"user-agent", "topickeeper"}};
          for (const auto& [name, value] : query) fields[lower_case(name)] = value;
          return fields.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
        });
  }

  Result<std::string> token(const LoginRequest& request) {
    auto region = region_for(request.host);
    if (!region) return region;
    const std::string host = fmt::format("kafka.{}.amazonaws.com", *region);
    return sign(host, *region, request.deadline).map([&](const aws::Query& query) {
      return to_base64url(
          fmt::format("https://{}/?{}&User-Agent=topickeeper", host, aws::to_string(query)));
    });
  }

 private:
  Result<std::string> region_for(const std::string& host) const {
    std::string region = region_in_host(host);
    if (region.empty()) region = aws::configured_region(environment_, profile_);
    if (!region.empty()) return region;
    return fail(Error{fmt::format("the name {} does not tell the AWS region", printable(host)),
                      "set AWS_REGION", ErrorCode::invalid_input});
  }

  Result<aws::Query> sign(const std::string& host, const std::string& region, Instant deadline) {
    const aws::CredentialRequest request{environment_, profile_, role_,
                                         sts_region_.empty() ? region : sts_region_, deadline};
    return credentials_.get(deadline, [&] { return aws::fetch_credentials(request); })
        .map([&](const aws::Credentials& credentials) {
          return aws::presign(
              {host, region, "kafka-cluster", {{"Action", "kafka-cluster:Connect"}}}, credentials);
        });
  }

  Environment environment_;
  std::string profile_;
  aws::Role role_;
  std::string sts_region_;
  Renewed<aws::Credentials> credentials_;
};

}  // namespace

Result<SaslLogin> load_msk_iam(const SaslConfig& config) {
  // Ignoring these would log in as someone else.
  if (!config.option("awsRoleAccessKeyId").empty())
    return config.properties.reject(jaas_key, "awsRoleAccessKeyId is not supported",
                                    "put the keys in the environment or a profile");
  const auto signer = std::make_shared<MskSigner>(config);
  SaslLogin login =
      bearer_login([signer](const LoginRequest& request) { return signer->token(request); }, {},
                   msk_failure_hint);
  if (config.mechanism == login.mechanism) return login;
  // librdkafka lacks this mechanism, so it keeps the tokens. MSK's listener takes both.
  login.mechanism = config.mechanism;
  login.begin = [signer](const LoginRequest& request) {
    return signer->payload(request).map([](std::string payload) {
      return single_message_exchange(std::move(payload), msk_failure_hint);
    });
  };
  return login;
}

}  // namespace topickeeper::kafka::auth
