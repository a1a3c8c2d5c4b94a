#include "kube/connection.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "net/proxy.hpp"

namespace driftgate::kube {
namespace {

Strings kubeconfig_files(const SignInOptions& options) {
  if (!options.kubeconfig.empty()) return {options.kubeconfig};
  const std::string listed = environment("KUBECONFIG");
  Strings files = listed.empty() ? Strings{environment("HOME") + "/.kube/config"} : split(listed, ':');
  std::erase_if(files, [](const std::string& file) {
    std::error_code ignored;
    return !std::filesystem::exists(file, ignored);
  });
  return files;
}

std::filesystem::path service_account_folder() {
  const std::string moved = environment("DRIFTGATE_SERVICE_ACCOUNT_DIR");
  return moved.empty() ? "/var/run/secrets/kubernetes.io/serviceaccount" : moved;
}

/// Where no context names one. As for client-go, a pod's own counts even if a kubeconfig leads to another cluster.
std::string fallback_namespace() {
  const std::filesystem::path folder = service_account_folder();
  std::error_code ignored;
  const bool is_in_pod = !environment("KUBERNETES_SERVICE_HOST").empty() &&
                         !environment("KUBERNETES_SERVICE_PORT").empty() && is_regular_file(folder / "token", ignored);
  std::string name = is_in_pod ? environment("POD_NAMESPACE") : "";
  if (is_in_pod && name.empty() && exists(folder / "namespace", ignored)) name = trim(read_file(folder / "namespace"));
  return name.empty() ? "default" : name;
}

Connection in_cluster_connection() {
  const std::string host = environment("KUBERNETES_SERVICE_HOST");
  const std::string port = environment("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) {
    const std::string listed = environment("KUBECONFIG");
    throw Error("no kubeconfig at " + (listed.empty() ? "~/.kube/config" : listed) + ", and this is not a pod",
                "Pass --kubeconfig FILE or set KUBECONFIG.");
  }
  const std::filesystem::path folder = service_account_folder();
  try {
    // The service address is never behind a proxy, though NO_PROXY often forgets it.
    return {.server = "https://" + (contains(host, ":") ? "[" + host + "]" : host) + ":" + port,
            .http = {.ca_pem = read_file(folder / "ca.crt"), .proxy = ""},
            .token = trim(read_file(folder / "token")),
            .renewal = {{"tokenFile", absolute(folder / "token").string()}},
            .is_pods_own = true};
  } catch (const Error& error) {
    throw Error(error.cause(), "Mount the ServiceAccount's token: set automountServiceAccountToken: true on the pod.");
  }
}

void override_connection(const SignInOptions& options, Connection& connection) {
  if (!options.impersonate.empty()) connection.impersonate(options.impersonate);
  if (!options.groups.empty()) connection.impersonated_groups = options.groups;
  if (!options.server.empty()) connection.server = options.server;
  if (!options.token.empty()) {
    connection.token = options.token;
    connection.renewal = nullptr;
  }
  if (!options.server_name.empty()) connection.http.server_name = options.server_name;
  if (!options.ca_file.empty()) connection.http.ca_pem = read_file(options.ca_file);
  if (!options.ca_file.empty() || options.skips_verifying) connection.http.verify = !options.skips_verifying;
}

Json kubeconfig_of(const Connection& connection) {
  const net::HttpOptions& http = connection.http;
  const Json cluster = {{"server", connection.server},
                        {"certificate-authority-data", base64_encode(http.verify ? http.ca_pem : "")},
                        {"insecure-skip-tls-verify", !http.verify},
                        {"tls-server-name", http.server_name},
                        {"proxy-url", http.proxy.value_or("")}};
  const Json user = {{"token", connection.token},
                     {"client-certificate-data", base64_encode(http.client_certificate_pem)},
                     {"client-key-data", base64_encode(http.client_key_pem)},
                     {"as", connection.impersonated_user},
                     {"as-groups", connection.impersonated_groups},
                     {"as-uid", connection.impersonated_uid},
                     {"as-user-extra", connection.impersonated_extra}};
  const Json context = {{"cluster", "driftgate"}, {"user", "driftgate"}, {"namespace", connection.default_namespace}};
  const auto only = [](const char* key, const std::string& name, const Json& value) {
    return Json::array({Json{{"name", name}, {key, value}}});
  };
  return {{"apiVersion", "v1"},
          {"kind", "Config"},
          {"current-context", context_name_of(connection)},
          {"clusters", only("cluster", "driftgate", cluster)},
          {"users", only("user", "driftgate", user)},
          {"contexts", only("context", context_name_of(connection), context)}};
}

}  // namespace

void Connection::impersonate(const std::string& user) {
  impersonated_user = user;
  impersonated_groups.clear();
  impersonated_uid.clear();
  impersonated_extra = nullptr;
}

Connection sign_in(const SignInOptions& options, const Deadline& deadline) {
  const Strings files = kubeconfig_files(options);
  if (files.empty() && !options.context.empty()) throw Error("--context needs a kubeconfig", "Pass --kubeconfig FILE.");
  Connection connection;
  if (!files.empty()) {
    connection = read_kubeconfig(files, options.context, options.token);
  } else if (options.server.empty()) {
    connection = in_cluster_connection();
  }
  override_connection(options, connection);
  if (files.empty() || connection.default_namespace.empty()) connection.default_namespace = fallback_namespace();

  if (!contains(connection.server, "://")) connection.server = "https://" + connection.server;
  const auto url = net::parse_url(connection.server);
  if (!url) throw Error("the cluster's server is not a URL", "Correct `server` in the kubeconfig.");
  connection.server = url->text.substr(0, url->text.find_last_not_of('/') + 1);
  if (!connection.http.proxy) connection.http.proxy = net::proxy_for(net::proxy_settings(environment), *url);
  return with_fresh_credentials(std::move(connection), deadline);
}

std::string context_name_of(const Connection& connection) {
  return connection.context.empty() ? "driftgate" : connection.context;
}

std::string as_kubeconfig(const Connection& connection) { return to_text(kubeconfig_of(connection)); }

std::string as_lasting_kubeconfig(const Connection& connection) {
  Json config = kubeconfig_of(connection);
  Json& user = config["users"][0]["user"];
  // client-go runs no plugin for a user who has other credentials.
  if (connection.renewal.contains("exec")) {
    for (const char* key : {"token", "client-certificate-data", "client-key-data"}) user.erase(key);
    config["clusters"][0]["cluster"]["extensions"] = connection.cluster_extensions;
  }
  user.update(map_at(connection.renewal, {}));
  return to_text(config);
}

}  // namespace driftgate::kube
