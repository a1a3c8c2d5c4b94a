#pragma once

#include "kube/server.hpp"

namespace driftgate {

/// An API server that has the objects put into it. It answers a dry-run with what a merge patch or a POST would leave.
class FakeServer : public kube::ApiServer {
 public:
  void put(const Json& object);

  std::vector<net::HttpResponse> exchange(const kube::Connection& connection,
                                          const std::vector<kube::ApiRequest>& requests,
                                          const Deadline& deadline) override;

  std::map<std::string, net::HttpResponse>
      answers;    ///< In place of the real one, for each "METHOD path" that has the key in it.
  Strings asked;  ///< "METHOD path" of each request so far.

 private:
  net::HttpResponse answer(const kube::ApiRequest& request) const;

  std::map<std::string, Json> objects_;
};

net::HttpResponse refusal_of(long status, const std::string& message, const std::string& reason = "");

/// An object in the namespace lab, unless its kind has none. `fields` is the inside of a YAML map.
Json object_of_kind(const std::string& kind, const std::string& name, const std::string& fields = "");

}  // namespace driftgate
