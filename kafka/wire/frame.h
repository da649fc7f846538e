#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/result.h"
#include "kafka/wire/codec.h"

// The size and header around each request and reply.
namespace topickeeper::kafka::wire {

inline constexpr size_t size_prefix = 4;
inline constexpr size_t max_frame_size = size_t{128} << 20;

// Any message, so that what carries messages need not be a template.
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

// With its size prefix.
Result<std::string> encode_request(Header header, const Body& request);

// The size that a prefix announces, if a reply can have it.
Result<size_t> decode_size(std::string_view prefix);

// Fills `response` from the frame after its prefix. Returns how long the broker wants us quiet.
Result<Duration> decode_response(const Header& sent, std::string_view frame, const Body& response);

}  // namespace topickeeper::kafka::wire
