#include "report/json/brokers.h"

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

OutputJson finding_fields(const Finding& finding) {
  OutputJson fields = {{"check", to_string(finding.check)},
                       {"severity", to_string(finding.severity)},
                       {"message", finding.message},
                       {"next", finding.next}};
  const auto& [kind, name] = finding.resource;
  if (kind == ResourceKind::broker) fields["broker"] = value_or_null(parse_integer(name));
  if (kind == ResourceKind::topic && !name.empty()) fields["topic"] = name;
  return fields;
}

}  // namespace

OutputJson load_fields(const BrokerLoad& load) {
  const auto change_of = [&](auto Load::*member) -> OutputJson {
    return {{"from", value_or_null<int64_t>(load.before.*member)},
            {"to", value_or_null<int64_t>(load.after.*member)}};
  };
  return {{"id", load.broker},
          {"replicas", change_of(&Load::replicas)},
          {"leaders", change_of(&Load::leaders)},
          {"bytes", change_of(&Load::bytes)},
          {"capacityBytes", value_or_null(load.capacity)},
          {"bytesInPerSecond", change_of(&Load::bytes_in)},
          {"bytesOutPerSecond", change_of(&Load::bytes_out)}};
}

OutputJson health_fields(std::span<const Finding> findings) {
  return {{"healthy", is_healthy(findings)}, {"findings", transformed(findings, finding_fields)}};
}

}  // namespace topickeeper
