include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

# Without a build type, optimise as far as pays: -O2 doubles the build time of a program that mostly waits.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O1)
endif()

driftgate_folder(base PUBLIC_LIBRARIES fmt::fmt nlohmann_json::nlohmann_json
                 LIBRARIES absl::strings absl::time CURL::libcurl OpenSSL::Crypto PkgConfig::yamlcpp spdlog::spdlog
                           ZLIB::ZLIB)
driftgate_folder(merge USES base)
driftgate_folder(redact USES base)
driftgate_folder(net USES base LIBRARIES CURL::libcurl)
driftgate_folder(netpol USES base)
driftgate_folder(model USES net netpol merge redact base)
driftgate_folder(kube USES net redact base)
driftgate_folder(helm USES kube model base)
driftgate_folder(chart USES helm model base LIBRARIES LibArchive::LibArchive PkgConfig::libyaml)
driftgate_folder(observe USES chart helm kube model LIBRARIES Threads::Threads)
driftgate_folder(judge USES model)
driftgate_folder(gate USES kube model)
driftgate_folder(report USES model)
driftgate_folder(cli USES observe judge gate report LIBRARIES CLI11::CLI11)

driftgate_embed(model default_policy policies/default.yaml)
driftgate_embed(model advisories policies/advisories.yaml)
driftgate_embed(report report_style src/report/style.css)
target_compile_definitions(cli PRIVATE DRIFTGATE_VERSION="${PROJECT_VERSION}")

add_executable(driftgate main.cpp)
target_link_libraries(driftgate PRIVATE cli)
set_target_properties(driftgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
