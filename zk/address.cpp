#include "zk/address.h"

#include "base/text.h"

namespace topickeeper::zk {

Result<Address> parse_address(std::string_view text) {
  text = trim(text);
  const std::string form =
      "the form is HOST:PORT[,HOST:PORT...][/CHROOT], with the chroot once, last";
  // Not echoed, since it would hold a password.
  if (text.find('@') != std::string_view::npos) {
    return fail(Error{"a ZooKeeper address cannot hold credentials", form});
  }
  const auto bad = [&](std::string_view why) {
    return fail(Error{fmt::format("bad ZooKeeper address '{}': {}", text, why), form});
  };
  Address address{std::string(text)};
  const size_t slash = text.find('/');
  if (slash != std::string_view::npos) {
    address.chroot = text.substr(slash);
    if (address.chroot.ends_with('/')) address.chroot.pop_back();
    if (address.chroot.find("//") != std::string::npos ||
        address.chroot.find_first_of(",:") != std::string::npos) {
      return bad("the chroot is not a path");
    }
  }
  for (std::string_view entry : split(text.substr(0, slash), ',')) {
    entry = trim(entry);
    Server server;
    const size_t colon = entry.rfind(':');
    if (colon != std::string_view::npos && !entry.ends_with(']')) {
      const auto port = parse_integer(entry.substr(colon + 1));
      if (!port || *port < 1 || *port > 65535) return bad("the port is not from 1 to 65535");
      server.port = static_cast<int>(*port);
      entry = entry.substr(0, colon);
    }
    if (entry.starts_with('[') && entry.ends_with(']')) entry = entry.substr(1, entry.size() - 2);
    if (entry.empty()) return bad("a host is missing");
    server.host = entry;
    address.servers.push_back(std::move(server));
  }
  return address;
}

}  // namespace topickeeper::zk
