#include "base/text.h"
#include "zk/types.h"

namespace topickeeper::zk {

Result<Address> parse_address(std::string_view text) {
  text = trim(text);
  const std::string form =
      "the form is HOST:PORT[,HOST:PORT...][/CHROOT], with the chroot once, last";
  // The address is not shown, because it may hold a password.
  if (text.find('@') != std::string_view::npos)
    return fail(Error{"a ZooKeeper address cannot hold credentials", form});
  const auto invalid = [&](std::string_view why) {
    return fail(Error{fmt::format("bad ZooKeeper address '{}': {}", text, why), form});
  };
  Address address{std::string(text)};
  const size_t slash = text.find('/');
  if (slash != std::string_view::npos) {
    address.chroot = text.substr(slash);
    if (address.chroot.ends_with('/')) address.chroot.pop_back();
    if (address.chroot.find("//") != std::string::npos ||
        address.chroot.find_first_of(",:") != std::string::npos) {
      return invalid("the chroot is not a path");
    }
  }
  constexpr int default_port = 2181;
  for (const std::string_view entry : split(text.substr(0, slash), ',')) {
    auto server = parse_host_port(trim(entry), default_port);
    if (!server || server->port == 0) return invalid("the port is not from 1 to 65535");
    if (server->host.empty()) return invalid("a host is missing");
    address.servers.push_back(std::move(*server));
  }
  return address;
}

}  // namespace topickeeper::zk
