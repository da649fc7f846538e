#pragma once

#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/diagnostic.h"
#include "base/result.h"
#include "report/progress.h"
#include "report/text/style.h"

// Results go to standard output; progress, prompts and errors to standard error.
namespace topickeeper {

// Empty if it is not set.
std::string environment(const std::string& name);

Style result_style();
Style message_style();

void print_result(std::string_view text);
void print_message(std::string_view text);
void print_error(const Error& error);
void print_diagnostics(const Diagnostics& diagnostics);

// Fails if any result could not be written, as on a full disk.
Result<void> flush_results();

bool can_ask();
// True only for the whole word "yes".
bool ask(std::string_view question);

// From now on SIGINT and SIGTERM only make `interrupted` true. A second one ends the process.
void catch_interrupts();
bool interrupted();

// Silent for a short run. Then redraws one line on a terminal, and otherwise logs now and then.
class ProgressMeter {
 public:
  ProgressMeter();
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;
  ~ProgressMeter();

  void show(const Progress& progress);

 private:
  bool redraws_;
  bool drawn_ = false;
  Instant next_;
};

}  // namespace topickeeper
