// The baseline of the no-change plan: reads each topic's two znodes through the ZooKeeper C client,
// all requests in flight at once, and does nothing with them.

#include <atomic>
#include <cstddef>
#include <iostream>
#include <latch>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <zookeeper/zookeeper.h>

namespace {

constexpr int kSessionTimeoutMs = 30'000;

struct Tally {
  std::latch unanswered;
  std::atomic<int> failures = 0;
};

// The client hands back its context as a pointer to const, so the tally is one step away.
struct Context {
  Tally* tally;
};

void count_reply(int status, const char* /*value*/, int /*length*/, const Stat* /*stat*/,
                 const void* context) {
  Tally& tally = *static_cast<const Context*>(context)->tally;
  if (status != ZOK) {
    ++tally.failures;
  }
  tally.unanswered.count_down();
}

// Returns no paths if the topics cannot be listed.
std::vector<std::string> topic_paths(zhandle_t* session) {
  String_vector topics{};
  if (zoo_get_children(session, "/brokers/topics", 0, &topics) != ZOK) {
    return {};
  }
  std::vector<std::string> paths;
  for (const char* topic : std::span(topics.data, static_cast<std::size_t>(topics.count))) {
    paths.push_back(std::string("/brokers/topics/") + topic);
    paths.push_back(std::string("/config/topics/") + topic);
  }
  deallocate_String_vector(&topics);
  return paths;
}

bool read_all(zhandle_t* session, const std::vector<std::string>& paths) {
  Tally tally{std::latch(std::ssize(paths))};
  const Context context{&tally};
  for (const std::string& path : paths) {
    const int status = zoo_aget(session, path.c_str(), 0, count_reply, &context);
    if (status != ZOK) {
      count_reply(status, nullptr, 0, nullptr, &context);
    }
  }
  tally.unanswered.wait();
  return tally.failures == 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::span args(argv, static_cast<std::size_t>(argc));
  if (args.size() != 2) {
    std::cerr << "usage: bare_read HOST:PORT[/CHROOT]\n";
    return 1;
  }
  zoo_set_debug_level(ZOO_LOG_LEVEL_ERROR);
  const std::unique_ptr<zhandle_t, decltype(&zookeeper_close)> session(
      zookeeper_init(args[1], nullptr, kSessionTimeoutMs, nullptr, nullptr, 0), zookeeper_close);
  const auto paths = session ? topic_paths(session.get()) : std::vector<std::string>{};
  if (paths.empty() || !read_all(session.get(), paths)) {
    std::cerr << "could not read the topics at " << args[1] << '\n';
    return 1;
  }
  std::cout << "read " << paths.size() << " znodes\n";
  return 0;
}
