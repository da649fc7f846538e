#include "tests/unit/cli/command_fixture.h"

#include <sstream>

#include "base/os/files.h"
#include "base/text.h"
#include "cli/command.h"
#include "tests/unit/support/builders.h"

namespace topickeeper::testing {

Result<std::vector<std::string>> FakeGroups::list() {
  std::vector<std::string> names;
  names.reserve(groups.size());
  for (const auto& [name, group] : groups) names.push_back(name);
  return names;
}

Result<std::optional<ConsumerGroup>> FakeGroups::describe(const std::string& name) {
  return value_in(groups, name);
}

Result<void> FakeGroups::commit(const std::string& name, const GroupOffsets& offsets) {
  if (loses_commits) return {};
  groups[name].name = name;
  for (const auto& [partition, offset] : offsets) groups[name].offsets[partition] = offset;
  return {};
}

Result<void> FakeGroups::remove(const std::string& name) {
  groups.erase(name);
  return {};
}

Result<void> FakeGroups::remove_offsets(const std::string& name,
                                        const std::vector<TopicPartition>& partitions) {
  for (const TopicPartition& partition : partitions) groups.at(name).offsets.erase(partition);
  return {};
}

Result<int> FakeGroups::count_partitions(const std::string& /*topic*/, Duration /*wait*/) {
  return 2;
}

LogOffsets FakeGroups::offsets_at(const std::vector<TopicPartition>& partitions, int64_t time_ms) {
  LogOffsets offsets;
  for (const TopicPartition& partition : partitions)
    offsets[partition] = time_ms == OffsetReader::start ? 10 : 20;
  return offsets;
}

CommandTest::CommandTest()
    : cluster(cluster_in_racks(), BackendKind::admin),
      folder_(::testing::TempDir() + "topickeeper-" + random_id()) {
  std::filesystem::create_directories(folder_);
  add_topic(cluster.state, "orders", {{1, 2}, {2, 3}}, {{"retention.ms", "604800000"}});
  cluster.tick();
  // The controller acts on each write at once, so that no test has to wait.
  cluster.intercept = [this](const Write& /*write*/, const std::function<WriteOutcome()>& make) {
    WriteOutcome outcome = make();
    cluster.tick();
    return outcome;
  };
}

CommandTest::~CommandTest() { std::filesystem::remove_all(folder_); }

void CommandTest::write(const std::string& name, const std::string& content) const {
  ASSERT_TRUE(write_file(folder_ / name, content));
}

std::optional<std::string> CommandTest::read(const std::string& name) const {
  const auto content = read_file(folder_ / name, 1'000'000);
  return content ? std::optional(*content) : std::nullopt;
}

void CommandTest::declare(const std::string& topics) const {
  write("t.yaml", "topics: [" + topics + "]\n");
}

CommandOutput CommandTest::run(const std::string& line) {
  std::vector<std::string> words = {"topickeeper"};
  for (const std::string_view word : split(line, ' '))
    words.push_back(word.starts_with('@') ? (folder_ / word.substr(1)).string()
                                          : std::string(word));
  std::vector<const char*> argv;
  argv.reserve(words.size());
  for (const std::string& word : words) argv.push_back(word.c_str());

  std::ostringstream out;
  std::ostringstream err;
  Context context{
      .printer = Printer({out}, {err}),
      .environment =
          [&](const std::string& name) { return value_in(environment, name).value_or(""); },
      .read_line = [&]() -> Result<std::optional<std::string>> { return answer(); },
      .can_prompt = answer != nullptr,
      .catch_interrupts = [] {},
      .interrupted = [] { return false; }};
  context.connect = [&](const ConnectRequest& request, const Environment& /*environment*/) {
    ++connections;
    return ClusterConnection{.backend = cluster.backend(),
                             .timeout = request.timeout,
                             .brokers = {.bootstrap_servers = request.bootstrap_server},
                             .open_broker_ports = [&](const State& /*state*/) {
                               return BrokerPorts{consumers, consumers};
                             }};
  };
  const Exit exit = run_command_line(count_of(argv), argv.data(), context);
  return {static_cast<int>(exit), out.str(), err.str()};
}

}  // namespace topickeeper::testing
