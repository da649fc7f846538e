// The baseline of `apply --no-wait`: creates each topic's two znodes through the ZooKeeper C
// client, in transactions of about the size of topickeeper's, all in flight at once. It reads
// nothing.

#include <cstdlib>
#include <deque>
#include <iostream>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "bench/bare_client.h"

namespace {

constexpr int topics_per_transaction = 1000;
constexpr std::string_view config =
    R"({"version":1,"config":{"min.insync.replicas":"2","retention.ms":"604800000"}})";

std::string assignment_of_twelve() {
  std::string partitions;
  for (int i = 0; i < 12; ++i) {
    partitions += fmt::format(R"({}"{}":[{},{},{}])", i == 0 ? "" : ",", i, i % 3 + 1,
                              (i + 1) % 3 + 1, (i + 2) % 3 + 1);
  }
  return R"({"version":1,"partitions":{)" + partitions + "}}";
}

struct Transaction {
  std::deque<std::string> paths;
  std::vector<zoo_op_t> ops;
  std::vector<zoo_op_result_t> results;

  void create(std::string path, std::string_view data) {
    zoo_create_op_init(&ops.emplace_back(), paths.emplace_back(std::move(path)).c_str(),
                       data.data(), static_cast<int>(data.size()), &ZOO_OPEN_ACL_UNSAFE,
                       ZOO_PERSISTENT, nullptr, 0);
    results.emplace_back();
  }
};

bool create_all(zhandle_t* session, int topics) {
  const std::string assignment = assignment_of_twelve();
  std::vector<Transaction> transactions((topics - 1) / topics_per_transaction + 1);
  for (int number = 0; number < topics; ++number) {
    Transaction& transaction = transactions[number / topics_per_transaction];
    const std::string name = fmt::format("team-{}.events-{}", number % 100, number);
    transaction.create("/config/topics/" + name, config);
    transaction.create("/brokers/topics/" + name, assignment);
  }
  bench::Replies replies(std::ssize(transactions));
  for (auto& [paths, ops, results] : transactions) {
    const int status = zoo_amulti(session, static_cast<int>(ops.size()), ops.data(), results.data(),
                                  bench::Replies::count, &replies);
    if (status != ZOK) bench::Replies::count(status, &replies);
  }
  return replies.all_succeed();
}

}  // namespace

int main(int argc, char** argv) {
  const int topics = argc == 3 ? std::atoi(argv[2]) : 0;
  if (topics <= 0) {
    std::cerr << "usage: bare_write HOST:PORT[/CHROOT] TOPICS\n";
    return 1;
  }
  const auto session = bench::connect(argv[1]);
  if (session && create_all(session.get(), topics)) return 0;
  std::cerr << "could not create the topics at " << argv[1] << '\n';
  return 1;
}
