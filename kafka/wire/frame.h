#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/result.h"
#include "kafka/wire/codec.h"

namespace topickeeper::kafka::wire {

inline constexpr size_t size_prefix = 4;
inline constexpr size_t max_frame_size = size_t{128} << 20;

// A type-erased message, so that a connection does not have to be a template.
using Body = std::function<void(Codec&)>;

// Refers to `message`, which must outlive it.
template <typename Message>
Body body_of(Message& message) {
  return [&message](Codec& codec) { codec(message); };
}

struct Header {
  Api api{};
  int16_t version = 0;
  int32_t correlation = 0;
};

std::string with_size_prefix(std::string bytes);

// The result includes the size prefix.
Result<std::string> encode_request(Header header, const Body& request);

// Fails if the prefix holds a size that no response can have.
Result<size_t> decode_size(std::string_view prefix);

// Fills `response` from `frame`, which excludes the size prefix. Returns the throttle time.
Result<Duration> decode_response(const Header& sent, std::string_view frame, const Body& response);

}  // namespace topickeeper::kafka::wire
