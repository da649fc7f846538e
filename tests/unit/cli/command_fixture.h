#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "cluster/groups.h"
#include "tests/unit/support/fake_cluster.h"

namespace topickeeper::testing {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// Consumer groups in memory. Every topic has two partitions, whose logs run from 10 to 20.
class FakeGroups : public ConsumerGroups, public OffsetReader {
 public:
  ByName<ConsumerGroup> groups;
  bool loses_commits = false;

  Result<std::vector<std::string>> list() override;
  Result<std::optional<ConsumerGroup>> describe(const std::string& name) override;
  Result<void> commit(const std::string& name, const GroupOffsets& offsets) override;
  Result<void> remove(const std::string& name) override;
  Result<void> remove_offsets(const std::string& name,
                              const std::vector<TopicPartition>& partitions) override;
  Result<int> count_partitions(const std::string& topic, Duration wait) override;
  LogOffsets offsets_at(const std::vector<TopicPartition>& partitions, int64_t time_ms) override;
};

struct CommandOutput {
  int exit = 0;
  std::string out{};
  std::string err{};
};

// Runs command lines against a cluster in memory. It has three brokers, and a topic `orders` with
// two partitions and a retention of seven days. The environment names it as the bootstrap server.
class CommandTest : public ::testing::Test {
 protected:
  CommandTest();
  ~CommandTest() override;

  // The words of `line` are separated by single spaces. A word "@name" is the path of that file.
  CommandOutput run(const std::string& line);

  // Writes a file in the test's own folder.
  void write(const std::string& name, const std::string& content) const;
  // The content of such a file, or nothing if it cannot be read.
  std::optional<std::string> read(const std::string& name) const;
  // Writes the file t.yaml. `topics` is the inside of a YAML list.
  void declare(const std::string& topics) const;

  FakeCluster cluster;
  std::shared_ptr<FakeGroups> consumers = std::make_shared<FakeGroups>();
  std::map<std::string, std::string> environment = {{"TOPICKEEPER_BOOTSTRAP_SERVER", "fake:9092"}};
  // Gives the answer to a prompt. Without it, there is no terminal.
  std::function<std::string()> answer;
  int connections = 0;

 private:
  std::filesystem::path folder_;
};

}  // namespace topickeeper::testing
