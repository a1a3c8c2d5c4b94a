include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

# Without a build type, optimise as far as pays: -O2 doubles the build time of a program that mostly waits.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O1)
endif()

driftgate_folder(base)
driftgate_folder(merge IN base USES base)
driftgate_folder(redact IN base USES base)
driftgate_folder(net IN base USES redact)
driftgate_folder(shell IN base USES base)
driftgate_folder(netpol USES base)
driftgate_folder(model USES netpol merge redact)
driftgate_folder(kube IN model USES net model)
driftgate_folder(helm IN model USES kube shell)
driftgate_folder(chart USES helm)
driftgate_folder(upgrader IN chart USES chart)
driftgate_folder(predict USES upgrader)
driftgate_folder(inspect IN predict USES predict)
file(GLOB checks CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} checks/*)
foreach(check IN LISTS checks)
  driftgate_folder(${check} IN checks USES inspect)
endforeach()
driftgate_folder(plan USES ${checks})
driftgate_folder(report IN plan USES model)
driftgate_folder(query IN plan USES plan report)
driftgate_folder(reconcile IN cli USES plan report)
driftgate_folder(adopt USES plan)
driftgate_folder(cli USES reconcile query adopt)

target_link_libraries(base PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
                           PRIVATE absl::strings absl::time CURL::libcurl OpenSSL::Crypto PkgConfig::yamlcpp
                                   spdlog::spdlog ZLIB::ZLIB)
target_link_libraries(chart PRIVATE LibArchive::LibArchive PkgConfig::libyaml)
target_link_libraries(cli PRIVATE CLI11::CLI11)

driftgate_embed(model default_policy policies/default.yaml)
driftgate_embed(checks advisories policies/advisories.yaml)
driftgate_embed(plan report_style src/report/style.css)
target_compile_definitions(cli PRIVATE DRIFTGATE_VERSION="${PROJECT_VERSION}")

add_executable(driftgate main.cpp)
target_link_libraries(driftgate PRIVATE cli)
set_target_properties(driftgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(launcher EXCLUDE_FROM_ALL launcher.cpp)
target_link_options(launcher PRIVATE -static)
set_target_properties(launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
