#include "base/ip.hpp"
#include "net/proxy.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::net {

TEST_CASE("a range holds the addresses under its prefix, of its own family only") {
  const Cidr range = parse_cidr("10.1.2.3/15").value();
  CHECK(to_string(range) == "10.0.0.0/15");
  CHECK(range.contains(*parse_ip("10.1.255.255")));
  CHECK_FALSE(range.contains(*parse_ip("10.2.0.0")));
  CHECK_FALSE(parse_cidr("0.0.0.0/0")->contains(*parse_ip("::1")));
  CHECK(to_string(*parse_cidr("FD00:0::1/8")) == "fd00::/8");
  for (const char* text : {"10.0.0.0", "10.0.0.0/33", "10.0.0/8", "::/129", "::/-1"}) CHECK_FALSE(parse_cidr(text));
}

TEST_CASE("a URL's credentials are decoded and kept out of its text") {
  const Url url = parse_url("https://me:p%40ss@charts.example/a").value();
  CHECK(url.user == "me");
  CHECK(url.password == "p@ss");
  CHECK(url.port == "443");
  CHECK(url.text == "https://charts.example/a");
  CHECK(parse_url("http://[::1]:81/")->host == "::1");
  CHECK_FALSE(parse_url("charts.example"));
}

TEST_CASE("a link is resolved against its base, and takes no credentials to another host") {
  CHECK(resolve_url("https://a.example/x/index.yaml", "../c 1.tgz")->text == "https://a.example/c%201.tgz");
  CHECK(resolve_url("https://me:pw@a.example/", "https://b.example/c.tgz")->password.empty());
  CHECK_FALSE(parse_url("https://a.example")->same_origin(*parse_url("http://a.example")));
}

TEST_CASE("the proxy is chosen by Go's rules") {
  struct ProxyRow {
    const char* no_proxy;
    const char* url;
    bool direct;
  };
  for (const ProxyRow& row : std::vector<ProxyRow>{{"", "https://a.example", false},
                                                   {"", "https://localhost", true},
                                                   {"", "https://127.0.0.2", true},
                                                   {"", "https://[::1]", true},
                                                   {"x, *", "https://a.example", true},
                                                   {"A.example", "https://b.a.example", true},
                                                   {"a.example", "https://ba.example", false},
                                                   {".a.example", "https://a.example", false},
                                                   {"*.a.example", "https://b.a.example", true},
                                                   {"a.example:443", "https://a.example", true},
                                                   {"a.example:80", "https://a.example", false},
                                                   {"10.0.0.0/8", "https://10.9.9.9", true},
                                                   {"fd00::/8", "https://[fd00::1]", true},
                                                   {"[fd00::1]:443", "https://[fd00:0::1]", true},
                                                   {"0.1", "https://10.0.0.1", false}}) {
    CAPTURE(row.no_proxy, row.url);
    CHECK(proxy_for({.https = "proxy:3128", .no_proxy = row.no_proxy}, *parse_url(row.url)) ==
          (row.direct ? "" : "http://proxy:3128"));
  }
}

TEST_CASE("a proxy variable in capitals wins over one in lower case") {
  const Json variables = yaml("{HTTP_PROXY: upper, http_proxy: lower, https_proxy: lower}");
  const ProxySettings settings = proxy_settings([&](const std::string& name) { return text_at(variables, {name}); });
  CHECK(settings.http == "upper");
  CHECK(settings.https == "lower");
}

}  // namespace driftgate::net
