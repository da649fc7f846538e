// Reads arbitrary bytes as sasl.jaas.config and as a JAAS file. A login module must read the same
// in both.
#include "kafka/auth/jaas.h"

#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace topickeeper::kafka::auth;
  const std::string text(data, data + size);
  (void)parse_jaas_section(text, "Client");
  const auto alone = parse_jaas(text);
  if (!alone) return 0;
  const auto in_file = parse_jaas_section("Client {" + text + "\n};", "Client");
  if (in_file && (in_file->class_name != alone->class_name || in_file->options != alone->options))
    std::abort();
  return 0;
}
