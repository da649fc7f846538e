#include "tests/contract/contract.h"

#include <array>
#include <random>

namespace topickeeper::testing {
namespace {

constexpr int max_tries = 1200;

}  // namespace

std::vector<TestBackend>& test_backends() {
  static std::vector<TestBackend> all;
  return all;
}

std::string Contract::unique_name() {
  return fmt::format("contract{:08x}", std::random_device()());
}

void Contract::TearDown() {
  remove(topic);
  remove(other);
}

State Contract::await(const ResourceKey& resource, const std::function<bool(const State&)>& holds) {
  for (int tries = 0; tries < max_tries; ++tries) {
    Result<State> state = reader().read_resources(std::array{resource});
    const bool whole = state && (resource.kind != ResourceKind::topic ||
                                 reader().read_health(std::array{resource.name}, *state));
    if (whole && holds(*state)) return std::move(*state);
    tested().pause();
  }
  throw std::runtime_error(to_string(resource) + " never came to be as expected");
}

State Contract::read(const ResourceKey& resource) {
  return await(resource, [](const State&) { return true; });
}

TopicState Contract::await_topic(const std::string& name,
                                 const std::function<bool(const TopicState&)>& holds) {
  const auto led = [](const PartitionHealth& health) { return health.leader != no_leader; };
  return await(topic_key(name),
               [&](const State& state) {
                 const TopicState* live = find_in(state.topics, name);
                 return live && !live->unreadable && !live->identity.id.empty() &&
                        std::ranges::all_of(state.health.at(name), led) && holds(*live);
               })
      .topics.at(name);
}

std::vector<Contract::Kind> Contract::write_all(const std::vector<Write>& writes) {
  std::vector<Kind> kinds(writes.size(), Kind::retry);
  for (int tries = 0; tries < max_tries && contains(kinds, Kind::retry); ++tries) {
    if (tries > 0) tested().pause();
    std::vector<Write> open;
    for (size_t i = 0; i < writes.size(); ++i) {
      if (kinds[i] == Kind::retry) open.push_back(writes[i]);
    }
    const std::vector<WriteOutcome> outcomes = tested().backend.writer->write(open);
    size_t next = 0;
    for (Kind& kind : kinds) {
      if (kind == Kind::retry) kind = outcomes.at(next++).kind;
    }
  }
  return kinds;
}

TopicState Contract::create(const Assignment& assignment, const ConfigMap& config) const {
  EXPECT_EQ(write(CreateTopic{topic, count_of(assignment), count_of(assignment.front()), assignment,
                              config}),
            Kind::accepted);
  return await_topic(topic, [](const TopicState&) { return true; });
}

void Contract::remove(const std::string& name) {
  const State before = await(topic_key(name), [&](const State& state) {
    return !state.topics.contains(name) || state.topics.at(name).moving.empty();
  });
  const TopicState* live = find_in(before.topics, name);
  if (!live) return;
  EXPECT_EQ(write(DeleteTopic{name, live->identity, count_of(live->assignment)}), Kind::accepted);
  await(topic_key(name), [&](const State& state) { return !state.topics.contains(name); });
}

INSTANTIATE_TEST_SUITE_P(Ports, Contract, ::testing::Range(size_t{0}, test_backends().size()),
                         [](const auto& instance) {
                           return test_backends().at(instance.param).name;
                         });

}  // namespace topickeeper::testing
