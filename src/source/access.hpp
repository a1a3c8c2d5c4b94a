#pragma once

#include "chart/access.hpp"
#include "source/request.hpp"

// How to get into a private repository. Each function overwrites only what its source says.
namespace driftgate::source {

/// From a `helm upgrade`, `helm repo add` or `helm registry login` of the upgrader.
void add_access_of_line(const helm::HelmLine& line, const helm::FileLookup& files, chart::Access& access);

/// From driftgate's flags, else its environment. Throws where a file cannot be read or half of a login is missing.
void add_access_of_request(const Request& request, bool with_login, chart::Access& access);

/// Moves `user:password@` out of a URL, and escapes a space or the like in the rest.
void take_access_of_url(std::string& url, chart::Access& access);

/// "https://host:443", or "oci://host"; empty for what is no URL.
std::string origin_of(const std::string& url);

}  // namespace driftgate::source
