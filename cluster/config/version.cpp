#include "cluster/config/version.h"

#include <array>

#include "base/text.h"

namespace topickeeper {

Result<KafkaVersion> parse_kafka_version(std::string_view text) {
  const auto pieces = split(trim(text), '.');
  std::array<int, 4> numbers{};  // releases before 1.0 had four
  bool valid = pieces.size() >= 2 && pieces.size() <= (pieces[0] == "0" ? 4U : 3U);
  for (size_t i = 0; valid && i < pieces.size(); ++i) {
    const int64_t number = parse_integer(pieces[i]).value_or(-1);
    valid = number >= 0 && number < 100;
    numbers[i] = static_cast<int>(number);
  }
  if (!valid) {
    return fail(Error{fmt::format("'{}' is not a Kafka version", text),
                      "write it like 2.8, 3.9.1 or 0.10.2"});
  }
  return KafkaVersion{numbers[0], numbers[1], numbers[2]};
}

std::string to_string(const KafkaVersion& version) {
  if (version.major > 0 && version.patch == 0)
    return fmt::format("{}.{}", version.major, version.minor);
  return fmt::format("{}.{}.{}", version.major, version.minor, version.patch);
}

}  // namespace topickeeper
