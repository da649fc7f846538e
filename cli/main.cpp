#include <csignal>
#include <cstdio>
#include <exception>
#include <iostream>

#include <fcntl.h>
#include <unistd.h>

#include "base/os/interrupts.h"
#include "base/units.h"
#include "cli/command.h"

namespace topickeeper {
namespace {

Result<std::optional<std::string>> read_input_line() {
  constexpr int64_t max_line_bytes = int64_t{64} << 20;
  std::string line;
  for (int c = ::getchar_unlocked(); c != EOF; c = ::getchar_unlocked()) {
    if (c == '\n') return line;
    if (std::ssize(line) == max_line_bytes)
      return fail("a line of standard input is longer than the limit of {}",
                  exact_size(max_line_bytes));
    line += static_cast<char>(c);
  }
  if (std::ferror(stdin) != 0) return fail("cannot read standard input");
  return line.empty() ? std::nullopt : std::optional(line);
}

bool supports_escape_codes(int descriptor) {
  const std::string term = process_variable("TERM");
  return ::isatty(descriptor) != 0 && !term.empty() && term != "dumb";
}

Style style_for(int descriptor) {
  return {.colour = supports_escape_codes(descriptor) && process_variable("NO_COLOR").empty()};
}

// A closed standard descriptor would be reused for a socket, which would then get our output.
void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // The wrong mode makes each use fail, as it would have.
    if (::fcntl(descriptor, F_GETFD) < 0)
      ::open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

Context process_context() {
  return {.printer =
              Printer({std::cout, style_for(STDOUT_FILENO)}, {std::cerr, style_for(STDERR_FILENO)}),
          .environment = process_variable,
          .read_line = read_input_line,
          .can_prompt = ::isatty(STDIN_FILENO) != 0,
          .progress_mode = supports_escape_codes(STDERR_FILENO) ? ProgressMeter::Mode::redraw
                                                                : ProgressMeter::Mode::lines,
          .connect = connect_to_cluster,
          .catch_interrupts = catch_interrupts,
          .interrupted = interrupted};
}

}  // namespace
}  // namespace topickeeper

int main(int argc, char** argv) {
  // A closed pipe or socket must be an error that we report, and must not kill us during an apply.
  std::signal(SIGPIPE, SIG_IGN);
  topickeeper::reserve_standard_descriptors();
  try {
    topickeeper::Context context = topickeeper::process_context();
    return static_cast<int>(topickeeper::run_command_line(argc, argv, context));
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "error: %s\n", problem.what());
    return static_cast<int>(topickeeper::Exit::error);
  }
}
