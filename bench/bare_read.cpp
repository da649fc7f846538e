// The baseline of the no-change plan: reads each topic's two znodes through the ZooKeeper C client,
// all requests in flight at once, and does nothing with them.

#include <cstddef>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "bench/bare_client.h"

namespace {

void count_reply(int status, const char* /*value*/, int /*length*/, const Stat* /*stat*/,
                 const void* replies) {
  bench::Replies::count(status, replies);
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
  bench::Replies replies(std::ssize(paths));
  for (const std::string& path : paths) {
    const int status = zoo_aget(session, path.c_str(), 0, count_reply, &replies);
    if (status != ZOK) bench::Replies::count(status, &replies);
  }
  return replies.all_succeed();
}

}  // namespace

int main(int argc, char** argv) {
  const std::span args(argv, static_cast<std::size_t>(argc));
  if (args.size() != 2) {
    std::cerr << "usage: bare_read HOST:PORT[/CHROOT]\n";
    return 1;
  }
  const auto session = bench::connect(args[1]);
  const auto paths = session ? topic_paths(session.get()) : std::vector<std::string>{};
  if (paths.empty() || !read_all(session.get(), paths)) {
    std::cerr << "could not read the topics at " << args[1] << '\n';
    return 1;
  }
  std::cout << "read " << paths.size() << " znodes\n";
  return 0;
}
