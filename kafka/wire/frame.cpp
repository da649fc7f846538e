#include "kafka/wire/frame.h"

#include "kafka/wire/messages/handshake.h"

namespace topickeeper::kafka::wire {

std::string with_size_prefix(std::string bytes) {
  Bytes frame{std::move(bytes)};
  Codec framed = Codec::writer();
  framed(frame);
  return framed.written();
}

Result<std::string> encode_request(Header header, const Body& request) {
  // The client id keeps its classic encoding in every version.
  std::string client_id = "topickeeper";
  Codec head = Codec::writer();
  head(header.api.key, header.version, header.correlation, client_id);

  Codec body = Codec::writer(header.version, header.api.encoding_at(header.version));
  body.tagged_fields();  // the end of the header
  request(body);
  if (!body.ok() || body.written().size() > max_frame_size)
    return fail(ErrorCode::invalid_input, "a value is too long for a {} request", header.api.name);
  return with_size_prefix(head.written() + body.written());
}

Result<size_t> decode_size(std::string_view prefix) {
  uint32_t size = 0;
  Codec::reader(prefix)(size);
  if (size > max_frame_size)
    return fail("it announced a reply of {} bytes, so it may not be a Kafka broker", size);
  return size;
}

Result<Duration> decode_response(const Header& sent, std::string_view frame, const Body& response) {
  Codec codec = Codec::reader(frame, sent.version, sent.api.encoding_at(sent.version));
  int32_t correlation = 0;
  codec(correlation);
  if (correlation != sent.correlation) return fail("it replied to another request");
  // An ApiVersions response has the classic header in every version.
  if (sent.api.key != ApiVersions::api.key) codec.tagged_fields();
  response(codec);
  if (!codec.ok()) return fail("its {} v{} reply is malformed", sent.api.name, sent.version);
  return Duration(codec.throttle_ms);
}

}  // namespace topickeeper::kafka::wire
