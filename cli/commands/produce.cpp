
#include <array>

#include "cli/command.h"
#include "cli/console.h"

namespace topickeeper {
namespace {

constexpr auto producer_switches = std::to_array<std::string_view>({"parse.key"});

struct ProduceFlags {
  ConsoleFlags console;
  std::string batch_size;
};

Result<kafka::ConsoleRecord> record_from_line(std::string_view line, const LineFormat& keys) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (!keys.switched_on.contains("parse.key")) return kafka::ConsoleRecord{.value = line};
  const size_t separator = line.find(keys.separator);
  if (separator == std::string_view::npos) return fail("it has no key separator");
  return kafka::ConsoleRecord{line.substr(0, separator),
                              line.substr(separator + keys.separator.size())};
}

Result<void> send_input_lines(const Context& context, kafka::Producer& producer,
                              const LineFormat& keys) {
  for (int64_t number = 1;; ++number) {
    const auto line = context.read_line();
    if (!line) return fail(line.error());
    if (!*line) return {};
    const auto sent =
        record_from_line(**line, keys).and_then([&](const kafka::ConsoleRecord& record) {
          return producer.send(record);
        });
    if (sent) continue;
    return fail(
        {fmt::format("line {} and the rest were not sent: {}", number, sent.error().message),
         sent.error().hint});
  }
}

Result<Exit> run_produce(const Context& context, const ProduceFlags& given) {
  ConsoleFlags flags = given.console;
  if (!given.batch_size.empty())
    flags.client_properties.push_back("batch.size=" + given.batch_size);
  const auto keys = flags.line_format(producer_switches);
  if (!keys) return fail(keys.error());
  const auto producer =
      flags.locate_topic(context, TopicAccess::write).and_then(kafka::open_producer);
  if (!producer) return fail(producer.error());
  const auto sent = send_input_lines(context, **producer, *keys);
  if (!sent) context.printer.error(sent.error());
  return (*producer)->finish().map([&] { return sent ? Exit::ok : Exit::error; });
}

}  // namespace

Command produce_command() {
  const auto given = std::make_shared<ProduceFlags>();
  Flags flags = {
      {"--batch-size", "BYTES", "The most to send to a partition at once", &given->batch_size}};
  given->console.declare(flags, "producer", producer_switches);
  add_alias(flags, "--bootstrap-server", "--broker-list");
  return {"produce", "Send lines of standard input as records, like kafka-console-producer", flags,
          [given](Context& context) { return run_produce(context, *given); }};
}

}  // namespace topickeeper
