#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "cli/command.h"

int main(int argc, char** argv) {
  // A closed pipe or socket must be an error that we report, not a death in mid-apply.
  std::signal(SIGPIPE, SIG_IGN);
  auto exit = topickeeper::Exit::error;
  try {
    exit = topickeeper::run_command_line(argc, argv);
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "error: %s\n", problem.what());
  }
  // A thread may still be waiting for a cluster, so static objects must outlive main.
  std::fflush(nullptr);
  std::quick_exit(static_cast<int>(exit));
}
