#pragma once

#include "cluster/ports.h"
#include "zk/client/client.h"

namespace topickeeper::zk {

std::shared_ptr<Reader> make_reader(std::shared_ptr<Client> client);

// Combines what ZooKeeper knows with what the `brokers` inspector finds out. That one finds nothing
// if the brokers cannot be reached.
std::shared_ptr<Inspector> make_inspector(std::shared_ptr<Client> client,
                                          std::shared_ptr<Inspector> brokers,
                                          std::string store_topic);

}  // namespace topickeeper::zk
