cmake_minimum_required(VERSION 3.22)

# The chart's version is the program's and the image's too.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS deploy/chart/Chart.yaml)
file(STRINGS deploy/chart/Chart.yaml version_line REGEX "^version:")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(driftgate VERSION ${version} LANGUAGES CXX)

option(DRIFTGATE_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Every file that includes nlohmann/json.hpp pays for it again, so each library is one translation unit.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(libyaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(yamlcpp REQUIRED IMPORTED_TARGET yaml-cpp)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers)
if(DRIFTGATE_WERROR)
  add_compile_options(-Werror)
endif()

include(cmake/folders.cmake)
add_subdirectory(src)
add_subdirectory(fuzz EXCLUDE_FROM_ALL)
include(cmake/package.cmake)

find_package(Catch2 QUIET)
if(Catch2_FOUND)
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
