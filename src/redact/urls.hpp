#pragma once

#include "redact/redactor.hpp"

// The URL of a repository or a values file may carry a token in any of its parts.
namespace driftgate::redact {

/// What the reader may not see of each URL in a text, and wherever else the text repeats such a part.
///
/// Nobody sees a login, a query or a fragment. A person sees the host and the path, but for a part that looks like a
/// token. Anyone else sees the scheme, the port, and an IP address or the host's registered domain.
std::vector<Stretch> find_private_url_parts(std::string_view text, Reader reader);

/// The text with `(redacted)` for those parts.
std::string with_urls_redacted(std::string_view text, Reader reader);

/// Escapes the characters, such as a space, at which a URL seems to end inside a text. What follows them would show.
std::string as_one_word(std::string_view url);

/// For a URL that a message may repeat as it was typed: learns what follows the first such character as a secret.
void learn_rest_of_url(std::string_view url, Redactor& redactor);

/// What anyone may see of a host.
std::string public_host(const std::string& host);

/// What may be stored to recognise a text with a URL in it. Any other text, such as its own result, stays as it is.
std::string digest_if_url(const std::string& text);

}  // namespace driftgate::redact
