#pragma once

#include "kube/server.hpp"

namespace driftgate {

/// An API server that has the objects put into it. It answers a dry-run with what a merge patch or a POST would leave.
class FakeServer : public ApiServer {
 public:
  void put(const Json& object);

  std::vector<HttpResponse> exchange(const Connection& connection, const std::vector<ApiRequest>& requests,
                                     const Deadline& deadline) override;

  std::map<std::string, HttpResponse>
      answers;    ///< In place of the real one, for each "METHOD path" that has the key in it.
  Strings asked;  ///< "METHOD path" of each request so far.

 private:
  HttpResponse answer(const ApiRequest& request) const;

  std::map<std::string, Json> objects_;
};

HttpResponse refusal_of(long status, const std::string& message, const std::string& reason = "");

/// An object in the namespace lab, unless its kind has none. `fields` is the inside of a YAML map.
Json object_of_kind(const std::string& kind, const std::string& name, const std::string& fields = "");

}  // namespace driftgate
