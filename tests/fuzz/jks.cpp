// Reads arbitrary bytes as a JKS trust store and key store. A fuzzer cannot guess the store's
// digest, so it is also read without the password that would have the digest checked.
#include "kafka/auth/jks.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace topickeeper::kafka::auth;
  const std::string bytes(data, data + size);
  if (!is_jks(bytes)) return -1;
  (void)read_jks(bytes, {});
  (void)read_jks(bytes, {.password = "changeit"});
  (void)read_jks(bytes, {.key_password = "changeit", .wants_key = true});
  return 0;
}
