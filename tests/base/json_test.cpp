#include "base/json.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {

TEST_CASE("JSON may be nested 200 levels deep, whatever its strings hold") {
  const auto nested = [](size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  CHECK(parse_json_or_null(nested(200)).is_array());
  CHECK(parse_json_or_null(nested(201)).is_null());
  CHECK(error_of([&] { parse_json(nested(1000000), "it"); }).cause() == "it is nested more than 200 levels deep");
  CHECK(parse_json_or_null(R"(["\\", "\")" + nested(300) + R"("])").size() == 2);
  CHECK(parse_json_or_null(R"(["\\", )" + nested(300) + "]").is_null());
}

}  // namespace driftgate
