#pragma once

#include <atomic>

#include "base/time.hpp"
#include "kube/response.hpp"
#include "kube/server.hpp"
#include "model/access.hpp"

namespace driftgate::kube {

/// Sees each item of a list as its page arrives, so that a long list need not fit in memory: false drops the item, and
/// it may cut down one that stays.
using ItemFilter = std::function<bool(Json& item)>;

struct ListRequest {
  std::string path;
  std::string what;  ///< Completes "cannot list ...".
  bool metadata_only = false;
  ItemFilter filter;
  int page_size = 200;  ///< Of whole objects. A page of 200 pods takes about 10 MB once it is parsed.
};

/// For one thread at a time.
class ApiClient {
 public:
  /// Without a `server`, it speaks HTTP to the one that the connection names.
  ApiClient(Connection connection, const Deadline& deadline, std::shared_ptr<ApiServer> server = nullptr);

  const Connection& connection() const { return connection_; }
  const Deadline& deadline() const { return deadline_; }
  void set_deadline(const Deadline& deadline) { deadline_ = deadline; }

  /// The server's time, since a pod's clock may be off. Before the first answer, this machine's.
  Time now() const;

  /// For another thread: the same cluster and identity over a connection of its own.
  ApiClient sibling() const;
  /// For this thread: impersonates `user` over the same connection.
  ApiClient acting_as(const std::string& user) const;

  /// Concurrently. Throws only at the deadline, so the sender must deal with faults.
  std::vector<ApiResponse> send_all(const std::vector<ApiRequest>& requests);
  ApiResponse send(const ApiRequest& request);

  /// The same, but a fault is thrown: for a sender that would take any other answer for a no.
  std::vector<ApiResponse> ask_all(const std::vector<ApiRequest>& requests);

  /// Null where the object does not exist. Throws "cannot read <what>".
  Json get(const std::string& path, const std::string& what);
  /// The items of every page, each with its apiVersion and kind.
  std::vector<Json> list(const ListRequest& request);
  /// The same for several lists at once, but nothing for one that the caller has no right to.
  std::vector<std::optional<std::vector<Json>>> list_if_allowed(const std::vector<ListRequest>& requests);

  /// The name by which the server knows the caller. Unless it `must_know`, a fault gives the best guess.
  std::string whoami(bool must_know);

 private:
  std::vector<net::HttpResponse> exchange(const std::vector<ApiRequest>& requests);
  /// RBAC and admission both refuse a write with 403. An access review tells which it was.
  void review_refused_writes(const std::vector<ApiRequest>& requests, std::vector<ApiResponse>& responses);
  /// Returns the first answer that is not a page, if there is one.
  std::optional<ApiResponse> read_pages(const ListRequest& request, ApiResponse page, std::vector<Json>& items);

  Connection connection_;
  Deadline deadline_;
  std::shared_ptr<ApiServer> server_;
  /// How far the server's clock is ahead. Copies and siblings share it.
  std::shared_ptr<std::atomic<std::chrono::milliseconds>> lead_ =
      std::make_shared<std::atomic<std::chrono::milliseconds>>();
};

/// Asks whether the sender has that right, or with `user` whether that ServiceAccount has.
ApiRequest access_review(const RbacAccess& access, const std::string& user = "");

/// The path of a collection, or with `name` of an object. An empty namespace is the whole cluster.
std::string api_path(const std::string& api_version, const std::string& plural, const std::string& namespace_name,
                     const std::string& name = "");

}  // namespace driftgate::kube
