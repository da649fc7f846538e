#include <gtest/gtest.h>
#include <lz4frame.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include "kafka/wire/codec.h"
#include "kafka/wire/compression.h"

namespace topickeeper::kafka::wire {
namespace {

std::string gzipped(std::string text) {
  std::string bytes(text.size(), '\0');
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = bytes.size();
  deflate(&stream, Z_FINISH);
  bytes.resize(stream.total_out);
  deflateEnd(&stream);
  return bytes;
}

std::vector<std::pair<Compression, std::string>> compressed_forms(const std::string& text) {
  std::string zstd(text.size(), '\0');
  zstd.resize(ZSTD_compress(zstd.data(), zstd.size(), text.data(), text.size(), 1));
  std::string lz4(LZ4F_compressFrameBound(text.size(), nullptr), '\0');
  lz4.resize(LZ4F_compressFrame(lz4.data(), lz4.size(), text.data(), text.size(), nullptr));
  std::string bare;
  snappy::Compress(text.data(), text.size(), &bare);

  Codec framed = Codec::writer();
  framed.append({"\x82SNAPPY\0\0\0\0\1\0\0\0\1", 16});
  for (const std::string& part : {text.substr(0, 1000), text.substr(1000)}) {
    Bytes block;
    snappy::Compress(part.data(), part.size(), &block.data);
    framed(block);
  }
  return {{Compression::gzip, gzipped(text)},
          {Compression::snappy, bare},
          {Compression::snappy, framed.written()},
          {Compression::lz4, lz4},
          {Compression::zstd, zstd}};
}

TEST(Compression, DecompressesFullyOrFails) {
  std::string text;
  for (int i = 0; i < 30000; ++i) text += "record " + std::to_string(i % 100);
  for (const auto& [compression, bytes] : compressed_forms(text)) {
    SCOPED_TRACE(static_cast<int>(compression));
    EXPECT_TRUE(decompress(compression, bytes, text.size()) == text);
    EXPECT_FALSE(decompress(compression, bytes, text.size() - 1));
    EXPECT_FALSE(decompress(compression, bytes.substr(0, bytes.size() - 1), text.size()));
    EXPECT_FALSE(decompress(compression, "", text.size()));
  }
  EXPECT_FALSE(decompress(static_cast<Compression>(5), "x", 1));
}

}  // namespace
}  // namespace topickeeper::kafka::wire
