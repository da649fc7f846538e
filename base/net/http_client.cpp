#include "base/net/http_client.h"

#include <algorithm>
#include <array>
#include <memory>

#include <curl/curl.h>

#include "base/environment.h"
#include "base/text.h"
#include "base/units.h"

namespace topickeeper {
namespace {

using CurlHeaders = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

struct Download {
  HttpResponse response{};
  size_t limit = 0;
  bool too_large = false;
};

size_t receive_body(char* bytes, size_t /*always_one*/, size_t size, void* context) {
  auto& download = *static_cast<Download*>(context);
  download.too_large = download.response.body.size() + size > download.limit;
  if (download.too_large) return 0;
  download.response.body.append(bytes, size);
  return size;
}

size_t receive_header(char* bytes, size_t /*always_one*/, size_t size, void* context) {
  HttpHeaders& headers = static_cast<Download*>(context)->response.headers;
  const std::string_view line(bytes, size);
  if (line.starts_with("HTTP/")) {
    headers.clear();  // The earlier ones came from a proxy or an interim response.
  } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    std::string& value = headers[lower_case(line.substr(0, colon))];
    if (!value.empty()) value += ", ";
    value += trim(line.substr(colon + 1));
  }
  return size;
}

int check_stop(void* context, curl_off_t /*to_receive*/, curl_off_t /*received*/,
               curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  return static_cast<const std::stop_token*>(context)->stop_requested() ? 1 : 0;
}

Result<CurlHeaders> curl_headers(const HttpHeaders& headers) {
  // Without this, curl waits for "100 Continue" before it sends a large body.
  CurlHeaders list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const auto& [name, value] : headers) {
    const std::string line = fmt::format("{}: {}", name, value);
    if (line.find_first_of("\r\n") != std::string::npos)
      return fail(ErrorCode::invalid_input, "the {} header holds a line break", printable(name));
    list.reset(curl_slist_append(list.release(), line.c_str()));
  }
  return list;
}

void set_request_options(CURL* curl, const HttpRequest& request) {
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "topickeeper");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_stop);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &request.stop);
  // To curl, zero means no limit.
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, std::max<long>(request.timeout.count(), 1));
  if (request.method == "HEAD") {
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
  } else if (request.method != "GET") {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data());
  }
  if (!request.uses_proxy) curl_easy_setopt(curl, CURLOPT_PROXY, "");
}

void set_trusted_roots(CURL* curl, const HttpRequest& request) {
  for (const auto& [option, variable] :
       {std::pair(CURLOPT_CAINFO, "SSL_CERT_FILE"), std::pair(CURLOPT_CAPATH, "SSL_CERT_DIR")}) {
    if (const std::string path = process_variable(variable); !path.empty())
      curl_easy_setopt(curl, option, path.c_str());
  }
  if (request.ca_file.empty() && request.ca_pem.empty()) return;
  curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  curl_easy_setopt(curl, CURLOPT_CAINFO,
                   request.ca_file.empty() ? nullptr : request.ca_file.c_str());
  std::string pem = request.ca_pem;
  curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
  if (!pem.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &blob);
}

Error transfer_error(CURLcode code, const char* detail) {
  if (code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL)
    return {"the URL is not a valid http or https URL", "", ErrorCode::invalid_input};
  Error error{printable(*detail ? detail : curl_easy_strerror(code)), "", ErrorCode::unavailable};
  if (code == CURLE_OPERATION_TIMEDOUT) error.code = ErrorCode::timed_out;
  if (code == CURLE_PEER_FAILED_VERIFICATION) error.code = ErrorCode::unauthenticated;
  if (code == CURLE_SSL_CACERT_BADFILE) error.code = ErrorCode::invalid_input;
  return error;
}

}  // namespace

Result<HttpResponse> send_http(const HttpRequest& request) {
  const auto headers = curl_headers(request.headers);
  if (!headers) return fail(headers.error());
  Download download{.limit = request.response_limit};
  std::array<char, CURL_ERROR_SIZE> detail{};
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  if (!curl) return fail("cannot start libcurl");

  set_request_options(curl.get(), request);
  set_trusted_roots(curl.get(), request);
  curl_easy_setopt(curl.get(), CURLOPT_HTTPHEADER, headers->get());
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, receive_body);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &download);
  curl_easy_setopt(curl.get(), CURLOPT_HEADERFUNCTION, receive_header);
  curl_easy_setopt(curl.get(), CURLOPT_HEADERDATA, &download);

  const CURLcode code = curl_easy_perform(curl.get());
  if (download.too_large) {
    return fail("the response is larger than the limit of {}",
                exact_size(static_cast<int64_t>(request.response_limit)));
  }
  if (code != CURLE_OK) return fail(transfer_error(code, detail.data()));
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  download.response.status = static_cast<int>(status);
  return std::move(download.response);
}

}  // namespace topickeeper
