#include "report/printer.h"

#include <cerrno>

#include "report/text/diagnostics.h"

namespace topickeeper {

void Printer::result(std::string_view text) {
  if (result_error_) return;
  errno = 0;
  if (!(results_.stream << text << std::flush))
    result_error_.assign(errno != 0 ? errno : EIO, std::generic_category());
}

void Printer::diagnostics(const Diagnostics& diagnostics) const {
  message(diagnostics_text(diagnostics, messages_.style));
}

void Printer::error(const Error& error) const { message(error_text(error, messages_.style)); }

void Printer::warning(std::string_view text, std::string_view hint) const {
  diagnostics({{Severity::warning, {}, std::string(text), std::string(hint)}});
}

void Printer::plain_warning(std::string_view text) const {
  message(fmt::format("warning: {}\n", text));
}

}  // namespace topickeeper
