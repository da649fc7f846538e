#pragma once

#include <string>
#include <string_view>

namespace topickeeper {

// Two lower-case digits for each byte.
std::string to_hex(std::string_view bytes);

// The standard alphabet, with padding.
std::string to_base64(std::string_view bytes);

// The URL-safe alphabet, without padding.
std::string to_base64url(std::string_view bytes);

// Percent-encodes all but letters, digits and "-._~". `also` lists any of those four marks that
// must be encoded too.
std::string url_encoded(std::string_view text, std::string_view also = "");

// Decodes as a form is decoded, so '+' is a space. A malformed escape is kept as it is.
std::string url_decoded(std::string_view text);

}  // namespace topickeeper
