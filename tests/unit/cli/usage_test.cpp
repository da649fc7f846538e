#include "tests/unit/cli/command_fixture.h"

namespace topickeeper::testing {
namespace {

using Usage = CommandTest;

TEST_F(Usage, ABadCommandLineIsExplainedBeforeAnyConnection) {
  declare("{name: orders}");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"plna", "unknown command 'plna'\n  hint: did you mean 'plan'?"},
      {"plan --ouput=secret", "unknown flag '--ouput'\n  hint: did you mean '--output'?"},
      {"plan --output xml", "--output must be text, json, markdown or github, not 'xml'"},
      {"topics --list --output markdown", "--output must be text or json, not 'markdown'"},
      {"plan @t.yaml --timeout 30", "--timeout needs a duration such as 30s or 5m, not '30'"},
      {"plan @t.yaml --allow everything", "--allow: "},
      {"plan @t.yaml --drain x", "--drain: 'x' is not a broker id"},
      {"plan @t.yaml --prune", "pruning needs an owner"},
      {"plan @t.yaml --prune --owner a --only b", "--prune cannot be used with --only"},
      {"plan @t.yaml --zookeeper a:1 --bootstrap-server b:1", "both ZooKeeper and a bootstrap"},
      {"apply @t.yaml", "there is no terminal to ask at"},
      {"topics --list --describe", "topics needs exactly one of"},
      {"configs --describe --topic a --user b", "only a user and a client may be given together"},
      {"reassign --execute", "--reassignment-json-file goes with"},
      {"reassign", "reassign needs exactly one of"},
      {"reassign --resume --cancel", "reassign needs exactly one of"},
      {"reassign --throttle 1MiB --reassignment-json-file f", "--reassignment-json-file goes with"},
      {"reassign --cancel --throttle 1MiB", "--throttle goes with"},
      {"reassign --cancel --topic a --reassignment-json-file f", "--topic goes with"},
      {"reassign --list --topic a", "--topic goes with"},
      {"groups --reset-offsets --group g --topic t", "--reset-offsets needs exactly one of"},
      {"groups --export --output json", "--export has a format of its own"},
  };
  for (const auto& [line, message] : cases) {
    const CommandOutput output = run(line);
    EXPECT_EQ(output.exit, 1) << line;
    EXPECT_EQ(output.out, "") << line;
    EXPECT_THAT(output.err, HasSubstr(message)) << line;
  }
  EXPECT_EQ(connections, 0);
}

TEST_F(Usage, NoClusterIsContactedByDefault) {
  environment.clear();
  EXPECT_THAT(run("topics --list").err, StartsWith("error: no cluster given\n"));
  EXPECT_EQ(connections, 0);
}

TEST_F(Usage, AFlagWinsOverItsVariable) {
  environment["TOPICKEEPER_OUTPUT"] = "json";
  EXPECT_THAT(run("topics --list").out, StartsWith("{"));
  EXPECT_EQ(run("topics --list --output text").out, "orders\n");
}

TEST_F(Usage, HelpGoesToStandardOutput) {
  const CommandOutput output = run("plan --help");
  EXPECT_EQ(output.exit, 0);
  EXPECT_THAT(output.out, HasSubstr("text (default), json, markdown or github"));
  EXPECT_THAT(output.out, HasSubstr("--snapshot FILE Excludes: --zookeeper --bootstrap-server\n"));
}

TEST_F(Usage, TheManualHasEveryPlaceholderFilledIn) {
  const std::string page = run("manual").out;
  EXPECT_THAT(page, HasSubstr(".SH COMMANDS\n.SS validate\n"));
  EXPECT_THAT(page, HasSubstr(".B TOPICKEEPER_OUTPUT\n"));
  EXPECT_THAT(page, Not(::testing::ContainsRegex("%[A-Z]")));
}

}  // namespace
}  // namespace topickeeper::testing
