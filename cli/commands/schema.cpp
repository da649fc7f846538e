#include "spec/schema.h"

#include "cli/command.h"

namespace topickeeper {
namespace {

Result<Exit> run_schema(Context& context, const std::string& subject) {
  if (subject != "manifests" && subject != "settings")
    return fail("--for must be manifests or settings");
  context.printer.result(subject == "settings" ? settings_schema() : manifest_schema());
  return Exit::ok;
}

}  // namespace

Command schema_command() {
  const auto subject = std::make_shared<std::string>("manifests");
  const Flags flags = {
      with_choices({"--for", "FILES", "manifests (default) or settings", subject.get()},
                   {"manifests", "settings"})};
  return {"schema", "Print a JSON Schema for editors", flags,
          [subject](Context& context) { return run_schema(context, *subject); }};
}

}  // namespace topickeeper
