#include <algorithm>
#include <map>
#include <span>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/terminal.h"

namespace topickeeper {
namespace {

constexpr std::string_view manual_opening =
    R"roff(.TH TOPICKEEPER 1 2026-12-25 "topickeeper )roff" TOPICKEEPER_VERSION
    R"roff(" "User Commands"
.nh
.ad l
.SH NAME
topickeeper \- keep a Kafka cluster's topics equal to YAML in git
.SH SYNOPSIS
.B topickeeper
.I command
.RI [ flag ...]
.RI [ argument ...]
.br
.B topickeeper
.RI [ command ]
.B \-\-help
.br
.B topickeeper \-\-version
.SH DESCRIPTION
.B topickeeper
compares manifests of topics, quotas, broker configs and ACLs with a Kafka
cluster, shows the difference as a plan, and carries it out, once or as a
daemon.
A change that could lose data is refused until
.B \-\-allow
names its rule.
A run may be stopped at any instant: the next one finishes the job.
.PP
The cluster is given by
.BR \-\-bootstrap\-server ,
by
.BR \-\-zookeeper ,
or by the settings.
None is contacted by default.
Results go to standard output; progress and errors to standard error.
.SH COMMANDS
)roff";

constexpr std::string_view manual_environment = R"roff(.SH ENVIRONMENT
Flags win over variables, which win over the settings file.
.TP
.B TOPICKEEPER_ZOOKEEPER_AUTH
.IR user : password
for ZooKeeper's digest scheme.
.TP
.BR TOPICKEEPER_GIT_TOKEN_FILE ", " TOPICKEEPER_GIT_USERNAME
A file that holds the token for
.B run \-\-git
over HTTPS, and its user (default: x\-access\-token).
.TP
.B TOPICKEEPER_WEBHOOK_SECRET
Turns on the daemon's /webhook.
.TP
.BR GITHUB_TOKEN ", " GH_TOKEN ", " GITLAB_TOKEN
The token for
.BR "plan \-\-comment" .
.TP
.B NO_COLOR
Turns colour off.
.PP
Each of the following stands in for the flag of the same name, in the commands
listed.
A switch takes true or false, and a repeatable flag a list with commas.
)roff";

constexpr std::string_view manual_closing = R"roff(.SH FILES
.TP
.I topickeeper.yaml
The settings: where the manifests and clusters are, the owner and the policy.
Without
.BR \-\-settings ,
it is looked for in the current folder, then in the only folder that the
command names.
.TP
.IR *.yaml ", " *.yml ", " *.json
The manifests in a folder, at every depth.
Hidden entries are skipped.
.TP
.I /etc/default/topickeeper
The arguments and environment of the Debian package's systemd service.
.SH EXIT STATUS
.TP
.B 0
Done, or nothing to do.
.TP
.B 1
An error: usage, a bad manifest, no connection, or an action that failed or was
not confirmed.
.TP
.B 2
There are changes, for
.B plan \-\-detailed\-exitcode
only.
.TP
.B 3
Something was refused.
The other topics went ahead.
.PP
1 wins over 3, and 3 over 2.
.SH EXAMPLES
A manifest:
.PP
.RS 4
.nf
topics:
  \- name: orders
    partitions: 12
    replicationFactor: 3
    config: {retention.ms: 7d}
.fi
.RE
.PP
Write a cluster as manifests; then, after an edit, review and apply it:
.PP
.RS 4
.nf
topickeeper import \-\-bootstrap\-server kafka:9092 \-\-out topics/
topickeeper plan \-\-bootstrap\-server kafka:9092 topics/
topickeeper apply \-\-bootstrap\-server kafka:9092 topics/
.fi
.RE
.PP
Watch for drift without correcting it:
.PP
.RS 4
.nf
topickeeper run \-\-zookeeper zk:2181/kafka \-\-dry\-run topics/
.fi
.RE
.SH SEE ALSO
.BR git (1),
and the pages in
.IR /usr/share/doc/topickeeper .
)roff";

// Keeps hyphens and quotes as a shell needs them, and a leading dot from starting a request.
std::string roff_text(std::string_view text) {
  std::string escaped = text.starts_with('.') ? R"(\&)" : "";
  for (const char c : text) {
    if (c == '\\') {
      escaped += R"(\e)";
    } else if (c == '\'') {
      escaped += R"(\(aq)";
    } else if (c == '-') {
      escaped += R"(\-)";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string manual_entry(const Flag& flag) {
  std::vector<std::string> heading;
  if (!flag.is_positional()) heading.push_back(R"(\fB)" + roff_text(flag.name) + R"(\fR)");
  if (!flag.value_name.empty()) heading.push_back(R"(\fI)" + roff_text(flag.value_name) + R"(\fR)");
  std::string entry = fmt::format(".TP\n{}\n{}.\n", join(heading, " "), roff_text(flag.help));
  const auto is_in_help = [&](std::string_view choice) {
    return flag.help.find(choice) != std::string::npos || flag.value_name == choice;
  };
  if (!std::ranges::all_of(flag.choices, is_in_help))
    entry += roff_text(fmt::format("One of {}.\n", fmt::join(flag.choices, ",\n")));
  return entry;
}

std::string manual_section(const Command& command) {
  std::string section = fmt::format(".SS {}\n{}.\n", command.name, roff_text(command.summary));
  Flags flags = command.flags;
  std::ranges::stable_partition(flags, &Flag::is_positional);
  for (const Flag& flag : flags) section += manual_entry(flag);
  return section;
}

std::string manual_variables(std::span<const Command> commands) {
  std::map<std::string, std::vector<std::string>> readers;
  for (const Command& command : commands) {
    for (const Flag& flag : command.flags) {
      if (flag.from_environment) readers[flag.variable()].push_back(command.name);
    }
  }
  std::string entries;
  for (const auto& [variable, names] : readers)
    entries += fmt::format(".TP\n.B {}\n{}\n", variable, join(names, ",\n"));
  return entries;
}

Result<Exit> run_manual() {
  const std::vector<Command> commands = all_commands();
  print_result(manual_opening);
  for (const Command& command : commands) print_result(manual_section(command));
  print_result(manual_environment);
  print_result(manual_variables(commands));
  print_result(manual_closing);
  return Exit::ok;
}

}  // namespace

Command manual_command() { return {"manual", "Print the manual page, as roff", {}, run_manual}; }

}  // namespace topickeeper
