#include "kube/response.hpp"

namespace driftgate::kube {
namespace {

/// The server puts these words before those of a webhook or a policy, which cannot leave them out.
bool is_from_policy(const std::string& message) {
  return (contains(message, "admission webhook \"") && contains(message, "\" denied the request")) ||
         contains(message, "ValidatingAdmissionPolicy '");
}

/// Each line is `299 - "text"`.
Strings warnings_in(const std::string& header) {
  Strings warnings;
  for (const std::string& line : split(header, '\n')) {
    if (const size_t quote = line.find('"'); quote != std::string::npos)
      warnings.push_back(text_at(parse_json_or_null(line.substr(quote)), {}));
  }
  return warnings;
}

ApiResponse::Kind kind_of(const ApiResponse& response) {
  using enum ApiResponse::Kind;
  const long status = response.status;
  const std::string_view message = response.servers_words();
  if (status / 100 == 2) return kOk;
  // A webhook may refuse with any status. With these it asks to be tried again.
  if (response.is_from_policy) return status == 429 || status >= 500 ? kFault : kRefused;
  // The server reports a field that is not in the schema, or a value that it cannot decode, as its own error.
  if (status == 500 && contains_any(message, {"failed to create typed", "failed to convert new object", "merge key",
                                              "$setElementOrder", "unrecognized type"})) {
    return kRefused;
  }
  if (status == 0 || status == 401 || status == 408 || status == 429 || status >= 500) {
    return contains(message, "failed calling webhook") ? kWebhookDown : kFault;
  }
  if (status == 403 && contains_any(message, {"\" cannot ", "is attempting to grant RBAC permissions"}))
    return kNoRight;
  if (status == 404 && text_at(response.body, {"reason"}) == "NotFound") return kNotFound;
  if (status == 409) return kConflict;
  return status < 400 || !response.body.is_object() || contains(message, "does not support dry run") ? kUnjudged
                                                                                                     : kRefused;
}

std::string cure_for(const ApiResponse& response) {
  if (contains(response.servers_words(), "TLS certificate"))
    return "Check the kubeconfig's certificate-authority and server.";
  if (response.status == 0) return "Check the address, the network and any proxy.";
  if (response.status == 401) return "The credentials were not accepted: sign in again, or renew the token.";
  if (response.status == 403) {
    return "Grant that right, or run as the upgrader's ServiceAccount (--as system:serviceaccount:NAMESPACE:NAME). A "
           "dry-run needs the same rights as the real write.";
  }
  return "Check the health of the API server and its webhooks, and try again.";
}

}  // namespace

ApiResponse read_response(net::HttpResponse answer, bool unparsed, const std::string& server) {
  ApiResponse response{.status = answer.status};
  if (answer.status == 0) {
    response.message = "no answer from " + server + ": " + answer.failure;
  } else if (answer.ok() && unparsed) {
    response.text = std::move(answer.body);
  } else {
    response.body = parse_json_or_null(answer.body);
    response.message = text_at(response.body, {"message"});
    if (answer.ok() && !response.body.is_object()) response = {.message = "the answer from " + server + " is not JSON"};
    if (!answer.ok() && response.message.empty()) response.message = "HTTP status " + std::to_string(answer.status);
  }
  response.warnings = warnings_in(answer.headers["warning"]);
  response.is_from_policy = is_from_policy(response.message);
  response.kind = kind_of(response);
  if (response.lacks_right()) response.denied_verb = between(response.message, "\" cannot ", " ").value_or("");
  return response;
}

Error ApiResponse::error(const std::string& doing) const {
  const std::string code = status == 401 || status == 403 ? " (" + std::to_string(status) + ")" : "";
  Error::Kind why = lacks_right() ? Error::Kind::kNoRight : Error::Kind::kOther;
  if (kind == Kind::kFault) why = status == 0 ? Error::Kind::kSilence : Error::Kind::kFault;
  return Error("cannot " + doing + ": " + message + code, cure_for(*this), why);
}

}  // namespace driftgate::kube
