#include <csignal>
#include <cstdio>
#include <exception>

#include "cli/command.h"

int main(int argc, char** argv) {
  // A closed pipe or socket must be an error that we report, not a death in mid-apply.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return static_cast<int>(topickeeper::run_command_line(argc, argv));
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "error: %s\n", problem.what());
    return static_cast<int>(topickeeper::Exit::error);
  }
}
