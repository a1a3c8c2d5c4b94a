#include "model/image.hpp"

#include "support/catch.hpp"

namespace driftgate {

TEST_CASE("an image's major version is read from its tag as people write it") {
  const std::vector<std::pair<const char*, int64_t>> rows = {{"a:16.4.0-debian-12-r14", 16},
                                                             {"a:v2.55", 2},
                                                             {"a:17-alpine", 17},
                                                             {"a:17", 17},
                                                             {"a:pg16", 16},
                                                             {"a:distroless-1.2", 1},
                                                             {"r.test:5000/a:3.1@sha256:12", 3},
                                                             {"a@sha256:12", -1},
                                                             {"r.test:5000/a", -1},
                                                             {"a:latest", -1},
                                                             {"a:24.12.30", -1},
                                                             {"a:24.0.5", 24},
                                                             {"a:317-a1b2c3d", -1},
                                                             {"a:2024.10.1", -1},
                                                             {"a:20241001", -1},
                                                             {"a:RELEASE.2024-10-01T00-00-00Z", -1},
                                                             {"a:1a2b3c4", -1},
                                                             {"a:sha-1234567", -1},
                                                             {"a:main-12", -1},
                                                             {"a:alpine3.20", -1},
                                                             {"a:latest-ubi9", -1}};
  for (const auto& [reference, major] : rows) {
    CAPTURE(reference);
    CHECK(parse_image(reference).major_version().value_or(-1) == major);
  }
}

}  // namespace driftgate
