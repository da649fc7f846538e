#include "cli/zookeeper_credentials.h"

#include "kafka/auth/zookeeper_login.h"
#include "zk/client/client.h"

namespace topickeeper {
namespace {

Result<std::string> zookeeper_digest(const std::string& file, const Environment& environment) {
  auto digest = read_secret(file, zookeeper_auth_variable, environment);
  if (!digest || digest->empty() || digest->find(':') != std::string::npos) return digest;
  return fail("{} must hold user:password", file.empty() ? zookeeper_auth_variable : file);
}

Result<zk::Credentials> read_zookeeper_credentials(const ZooKeeperFiles& paths,
                                                   const Environment& environment,
                                                   SourceFiles& files,
                                                   const zk::Credentials* previous) {
  files.add(paths.auth);
  const auto digest = zookeeper_digest(paths.auth, environment);
  if (!digest) return fail(digest.error());
  const auto login =
      kafka::auth::load_zookeeper_login(paths.tls_config, paths.jaas, environment, files);
  if (!login) return fail(login.error());
  if (previous && previous->tls && !login->tls)
    return fail("{}: turning TLS off needs a restart", paths.tls_config);
  zk::Credentials credentials{.digest = *digest, .tls = login->tls};
  if (login->sasl.begin) {
    credentials.begin_sasl = [begin = login->sasl.begin](const std::string& host) {
      return begin({.host = host});
    };
  }
  return zk::check_build_supports(credentials).map([&] { return credentials; });
}

}  // namespace

Result<std::shared_ptr<Reloaded<zk::Credentials>>> load_zookeeper_credentials(
    const ZooKeeperFiles& paths, const Environment& environment) {
  return Reloaded<zk::Credentials>::load([=](SourceFiles& files, const zk::Credentials* previous) {
    return read_zookeeper_credentials(paths, environment, files, previous);
  });
}

}  // namespace topickeeper
