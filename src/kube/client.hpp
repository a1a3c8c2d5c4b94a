#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"
#include "kube/connection.hpp"

namespace driftgate {

inline constexpr std::string_view kMergePatch = "application/merge-patch+json";
inline constexpr std::string_view kStrategicPatch = "application/strategic-merge-patch+json";
inline constexpr std::string_view kApplyPatch = "application/apply-patch+yaml";

struct ApiRequest {
  std::string method = "GET";
  std::string path;  ///< With its query.
  Json body;
  std::string_view content_type = "application/json";
  bool metadata_only = false;  ///< For a list.
  bool unparsed = false;       ///< Leave a good answer in `text`.
};

struct ApiResponse {
  long status = 0;  ///< Zero where no whole, readable answer came.
  Json body;
  std::string text;
  std::string message;  ///< Why not, if not. For a write it may quote the object.

  bool ok() const { return status >= 200 && status < 300; }
  /// The object is absent, as opposed to the path being unknown to something on the way.
  bool not_found() const { return status == 404 && text_at(body, {"reason"}) == "NotFound"; }
  /// A refusal by RBAC, as opposed to one by admission.
  bool lacks_right() const;
  /// The server could not say yes or no.
  bool is_fault() const;
  /// `doing` completes "cannot ...".
  Error error(const std::string& doing) const;
};

/// Sees each item of a list as its page arrives, so that a long list need not fit in memory: false drops the item, and
/// it may cut down one that stays.
using ItemFilter = std::function<bool(Json& item)>;

struct ListRequest {
  std::string path;
  std::string what;  ///< Completes "cannot list ...".
  bool metadata_only = false;
  ItemFilter filter;
};

/// For one thread at a time.
class ApiClient {
 public:
  ApiClient(Connection connection, const Deadline& deadline);

  const Connection& connection() const { return connection_; }
  const Deadline& deadline() const { return deadline_; }
  void set_deadline(const Deadline& deadline) { deadline_ = deadline; }

  /// For another thread: the same cluster and identity over a connection of its own.
  ApiClient sibling() const { return {connection_, deadline_}; }
  /// For this thread: impersonates `user` over the same connection.
  ApiClient acting_as(const std::string& user) const;

  /// Concurrently. Throws only at the deadline.
  std::vector<ApiResponse> send_all(const std::vector<ApiRequest>& requests);
  ApiResponse send(const ApiRequest& request);

  /// Null where the object does not exist. Throws "cannot read <what>".
  Json get(const std::string& path, const std::string& what);
  /// The items of every page, each with its apiVersion and kind.
  std::vector<Json> list(const ListRequest& request);
  /// The same for several lists at once, but nothing for one that the caller has no right to.
  std::vector<std::optional<std::vector<Json>>> list_if_allowed(const std::vector<ListRequest>& requests);

  /// The first request that ended in a fault since the last call, whatever its sender made of that.
  std::optional<Error> take_fault() { return std::exchange(*fault_, std::nullopt); }
  /// For requests without whose answer no reason to hold can be missed.
  void ignoring_faults(const std::function<void()>& step);

  /// The name by which the server knows the caller.
  std::string whoami();

 private:
  /// Returns the first answer that is not a page, if there is one.
  std::optional<ApiResponse> read_pages(const ListRequest& request, ApiResponse page, std::vector<Json>& items);
  HttpRequest to_http(const ApiRequest& request) const;
  ApiResponse take_answer(const ApiRequest& request, HttpResponse answer);

  Connection connection_;
  Deadline deadline_;
  HttpClient http_;
  std::shared_ptr<std::optional<Error>> fault_ = std::make_shared<std::optional<Error>>();
};

/// The path of a collection, or with `name` of an object. An empty namespace is the whole cluster.
std::string api_path(const std::string& api_version, const std::string& plural, const std::string& namespace_name,
                     const std::string& name = "");

}  // namespace driftgate
