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
driftgate_folder(netpol USES base)
driftgate_folder(model USES netpol merge redact)
driftgate_folder(net USES base LIBRARIES CURL::libcurl)
driftgate_folder(kube USES net model)
driftgate_folder(helm USES kube)
driftgate_folder(chart USES helm LIBRARIES LibArchive::LibArchive PkgConfig::libyaml)
driftgate_folder(upgrader USES chart)
driftgate_folder(predict USES upgrader LIBRARIES Threads::Threads)
driftgate_folder(inspect USES predict)
file(GLOB checks CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} checks/*)
foreach(check IN LISTS checks)
  driftgate_folder(${check} USES inspect)
endforeach()
driftgate_folder(plan USES ${checks})
driftgate_folder(report USES model)
driftgate_folder(query USES plan report)
driftgate_folder(reconcile USES plan report)
driftgate_folder(cli USES reconcile query LIBRARIES CLI11::CLI11)

driftgate_embed(model default_policy policies/default.yaml)
driftgate_embed(checks_network advisories policies/advisories.yaml)
driftgate_embed(report report_style src/report/style.css)
target_compile_definitions(cli PRIVATE DRIFTGATE_VERSION="${PROJECT_VERSION}")

add_executable(driftgate main.cpp)
target_link_libraries(driftgate PRIVATE cli)
set_target_properties(driftgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
