#include "base/encoding.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {

TEST_CASE("any bytes survive base64 and URL encoding") {
  Dice dice(2);
  for (int i = 0; i < 300; ++i) {
    const std::string bytes = dice.bytes(20);
    REQUIRE(base64_decode(base64_encode(bytes)) == bytes);
    REQUIRE(url_decode(url_encode(bytes)) == bytes);
  }
}

TEST_CASE("base64 may have line breaks and no other flaw") {
  CHECK(base64_decode("aGVs\r\nbG8=\n") == "hello");
  for (const char* text : {"aGk", "a===", "====", "aG!=", "aG=k", "aA==aGk=", " aGk", "aGk.", "aG k    "}) {
    CAPTURE(text);
    CHECK_FALSE(base64_decode(text));
  }
}

TEST_CASE("URL encoding leaves only the unreserved characters") {
  CHECK(url_encode("aZ9-._~ /+\u00fc") == "aZ9-._~%20%2F%2B%C3%BC");
  CHECK(url_encode(std::string_view("abc").substr(0, 0)).empty());
}

TEST_CASE("a percent sign that starts no escape stays as it is") {
  for (const char* text : {"100%", "%4", "%zz", "%-1"}) CHECK(url_decode(text) == text);
}

TEST_CASE("gzip data is refused where it is cut off or too large") {
  const std::string packed = *base64_decode("H4sIAAAAAAAAA8tIzcnJBwCGphA2BQAAAA==");
  CHECK(gunzip(packed, 5) == "hello");
  CHECK_THROWS_AS(gunzip(packed, 4), Error);
  for (size_t size = 0; size < packed.size(); ++size) CHECK_THROWS_AS(gunzip(packed.substr(0, size), 99), Error);
}

TEST_CASE("SHA-256 gives the published digest") {
  CHECK(sha256_hex("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_CASE("text with a byte-order mark becomes plain UTF-8") {
  CHECK(to_utf8("\xEF\xBB\xBFx") == "x");
  CHECK(to_utf8(std::string("\xFF\xFEx\0", 4)) == "x");
  CHECK(to_utf8(std::string("\xFE\xFF\0x", 4)) == "x");
  CHECK(to_utf8(std::string("\xFE\xFF\xD8\x3D\xDE\x00", 6)) == "\U0001F600");
  CHECK(to_utf8("\xFF\xFE").empty());
  CHECK_THROWS_AS(to_utf8("\xFF\xFEx"), Error);
}

}  // namespace driftgate
