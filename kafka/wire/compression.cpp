#include "kafka/wire/compression.h"

#include <array>
#include <memory>

#include <lz4frame.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include "base/units.h"
#include "kafka/wire/codec.h"

namespace topickeeper::kafka::wire {
namespace {

auto corrupt_input() { return fail(ErrorCode::invalid_response, "cannot be decompressed"); }

auto larger_than(size_t limit) {
  return fail(ErrorCode::invalid_response, "is larger than {} when decompressed",
              exact_size(static_cast<int64_t>(limit)));
}

struct DecoderStep {
  size_t read = 0;
  size_t written = 0;
  bool finished = false;
  bool failed = false;
};

using DecoderBuffer = std::array<char, 65536>;

template <typename Step>
Result<std::string> decode_stream(std::string_view bytes, size_t limit, const Step& step) {
  std::string output;
  DecoderBuffer buffer{};
  for (;;) {
    const DecoderStep done = step(bytes, buffer);
    if (done.failed) return corrupt_input();
    if (output.size() + done.written > limit) return larger_than(limit);
    output.append(buffer.data(), done.written);
    bytes.remove_prefix(done.read);
    if (done.finished) return output;
    if (done.read == 0 && done.written == 0) return corrupt_input();
  }
}

Result<std::string> decode_gzip(std::string_view bytes, size_t limit) {
  constexpr int gzip_header = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + gzip_header) != Z_OK) return corrupt_input();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> guard(&stream, inflateEnd);
  return decode_stream(bytes, limit, [&](std::string_view input, DecoderBuffer& buffer) {
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
    stream.avail_in = static_cast<uInt>(input.size());
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = static_cast<uInt>(buffer.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    return DecoderStep{.read = input.size() - stream.avail_in,
                       .written = buffer.size() - stream.avail_out,
                       .finished = status == Z_STREAM_END,
                       .failed = status < Z_OK};
  });
}

Result<std::string> decode_lz4(std::string_view bytes, size_t limit) {
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION))) return corrupt_input();
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> guard(
      context, LZ4F_freeDecompressionContext);
  return decode_stream(bytes, limit, [&](std::string_view input, DecoderBuffer& buffer) {
    size_t read = input.size();
    size_t written = buffer.size();
    const size_t status =
        LZ4F_decompress(context, buffer.data(), &written, input.data(), &read, nullptr);
    return DecoderStep{.read = read,
                       .written = written,
                       .finished = status == 0,
                       .failed = LZ4F_isError(status) != 0};
  });
}

Result<std::string> decode_zstd(std::string_view bytes, size_t limit) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  if (!context) return corrupt_input();
  return decode_stream(bytes, limit, [&](std::string_view input, DecoderBuffer& buffer) {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
    const size_t status = ZSTD_decompressStream(context.get(), &out, &in);
    // A frame may be followed by another.
    return DecoderStep{.read = in.pos,
                       .written = out.pos,
                       .finished = status == 0 && in.pos == in.size,
                       .failed = ZSTD_isError(status) != 0};
  });
}

Result<void> append_snappy_block(std::string_view block, size_t limit, std::string& output) {
  size_t size = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &size)) return corrupt_input();
  const size_t start = output.size();
  if (size > limit - start) return larger_than(limit);
  output.resize(start + size);
  if (!snappy::RawUncompress(block.data(), block.size(), output.data() + start))
    return corrupt_input();
  return {};
}

// The Java client writes a header followed by size-prefixed blocks. Other clients write a single
// raw block.
Result<std::string> decode_snappy(std::string_view bytes, size_t limit) {
  constexpr std::string_view java_magic("\x82SNAPPY\0", 8);
  std::string output;
  if (!bytes.starts_with(java_magic))
    return append_snappy_block(bytes, limit, output).map([&] { return std::move(output); });
  Codec in = Codec::reader(bytes.substr(java_magic.size()));
  in(unused<int32_t, int32_t>);  // versions
  while (in.ok() && !in.rest().empty()) {
    Bytes block;
    in(block);
    if (auto added = append_snappy_block(block.data, limit, output); !added)
      return fail(added.error());
  }
  if (!in.ok()) return corrupt_input();
  return output;
}

}  // namespace

Result<std::string> decompress(Compression compression, std::string_view bytes, size_t limit) {
  switch (compression) {
    case Compression::none:
      return std::string(bytes);
    case Compression::gzip:
      return decode_gzip(bytes, limit);
    case Compression::snappy:
      return decode_snappy(bytes, limit);
    case Compression::lz4:
      return decode_lz4(bytes, limit);
    case Compression::zstd:
      return decode_zstd(bytes, limit);
  }
  return fail(ErrorCode::invalid_response, "is compressed in an unknown way");
}

}  // namespace topickeeper::kafka::wire
