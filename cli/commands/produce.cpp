#include "cli/command.h"
#include "cli/console.h"
#include "cli/line_reader.h"

namespace topickeeper {
namespace {

struct ProduceFlags {
  ConsoleFlags console;
  std::string batch_size;
  bool sync = false;
};

Result<void> send_input_lines(const Context& context, kafka::Producer& producer,
                              const LineReader& reader, bool sync) {
  for (int64_t number = 1;; ++number) {
    const auto line = context.read_line();
    if (!line) return fail(line.error());
    if (!*line) return {};
    const auto sent = reader.read(**line).and_then(
        [&](const kafka::ConsoleRecord& record) { return producer.send(record); });
    if (sent && sync && !producer.finish()) return fail("nothing after line {} was sent", number);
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
  const auto reader = LineReader::from_properties(flags.properties);
  if (!reader) return fail(reader.error());
  const auto options = flags.locate_topic(context, TopicAccess::write);
  if (!options) return fail(options.error());
  // librdkafka would send the records without them.
  if (reader->parses_headers && !options->stores_headers)
    return fail("record headers need Kafka 0.11 or later");
  const auto producer = kafka::open_producer(*options);
  if (!producer) return fail(producer.error());
  const auto sent = send_input_lines(context, **producer, *reader, given.sync);
  if (!sent) context.printer.error(sent.error());
  return (*producer)->finish().map([&] { return sent ? Exit::ok : Exit::error; });
}

}  // namespace

Command produce_command() {
  const auto given = std::make_shared<ProduceFlags>();
  Flags flags = {
      {"--batch-size", "BYTES", "The most to send to a partition at once", &given->batch_size},
      {"--sync", "", "Send a record only when the one before it is acknowledged", &given->sync}};
  given->console.declare(flags, "parse.key=true");
  return {"produce", "Send lines of standard input as records, like kafka-console-producer", flags,
          [given](Context& context) { return run_produce(context, *given); }};
}

}  // namespace topickeeper
