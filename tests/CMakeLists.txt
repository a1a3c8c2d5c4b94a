# tests/ mirrors src/. A unit costs about eight seconds before its first test, so the files are compiled in a few
# batches. A helper in an unnamed namespace therefore needs a name that no other test file has.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_executable(unit_tests ${sources})
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD_BATCH_SIZE 16)
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(unit_tests PRIVATE DRIFTGATE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests run once, so optimising them costs more time than it saves.
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE cli Catch2::Catch2WithMain)
