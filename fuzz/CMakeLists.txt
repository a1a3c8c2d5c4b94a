# Links only with Clang; scripts/fuzz configures a build of its own for it.
add_executable(fuzz_parsers parsers.cpp)
target_link_libraries(fuzz_parsers PRIVATE plan)
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
