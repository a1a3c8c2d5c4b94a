#include "helm/program.hpp"

#include "support/catch.hpp"

namespace driftgate::helm {

TEST_CASE("helm's error is what follows its first Error, even where nothing does") {
  CHECK(helm_error_text({.status = 1, .err = "warning: a\nError: b: c\nUse --debug flag"}) == "b: c");
  CHECK(helm_error_text({.status = 1, .err = "Error: b"}) == "b");
  CHECK(helm_error_text({.status = 1, .err = "a\nError: "}) == "it ended with status 1");
}

}  // namespace driftgate::helm
