#pragma once

#include <string>
#include <vector>

#include "model/inventory.hpp"

namespace driftgate {

/// How a container with a token and a proxy reaches the API server, where that is worth telling.
struct ApiRoute {
  enum class Kind : uint8_t {
    kCaptured,     ///< Through the proxy.
    kOnlyByRange,  ///< Directly, for clients that understand a CIDR range.
    kUnknown,
  };
  Kind kind = Kind::kUnknown;
  const ReleaseObject* workload = nullptr;
  PlacedContainer container;
  std::string address;
  std::string variable;  ///< NO_PROXY or no_proxy, whichever counts.
  std::string remark;    ///< The range, or why it is unknown.
  bool is_old = false;   ///< It is captured now too.
};

/// The Service by whose address pods reach the API server.
ObjectRef api_service();

std::vector<ApiRoute> find_api_routes(Inventory& inventory);

}  // namespace driftgate
