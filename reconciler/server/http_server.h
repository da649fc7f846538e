#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <string>
#include <thread>

#include <httplib.h>

#include "base/result.h"

namespace topickeeper {

// cpp-httplib parses and routes; the sockets are ours. Its own loop times each read and not the
// request, and does not limit headers, so a few slow clients could hold all its threads for ever.
// Here a connection carries one request under a deadline, and the oldest makes way for a new one.
class HttpServer : public httplib::Server {
 public:
  static constexpr size_t largest_body = 25UL << 20;  // GitHub's own limit

  HttpServer() = default;
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer() override;

  // Takes HOST:PORT, and returns it with the port that was bound.
  Result<std::string> start(const std::string& address);

 private:
  struct Client {
    int socket = -1;
    std::atomic<bool> finished = false;
    std::thread thread{};
  };

  void accept_clients();
  void admit(int socket);
  void answer(Client& client);
  static void dismiss(Client& client);

  std::atomic<bool> stopping_ = false;
  std::list<Client> clients_;  // oldest first; only the accepting thread changes it
  std::thread acceptor_;
};

}  // namespace topickeeper
