#pragma once

#include <functional>

#include <gmock/gmock.h>

#include "base/lookup.h"
#include "cluster/ports.h"

namespace topickeeper::testing {

// A cluster with live brokers 1, 2 and 3 in racks a, b and c.
struct Subject {
  std::string name;
  Backend backend;
  // Lets the cluster get on with its work for a moment.
  std::function<void()> pause;
  // Stops moves from finishing, or lets them again. `topic` has one partition, on broker 1.
  std::function<void(const std::string& topic, bool held)> hold_moves;
  std::string held_topic;  // that topic, which exists already
  std::shared_ptr<Writer> rival =
      backend.writer;  // another process's, where a writer remembers anything
};

// Those that the command line names.
std::vector<Subject>& subjects();

// What the ports promise, whatever is behind them. Each test leaves the cluster as it found it.
class Contract : public ::testing::TestWithParam<size_t> {
 protected:
  using Kind = WriteOutcome::Kind;

  void TearDown() override;

  static const Subject& subject() { return subjects().at(GetParam()); }
  static Reader& reader() { return *subject().backend.reader; }

  // Reads a resource with its health until `holds`, and throws if that takes too long.
  static State await(const ResourceKey& resource, const std::function<bool(const State&)>& holds);
  static State read(const ResourceKey& resource);
  static TopicState await_topic(const std::string& name,
                                const std::function<bool(const TopicState&)>& holds);

  // Sends again what comes back as `retry`.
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
