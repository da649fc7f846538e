#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/common_flags.h"
#include "kafka/console/console.h"

namespace topickeeper {

// The values of --property.
struct LineFormat {
  std::set<std::string_view> switched_on{};  // such as "print.key"
  std::string separator = "\t";
};

enum class TopicAccess { read, write };

struct ConsoleFlags {
  WorkspaceFlags workspace;
  ConnectionFlags connection;
  std::string topic;
  std::string client_config;
  std::vector<std::string> properties;
  std::vector<std::string> client_properties;

  // `role` is "producer" or "consumer". `switches` are the properties that take true or false.
  void declare(Flags& flags, const std::string& role, std::span<const std::string_view> switches);
  Result<LineFormat> line_format(std::span<const std::string_view> switches) const;

  // Finds the brokers, and fails unless the topic exists.
  Result<kafka::ConsoleOptions> locate_topic(const Context& context, TopicAccess access) const;
};

}  // namespace topickeeper
