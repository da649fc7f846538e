#include "kafka/auth/aws/endpoints.h"

#include <algorithm>
#include <array>
#include <utility>

#include <arpa/inet.h>

#include "base/encoding.h"
#include "base/lookup.h"
#include "base/net/url.h"
#include "base/replace.h"
#include "base/text.h"
#include "base/units.h"

namespace topickeeper::kafka::auth::aws {
namespace {

bool is_local_agent(const std::string& host) {
  constexpr std::array<std::string_view, 5> known = {"localhost", "[::1]", "169.254.170.2",
                                                     "169.254.170.23", "[fd00:ec2::23]"};
  in_addr address{};
  return contains(known, host) ||
         (host.starts_with("127.") && ::inet_pton(AF_INET, host.c_str(), &address) == 1);
}

}  // namespace

Result<void> check_container_url(const std::string& url) {
  const auto parsed = parse_url(url);
  if (parsed &&
      (parsed->scheme == "https" || (parsed->scheme == "http" && is_local_agent(parsed->host))))
    return {};
  return fail(Error{fmt::format("the container's credentials endpoint may not be {}",
                                parsed ? printable(parsed->origin()) : "a malformed URL"),
                    "AWS_CONTAINER_CREDENTIALS_FULL_URI needs https, a loopback host, or the "
                    "address of ECS or EKS",
                    ErrorCode::invalid_input});
}

Result<int64_t> parse_expiry(std::string text) {
  if (const size_t dot = text.find('.'); dot != std::string::npos)
    text.erase(dot, text.find_first_not_of("0123456789", dot + 1) - dot);
  return parse_datetime(text);
}

std::string xml_element(std::string_view xml, std::string_view name) {
  const std::string tag = fmt::format("<{}>", name);
  const size_t open = xml.find(tag);
  if (open == std::string_view::npos) return "";
  xml.remove_prefix(open + tag.size());
  std::string text(trim(xml.substr(0, xml.find('<'))));
  for (const auto& [entity, character] :
       {std::pair("&lt;", "<"), {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}, {"&amp;", "&"}})
    replace_each(text, entity, character);
  return text;
}

std::string sts_error(std::string_view xml, const std::string& sent_token) {
  constexpr size_t max_bytes = 500;
  std::string text = xml_element(xml, "Code");
  if (text.empty()) return text;
  if (const std::string message = xml_element(xml, "Message"); !message.empty())
    text += ": " + message;
  replace_each(text, sent_token, "***");
  replace_each(text, url_encoded(sent_token), "***");
  // After its first line, a message about a signature quotes the whole request.
  return printable(trim(text.substr(0, std::min(text.find('\n'), max_bytes))));
}

}  // namespace topickeeper::kafka::auth::aws
