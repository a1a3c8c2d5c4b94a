#include "helm/helm_line.hpp"

#include "base/error.hpp"
#include "support/catch.hpp"
#include "support/scripts.hpp"

namespace driftgate {
namespace {

UpgradeFlags upgrade_flags_in(const std::string& script) {
  const auto files = [](const std::string& path) {
    return path == "/mounted" ? std::optional<std::string>("a: 1") : std::nullopt;
  };
  UpgradeFlags flags;
  apply_upgrade_flags(as_helm_line(commands_of(script).back()).value(), files, flags);
  return flags;
}

}  // namespace

TEST_CASE("helm is found behind wrappers and variables, and not in messages") {
  for (const std::string start : {"helm", "/bin/helm3", "exec timeout 60 helm", "LOG_LEVEL=debug helm"}) {
    CAPTURE(start);
    CHECK(upgrade_flags_in(start + " upgrade a b --atomic").rolls_back);
  }
  for (const char* script : {"echo helm upgrade", "log_info helm upgrade", "A=/bin/helm b", "helmfile apply"}) {
    CHECK_FALSE(as_helm_line(commands_of(script).back()));
  }
}

TEST_CASE("a flag's value is not taken for an argument") {
  for (const std::string flag : {"-n lab", "-nlab", "-n=lab", "--namespace lab", "--namespace=lab"}) {
    const HelmLine line = as_helm_line(commands_of("helm " + flag + " upgrade --wait a --timeout 1m b").back()).value();
    CHECK(line.starts_with({"upgrade", "a", "b"}));
    CHECK(line.flag("--namespace").value().text == "lab");
  }
}

TEST_CASE("the flags of an upgrade are read with Helm's precedence") {
  CHECK(upgrade_flags_in("helm upgrade a b --reset-values --reuse-values").values_mode == ValuesMode::kReset);
  CHECK(upgrade_flags_in("helm upgrade a b --reuse-values=false").values_mode == ValuesMode::kDefault);
  CHECK(upgrade_flags_in("helm upgrade $A $B --version $C --force").force_replace);
  CHECK(upgrade_flags_in("helm upgrade a b --server-side false").server_side == false);
  CHECK_FALSE(upgrade_flags_in("helm upgrade a b --server-side=auto").server_side.has_value());
  CHECK(upgrade_flags_in("helm upgrade a b -f /mounted --set a=$NAME --set-file b=/mounted").values ==
        std::vector<ValuesSource>{{"--values", "a: 1", "/mounted"}, {"--set", "a=web"}, {"--set-literal", "b=a: 1"}});
}

TEST_CASE("a line whose effect cannot be known is refused") {
  for (const std::string words : {"a b $MORE", "$MORE a b", "\"$@\"", "a b c $MORE", "a b --$MORE", "a b --set a=$MORE",
                                  "a b --force=$MORE", "a b -f /elsewhere", "a b --post-renderer c"}) {
    CAPTURE(words);
    CHECK_THROWS_AS(upgrade_flags_in("helm upgrade " + words), Error);
  }
}

}  // namespace driftgate
