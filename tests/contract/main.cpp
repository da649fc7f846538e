#include <array>
#include <thread>

#include "kafka/admin/backend.h"
#include "tests/contract/contract.h"
#include "tests/unit/support/fake_cluster.h"
#include "zk/read/reader.h"
#include "zk/write/writer.h"

namespace topickeeper::testing {
namespace {

constexpr Duration timeout = std::chrono::seconds(30);

TestBackend in_memory(const std::string& name, BackendKind backend_kind) {
  State state{.cluster_id = "memory", .brokers = {{1, {"a"}}, {2, {"b"}}, {3, {"c"}}}};
  state.topics["held"] = {.identity = {"held"}, .assignment = {{1}}};
  const auto cluster = std::make_shared<FakeCluster>(std::move(state), backend_kind);
  return {name,
          {cluster, cluster, cluster},
          [cluster] { cluster->tick(); },
          [cluster](const std::string&, Copying copying) {
            cluster->copying_works = copying == Copying::allowed;
          },
          "held"};
}

void pause_briefly() { std::this_thread::sleep_for(Duration(50)); }

// Sets or removes a throttle so low that broker 2 cannot finish copying the topic.
void throttle_copying(const Backend& backend, const std::string& topic, Copying copying) {
  const bool blocked = copying == Copying::blocked;
  const auto change = [&](const ResourceKey& resource, const char* key, const char* value) {
    ConfigChange one{key};
    (blocked ? one.to : one.from) = value;
    const std::array<Write, 1> alter = {AlterConfig{resource, {}, {one}}};
    const WriteOutcome outcome = backend.writer->write(alter).at(0);
    EXPECT_EQ(outcome.kind, WriteOutcome::Kind::accepted) << outcome.reason;
  };
  change(topic_key(topic), "leader.replication.throttled.replicas", "0:1");
  change(topic_key(topic), "follower.replication.throttled.replicas", "0:2");
  change(broker_key(1), "leader.replication.throttled.rate", "1000");
  change(broker_key(2), "follower.replication.throttled.rate", "1000");
  // Over ZooKeeper there is no way to tell when the brokers have applied the throttle.
  if (blocked) std::this_thread::sleep_for(std::chrono::seconds(2));
}

TestBackend real(std::string name, const Backend& backend, std::string held_topic) {
  return {std::move(name), backend, pause_briefly, std::bind_front(throttle_copying, backend),
          std::move(held_topic)};
}

Result<TestBackend> connect(std::string_view flag, const std::string& address,
                            std::string held_topic) {
  const auto security = kafka::load_security("", {});
  if (!security) return fail(security.error());
  if (flag == "--bootstrap-server") {
    return kafka::open_backend({address, *security, timeout, "_topickeeper"})
        .map([&](const Backend& backend) { return real("Admin", backend, held_topic); });
  }
  if (flag != "--zookeeper") return fail("unknown flag {}", flag);
  return zk::parse_address(address).map([&](const zk::Address& parsed) {
    const auto client =
        std::make_shared<zk::Client>(zk::ConnectOptions{.address = parsed, .timeout = timeout});
    const auto writer = [&] { return std::make_shared<zk::ZooKeeperWriter>(client); };
    TestBackend tested =
        real("ZooKeeper",
             {zk::make_reader(client),
              kafka::open_inspector({.security = *security, .timeout = timeout}), writer()},
             held_topic);
    tested.concurrent_writer = writer();
    return tested;
  });
}

Result<void> choose_backends(std::vector<std::string> words) {
  std::erase_if(words, [](const std::string& word) { return word.starts_with("--gtest"); });
  if (words.empty()) {
    test_backends() = {in_memory("MemoryLikeZooKeeper", BackendKind::zookeeper),
                       in_memory("MemoryLikeAdmin", BackendKind::admin)};
    return {};
  }
  if (words.size() != 3) {
    return fail(
        "usage: contract_tests [--zookeeper|--bootstrap-server ADDRESS TOPIC]\n"
        "TOPIC has one partition, on broker 1, with several megabytes of records");
  }
  auto tested = connect(words[0], words[1], words[2]);
  if (!tested) return fail(tested.error());
  test_backends() = {*tested};
  return tested->backend.reader->read_cluster().map([](const State&) {});
}

}  // namespace
}  // namespace topickeeper::testing

int main(int argc, char** argv) {
  // The back ends have to be chosen first, because GoogleTest lists them when it starts.
  if (auto chosen = topickeeper::testing::choose_backends({argv + 1, argv + argc}); !chosen) {
    fmt::print(stderr, "{}\n", chosen.error().message);
    return 1;
  }
  ::testing::InitGoogleMock(&argc, argv);
  const int status = RUN_ALL_TESTS();
  topickeeper::testing::test_backends().clear();
  return status;
}
