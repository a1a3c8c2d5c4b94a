#pragma once

#include "base/error.hpp"
#include "base/json.hpp"
#include "net/http.hpp"

namespace driftgate::kube {

struct ApiResponse {
  enum class Kind : uint8_t {
    kOk,
    kNotFound,     ///< The object is absent, as opposed to the path being unknown to something on the way.
    kNoRight,      ///< A refusal by RBAC, as opposed to one by admission.
    kConflict,     ///< With another writer, or with another owner of a field.
    kRefused,      ///< The server has judged the request, and would say the same again.
    kUnjudged,     ///< Something on the way answered, or a webhook takes no dry-runs.
    kWebhookDown,  ///< A fault that an upgrade may mend before its hooks run.
    kFault,        ///< The server could not say yes or no.
  };

  Kind kind = Kind::kFault;
  long status = 0;  ///< Zero where no whole, readable answer came.
  Json body;
  std::string text;
  std::string message;      ///< Why not, if not. For a write it may quote the object.
  std::string denied_verb;  ///< The verb that RBAC refuses; empty where it refuses an escalation.
  Strings warnings;
  bool is_from_policy = false;  ///< An admission webhook or policy refused, and chose the words and the status.

  /// The message, where the server itself worded it. Nothing may be concluded from any other.
  std::string_view servers_words() const { return is_from_policy ? std::string_view() : message; }

  bool ok() const { return kind == Kind::kOk; }
  bool not_found() const { return kind == Kind::kNotFound; }
  bool lacks_right() const { return kind == Kind::kNoRight; }

  /// For a dry-run: whether the real request would get the same answer.
  bool is_refusal() const { return kind == Kind::kRefused || kind == Kind::kNotFound; }

  /// `doing` completes "cannot ...".
  Error error(const std::string& doing) const;
};

/// Tells the kind of an answer from its status and the server's own words. For a write that is refused with 403,
/// ApiClient lets an access review decide. `server` is for messages.
ApiResponse read_response(net::HttpResponse answer, bool unparsed, const std::string& server);

}  // namespace driftgate::kube
