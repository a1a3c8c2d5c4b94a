# tests/ mirrors src/. Every folder that holds .cpp files is one object library, compiled as one unit, so a change
# rebuilds only that folder's tests and a new folder needs no line here.
add_executable(unit_tests)
target_link_libraries(unit_tests PRIVATE cli Catch2::Catch2WithMain)
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(TRANSFORM files REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)

foreach(folder IN LISTS folders)
  set(sources ${files})
  list(FILTER sources INCLUDE REGEX "^${folder}/")
  add_library(${folder}_tests OBJECT ${sources})
  target_include_directories(${folder}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${folder}_tests PRIVATE DRIFTGATE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Tests run once, so optimising them costs more time than it saves.
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_link_libraries(${folder}_tests PRIVATE model Catch2::Catch2 $<TARGET_NAME_IF_EXISTS:${folder}>)
  target_link_libraries(unit_tests PRIVATE ${folder}_tests)
endforeach()
