#pragma once

#include <string_view>

namespace topickeeper {

// Sends one datagram without waiting, and ignores any failure. A path that starts with a zero byte
// is in Linux's abstract namespace.
void send_unix_datagram(std::string_view path, std::string_view message);

}  // namespace topickeeper
