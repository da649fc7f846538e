#pragma once

#include <ostream>
#include <string_view>
#include <system_error>

#include "base/diagnostic.h"
#include "base/result.h"
#include "report/text/style.h"

namespace topickeeper {

struct StyledStream {
  std::ostream& stream;
  Style style{};
};

// Writes results to one stream, and progress, prompts, warnings and errors to another.
class Printer {
 public:
  Printer(StyledStream results, StyledStream messages) : results_(results), messages_(messages) {}

  Style result_style() const { return results_.style; }
  Style message_style() const { return messages_.style; }

  // Flushes at once, so `result_error` says whether the text was written.
  void result(std::string_view text);
  std::error_code result_error() const { return result_error_; }

  void message(std::string_view text) const { messages_.stream << text; }
  void diagnostics(const Diagnostics& diagnostics) const;
  void error(const Error& error) const;
  void warning(std::string_view text, std::string_view hint = {}) const;
  // Without colour or escaping.
  void plain_warning(std::string_view text) const;

 private:
  StyledStream results_;
  StyledStream messages_;
  std::error_code result_error_;
};

}  // namespace topickeeper
