#include <gtest/gtest.h>

#include "kafka/wire/frame.h"
#include "kafka/wire/messages/configs.h"
#include "kafka/wire/messages/handshake.h"
#include "kafka/wire/messages/replicas.h"
#include "kafka/wire/messages/topics.h"

namespace topickeeper::kafka::wire {
namespace {

using namespace std::string_literals;

TEST(LogDirs, ABrokerIsCordonedOnlyIfNoDirectoryTakesReplicas) {
  const auto is_cordoned = [](std::vector<DescribeLogDirs::LogDir> dirs) {
    return DescribeLogDirs::Response{.dirs = std::move(dirs)}.is_cordoned();
  };
  const DescribeLogDirs::LogDir open;
  const DescribeLogDirs::LogDir cordoned{.cordoned = true};
  const DescribeLogDirs::LogDir failed{.status = {56}};  // KAFKA_STORAGE_ERROR
  EXPECT_TRUE(is_cordoned({cordoned, cordoned}));
  EXPECT_TRUE(is_cordoned({cordoned, failed}));
  EXPECT_FALSE(is_cordoned({cordoned, open}));
  EXPECT_FALSE(is_cordoned({}));  // as when we may not describe the cluster
}

struct Sample {
  std::optional<std::string> name{};
  std::vector<int16_t> numbers{};
  int8_t late = 0;
  void fields(Codec& c) {
    c(name, numbers);
    c.since(1, late);
  }
};

template <typename Message>
std::string encoded(Message message, int version, Encoding encoding) {
  Codec codec = Codec::writer(version, encoding);
  codec(message);
  return codec.written();
}

TEST(WireCodec, DescribeTopicOverridesKeepsOnlyOverrides) {
  DescribeConfigs::Response sent{
      {{.name = "orders",
        .entries = {{"a", "1", ConfigSource::dynamic_default_broker, {{"b", "2"}}},
                    {"c", std::nullopt, ConfigSource::dynamic_topic}}}}};
  Codec out = Codec::writer(4, Encoding::flexible);
  out(sent);
  DescribeTopicOverrides::Response read;
  Codec::reader(out.written(), 4, Encoding::flexible)(read);
  const auto& entries = read.results.at(0).entries;
  ASSERT_EQ(entries.size(), 1U);
  EXPECT_EQ(entries[0].key, "c");
  EXPECT_EQ(entries[0].value, std::nullopt);
  EXPECT_TRUE(entries[0].synonyms.empty());
}

TEST(WireCodec, WritesBothEncodings) {
  EXPECT_EQ(encoded(Sample{"x", {258}, 7}, 0, Encoding::classic), "\0\1x\0\0\0\1\1\2"s);
  EXPECT_EQ(encoded(Sample{"x", {258}, 7}, 1, Encoding::flexible), "\2x\2\1\2\7\0"s);
  EXPECT_EQ(encoded(Sample{}, 0, Encoding::classic), "\xff\xff\0\0\0\0"s);
  EXPECT_EQ(encoded(Sample{}, 0, Encoding::flexible), "\0\1\0"s);
}

TEST(WireCodec, SkipsTaggedFields) {
  const std::string bytes = "\2x\1\1\5\2zz!"s;
  Sample sample;
  Codec codec = Codec::reader(bytes, 0, Encoding::flexible);
  codec(sample);
  EXPECT_TRUE(codec.ok());
  EXPECT_EQ(sample.name, "x");
  EXPECT_EQ(codec.rest(), "!");
}

TEST(WireCodec, RejectsInvalidLengths) {
  struct Case {
    const char* name;
    Encoding encoding;
    std::string bytes;
  };
  const std::vector<Case> cases = {
      {"a string longer than the frame", Encoding::classic, "\x7f\xffx"s},
      {"a negative length", Encoding::classic, "\xff\xfe\0\0\0\0"s},
      {"two billion elements", Encoding::classic, "\0\0\x7f\xff\xff\xff"s},
      {"an endless varint", Encoding::flexible, std::string(20, '\xff')},
      {"a tagged field longer than the frame", Encoding::flexible, "\1\1\1\0\x7f"s},
      {"four billion tagged fields", Encoding::flexible, "\1\1\xff\xff\xff\xff\x0f"s},
  };
  for (const Case& c : cases) {
    Sample sample;
    Codec codec = Codec::reader(c.bytes, 0, c.encoding);
    codec(sample);
    EXPECT_FALSE(codec.ok()) << c.name;
    EXPECT_TRUE(sample.numbers.empty()) << c.name;
  }
}

TEST(WireCodec, FormatsTopicIdsAsKafkaDoes) {
  Uuid id;
  EXPECT_EQ(to_string(id), "");
  id.bytes.back() = 1;
  EXPECT_EQ(to_string(id), "AAAAAAAAAAAAAAAAAAAAAQ");
  id.bytes.front() = 0xfb;
  id.bytes[1] = 0xff;
  EXPECT_EQ(to_string(id), "-_8AAAAAAAAAAAAAAAAAAQ");
}

TEST(WireFrame, MetadataNeverAsksToCreateATopic) {
  auto request = Metadata::for_topics(std::vector{"x"s});
  EXPECT_EQ(encode_request({Metadata::api, 4, 7}, body_of(request)),
            "\0\0\0\x1d\0\3\0\4\0\0\0\7\0\x0btopickeeper\0\0\0\1\0\1x\0"s);
}

TEST(WireFrame, RefusesAStringThatDoesNotFitItsLength) {
  SaslHandshake request{std::string(40'000, 'x')};
  EXPECT_FALSE(encode_request({SaslHandshake::api, 1, 1}, body_of(request)));
}

TEST(WireFrame, CapsTheSize) {
  EXPECT_EQ(decode_size("\0\0\1\0"s), 256U);
  EXPECT_FALSE(decode_size("HTTP"));
  EXPECT_FALSE(decode_size("\xff\xff\xff\xff"));
}

TEST(WireFrame, AcceptsOnlyTheWholeReplyToTheRequest) {
  const Metadata::Response reply{.brokers = {{1, "host", 9092, "a"}},
                                 .topics = {{.name = "orders", .partitions = {{.replicas = {1}}}}}};
  for (int16_t version = Metadata::api.oldest; version <= Metadata::api.newest; ++version) {
    const Encoding encoding = Metadata::api.encoding_at(version);
    const std::string frame = (encoding == Encoding::flexible ? "\0\0\0\7\0"s : "\0\0\0\7"s) +
                              encoded(reply, version, encoding);
    const auto decodes = [&](size_t size, int32_t correlation) {
      Metadata::Response response;
      return decode_response({Metadata::api, version, correlation}, frame.substr(0, size),
                             body_of(response))
          .has_value();
    };
    EXPECT_TRUE(decodes(frame.size(), 7)) << version;
    EXPECT_FALSE(decodes(frame.size(), 8)) << version;
    for (size_t size = 0; size < frame.size(); ++size) EXPECT_FALSE(decodes(size, 7)) << size;
  }
}

TEST(WireStatus, NamesTheErrorOrTheMissingAcl) {
  EXPECT_EQ((Status{40, "bad key"}.error("unused").message), "INVALID_CONFIG: bad key");
  EXPECT_EQ(Status{29}.error("Create on topic x").message,
            "not authorised: this needs the ACL Create on topic x (TOPIC_AUTHORIZATION_FAILED)");
  EXPECT_FALSE(Status{999}.error().is_retriable());
  EXPECT_TRUE(Status{41}.error().is_retriable());
}

TEST(WireStatus, MapsKafkaErrorCodes) {
  EXPECT_EQ(Status{7}.error().code, ErrorCode::timed_out);
  EXPECT_EQ(Status{30}.error().code, ErrorCode::unauthorized);
  EXPECT_EQ(Status{35}.error().code, ErrorCode::unsupported);
  EXPECT_EQ(Status{41}.error().code, ErrorCode::unavailable);
  EXPECT_EQ(Status{58}.error().code, ErrorCode::unauthenticated);
  EXPECT_EQ(Status{999}.error().code, ErrorCode::rejected);
}

}  // namespace
}  // namespace topickeeper::kafka::wire
