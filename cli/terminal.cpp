#include "cli/terminal.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <system_error>

#include <unistd.h>

#include "base/text.h"
#include "report/text/diagnostics.h"

namespace topickeeper {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> interrupt_seen = false;
int result_error = 0;

bool is_smart_terminal(int descriptor) {
  const std::string term = environment("TERM");
  return ::isatty(descriptor) != 0 && !term.empty() && term != "dumb";
}

Style style_for(int descriptor) {
  return {is_smart_terminal(descriptor) && environment("NO_COLOR").empty()};
}

}  // namespace

std::string environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value ? value : "";
}

Style result_style() { return style_for(STDOUT_FILENO); }

Style message_style() { return style_for(STDERR_FILENO); }

void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    result_error = errno;
  }
}

void print_message(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void print_error(const Error& error) { print_message(error_text(error, message_style())); }

void print_diagnostics(const Diagnostics& diagnostics) {
  print_message(diagnostics_text(diagnostics, message_style()));
}

Result<void> flush_results() {
  print_result("");
  // A reader such as `head` that has seen enough is not a failure.
  if (result_error == 0 || result_error == EPIPE) return {};
  return fail("cannot write to standard output: {}", std::generic_category().message(result_error));
}

bool can_ask() { return ::isatty(STDIN_FILENO) != 0; }

bool ask(std::string_view question) {
  print_message(fmt::format("\n{} Only 'yes' approves: ", question));
  std::string answer;
  return std::getline(std::cin, answer) && trim(answer) == "yes";
}

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupt_seen = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

bool interrupted() { return interrupt_seen; }

ProgressMeter::ProgressMeter()
    : redraws_(is_smart_terminal(STDERR_FILENO)), next_(Clock::now() + (redraws_ ? 500ms : 2s)) {}

ProgressMeter::~ProgressMeter() {
  if (drawn_) print_message("\r\x1b[K");
}

void ProgressMeter::show(const Progress& progress) {
  if (Clock::now() < next_) return;
  next_ = Clock::now() + (redraws_ ? 100ms : 10s);
  drawn_ = redraws_;
  const std::string line = progress_line(progress);
  print_message(redraws_ ? "\r" + line + "\x1b[K" : line + "\n");
}

}  // namespace topickeeper
