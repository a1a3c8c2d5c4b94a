#pragma once

#include "net/http.hpp"

namespace driftgate::chart {

/// What a private repository or registry asks for. It holds secrets.
struct Access {
  std::string username;
  std::string password;
  net::HttpOptions tls;
  bool plain_http = false;        ///< For an OCI registry.
  bool pass_credentials = false;  ///< Also to the other hosts that the index names.
};

}  // namespace driftgate::chart
