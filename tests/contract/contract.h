#pragma once

#include <functional>

#include <gmock/gmock.h>

#include "base/lookup.h"
#include "cluster/ports.h"

namespace topickeeper::testing {

enum class Copying { blocked, allowed };

// A back end to test. Its cluster has live brokers 1, 2 and 3 in racks a, b and c.
struct TestBackend {
  std::string name;
  Backend backend;
  // Gives the cluster a moment to do its work.
  std::function<void()> pause;
  // Stops moves from finishing, or lets them finish. `topic` has one partition, on broker 1.
  std::function<void(const std::string& topic, Copying copying)> set_copying;
  std::string held_topic;  // an existing topic for `set_copying`
  // Stands for another process. It has to be a separate writer if the writer keeps any state.
  std::shared_ptr<Writer> concurrent_writer = backend.writer;
};

// The back ends that the command line selects.
std::vector<TestBackend>& test_backends();

// Tests of what the ports promise for every back end. Each leaves the cluster as it found it.
class Contract : public ::testing::TestWithParam<size_t> {
 protected:
  using Kind = WriteOutcome::Kind;

  void TearDown() override;

  static const TestBackend& tested() { return test_backends().at(GetParam()); }
  static Reader& reader() { return *tested().backend.reader; }

  // Reads a resource and its health until `holds` is true. Throws if that takes too long.
  static State await(const ResourceKey& resource, const std::function<bool(const State&)>& holds);
  static State read(const ResourceKey& resource);
  static TopicState await_topic(const std::string& name,
                                const std::function<bool(const TopicState&)>& holds);

  // Resends each write whose outcome is `retry`.
  static std::vector<Kind> write_all(const std::vector<Write>& writes);
  static Kind write(const Write& one) { return write_all({one}).front(); }

  // Each returns once Kafka has acted.
  TopicState create(const Assignment& assignment, const ConfigMap& config = {}) const;
  static void remove(const std::string& name);

  const std::string topic = unique_name();
  const std::string other = topic + "_other";

 private:
  static std::string unique_name();
};

}  // namespace topickeeper::testing
